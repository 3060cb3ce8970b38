package dataset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"trapstreet/internal/author/dataset/table"
	"trapstreet/internal/base/parallel"
	"trapstreet/internal/base/words"
)

// part is one file of a dataset, open.
type part struct {
	// shown names it in messages.
	shown string
	file  *table.File
	// header is nil where each row names its own cells. In a table without one, it is the columns' numbers, and top its first cases.
	header   []string
	numbered bool
	top      [][]string
	// titles counts the rows above the header, or above the first case.
	titles int
	// nest has the keys of the lists inside a row whose items are the cases.
	nest []string
	// subject is what its name says of its rows.
	subject string
}

// rows are those of all the files that are cases. The first file's part is what says how they are laid out.
type rows struct {
	*part
	parts []*part
	// tagsBySubject is set where the files' names tell their rows apart.
	tagsBySubject bool
	// leftOut are files of its folders that may be tables too.
	leftOut []string
}

// row is a table's row, with the names of its cells.
type row struct {
	table.Row
	header []string
	from   *part
	// number counts the cases of its file.
	number int
}

// rowError is what is wrong with one row, or one file. It says which.
type rowError struct{ error }

func openRows(all sources, s Settings, needsExpected bool) (t rows, err error) {
	t.tagsBySubject = all.haveSeveralSubjects()
	for _, from := range all {
		p := &part{shown: from.shown, subject: from.subject()}
		if p.file, err = table.Open(from.path, from.name, s.Options); err == nil {
			t.parts = append(t.parts, p)
			t.part = t.parts[0]
			err = p.findRows(s, func(cells []string) bool { return s.isHeader(cells, needsExpected) })
		}
		if err == nil && p.numbered != t.numbered {
			err = fmt.Errorf("only one of this file and %s has a header\ngive them the same form", t.shown)
		}
		if err != nil {
			t.close()
			return t, rowError{fmt.Errorf("%s: %w", from.shown, p.withSheets(err, s))}
		}
	}
	return t, nil
}

// withSheets adds to an error that the rows may be on another sheet.
func (p *part) withSheets(err error, s Settings) error {
	if s.Sheet != "" || p.file == nil || len(p.file.Sheets) < 2 {
		return err
	}
	return fmt.Errorf("%w\nonly the first sheet was read; name another with --sheet: %s", err, words.Some(p.file.Sheets))
}

func (t rows) close() {
	for _, p := range t.parts {
		p.file.Close()
	}
}

// located has an error name a file, unless it does so already.
func (t rows) located(err error) error {
	if _, isLocated := errors.AsType[rowError](err); isLocated || err == nil {
		return err
	}
	return fmt.Errorf("%s: %w", t.shown, err)
}

// each hands on the cases' rows, and says where one was refused.
func (t rows) each(ctx context.Context, use func(row) error) error {
	cases := 0
	for _, p := range t.parts {
		err := p.each(ctx, func(r row) error {
			cases++
			if cases > table.MaxRows {
				return table.ErrTooManyRows
			}
			if err := r.checked(use); err != nil {
				return fmt.Errorf("%s: %w", r.place(), err)
			}
			return nil
		})
		if err != nil {
			return rowError{fmt.Errorf("%s: %w", p.shown, err)}
		}
	}
	if cases == 0 {
		return errNoRows
	}
	return nil
}

var errNoRows = errors.New("the file has no rows below a header")

func (p *part) each(ctx context.Context, use func(row) error) error {
	seen, cases := 0, 0
	for r, err := range parallel.Ahead(p.file.Rows(), sizeOf) {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		seen++
		// The header comes again where two exports were joined.
		if seen <= p.titles || r.Keys == nil && !p.numbered && slices.Equal(r.Cells, p.header) {
			continue
		}
		err := unnest(r, p.nest, func(r table.Row) error {
			cases++
			if r.Keys != nil {
				return use(row{r, r.Keys, p, cases})
			}
			return use(row{r, p.header, p, cases})
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// sizeOf is roughly the memory that a row takes.
func sizeOf(r table.Row) int {
	size := 100
	for _, cell := range r.Cells {
		size += 16 + len(cell)
	}
	return size
}

func (r row) checked(use func(row) error) error {
	if width(r.Cells) > len(r.header) {
		return fmt.Errorf("the row has %d cells, and the header %d\nput quotes around a cell that holds the separator", len(r.Cells), len(r.header))
	}
	return use(r)
}

// place says where a row is in its file. A JSON file may have them all on one line.
func (r row) place() string {
	if r.Line < r.number || r.from.nest != nil {
		return fmt.Sprintf("row %d", r.number)
	}
	return fmt.Sprintf("%s %d", r.from.file.Unit, r.Line)
}

// placeOf also names the file, where there are several.
func (t rows) placeOf(r row) string {
	if len(t.parts) > 1 {
		return r.place() + " of " + r.from.shown
	}
	return r.place()
}
