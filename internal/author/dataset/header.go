package dataset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"trapstreet/internal/author/dataset/table"
	"trapstreet/internal/score/judges"
)

// mostTitleRows is how far down a header is looked for.
const mostTitleRows = 20

// rows are the rows of a file that are cases.
type rows struct {
	file *table.File
	// header is nil where each row names its own cells. In a table without one, it is the columns' numbers.
	header   []string
	numbered bool
	// titles counts the rows above the header, or above the first case.
	titles int
}

// rowError is what is wrong with one row.
type rowError struct{ error }

func filled(cells []string) (count int) {
	for _, cell := range cells {
		if strings.TrimSpace(cell) != "" {
			count++
		}
	}
	return count
}

// width leaves out the blank cells at a row's end.
func width(cells []string) int {
	n := len(cells)
	for n > 0 && strings.TrimSpace(cells[n-1]) == "" {
		n--
	}
	return n
}

// findRows finds the header, or that there is none. It also returns the first few cases.
func findRows(file *table.File, s Settings, isHeader func([]string) bool) (rows, [][]string, error) {
	var top [][]string
	widest := 0
	for r, err := range file.Rows() {
		if r.Keys != nil || err != nil && len(top) == 0 {
			return rows{file: file}, nil, err
		}
		if err != nil || len(top) == mostTitleRows { // an error is met again later
			break
		}
		top = append(top, r.Cells)
		if filled(r.Cells) > filled(top[widest]) {
			widest = len(top) - 1
		}
	}
	if len(top) == 0 {
		return rows{}, nil, errors.New("the file has no rows")
	}
	titles := max(slices.IndexFunc(top, func(cells []string) bool { return filled(cells) > 1 }), 0)
	named := slices.DeleteFunc(slices.Concat(s.Inputs, s.Expected), func(name string) bool { return strings.Trim(name, "0123456789") == "" })
	if s.NoHeader || len(named) == 0 && endsInLetters(top[titles:]) {
		found := rows{file: file, numbered: true, titles: titles}
		for i := range len(slices.MaxFunc(top, func(a, b []string) int { return len(a) - len(b) })) {
			found.header = append(found.header, strconv.Itoa(i+1))
		}
		return found, top[titles:], nil
	}
	at := slices.IndexFunc(top, isHeader)
	// A row of data may hold "1" and "6" by chance, but a title is narrower than its header.
	if byNumber := len(named) == 0 && len(s.Inputs)+len(s.Expected) > 0; byNumber && (at < 0 || at > titles && filled(top[titles]) >= filled(top[at])) {
		return rows{}, nil, errors.New("the first row has no columns with those numbers as names\nif the table has no header, add --no-header")
	}
	if at < 0 {
		at = widest // for the message that lists the columns
	}
	return rows{file: file, header: top[at], titles: at}, nil, nil
}

// endsInLetters recognises rows that are a question, its options, and the right one's letter.
func endsInLetters(top [][]string) bool {
	fitting := 0
	for i, cells := range top {
		n := width(cells)
		if letter := judges.Letter(cells[n-1]); n >= 4 && letter != "" && int(letter[0]-'A') < n-2 {
			fitting++
		} else if i == 0 {
			return false
		}
	}
	return 2*fitting > len(top) && !slices.ContainsFunc(top[0][:2], func(cell string) bool { return slices.Contains(inputNames[0], plainName(cell)) })
}

// each hands on the cases' rows, and says where one was refused.
func (t rows) each(ctx context.Context, use func(row) error) error {
	seen, cases := 0, 0
	for r, err := range t.file.Rows() {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		seen++
		// The header comes again where two exports were joined.
		if seen <= t.titles || r.Keys == nil && !t.numbered && slices.Equal(r.Cells, t.header) {
			continue
		}
		next := row{r, t.header}
		if r.Keys != nil {
			next.header = r.Keys
		}
		cases++
		switch {
		case cases > table.MaxRows:
			return table.ErrTooManyRows
		case width(r.Cells) > len(next.header):
			err = fmt.Errorf("the row has %d cells, and the header %d\nput quotes around a cell that holds the separator", len(r.Cells), len(next.header))
		default:
			err = use(next)
		}
		if err != nil {
			return rowError{fmt.Errorf("%s: %w", t.place(r.Line, cases), err)}
		}
	}
	if cases == 0 {
		return errNoRows
	}
	return nil
}

var errNoRows = errors.New("the file has no rows below a header")

// place says where a row is. A JSON file may have them all on one line.
func (t rows) place(line, number int) string {
	if line < number {
		return fmt.Sprintf("row %d", number)
	}
	return fmt.Sprintf("%s %d", t.file.Unit, line)
}
