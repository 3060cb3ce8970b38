package table

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"trapstreet/internal/base/lazyregexp"
)

// excelHint is the first line with which a file can name its separator.
var excelHint = lazyregexp.New(`(?i)^"?sep=(.)"?[\r\n]`)

func newReader(text io.Reader, separator rune) *csv.Reader {
	reader := csv.NewReader(text)
	reader.Comma = separator
	reader.FieldsPerRecord = -1
	reader.TrimLeadingSpace = separator != '\t'
	return reader
}

// guessSeparator takes the one that splits the most rows into the same number of cells.
func guessSeparator(start []byte) rune {
	if hint := excelHint.FindSubmatch(start); hint != nil {
		return rune(hint[1][0])
	}
	best, bestRows := ',', 0
	for _, separator := range "\t,;|" {
		reader := newReader(bytes.NewReader(start), separator)
		byWidth := map[int]int{}
		reader.LazyQuotes = true
		for range 200 {
			cells, err := reader.Read()
			if err != nil {
				break
			}
			byWidth[len(cells)]++
			if len(cells) > 1 && byWidth[len(cells)] > bestRows {
				best = separator
				bestRows = byWidth[len(cells)]
			}
		}
	}
	return best
}

// recording keeps the text of the current row, so that one with a stray quote can be read again.
type recording struct {
	lines *bufio.Reader
	text  []byte
	// oldMac is set when lines end in CR alone.
	oldMac bool
}

// Read hands out one line at a time, which keeps csv.Reader from reading past its row.
func (r *recording) Read(buffer []byte) (n int, err error) {
	for n < len(buffer) && (n == 0 || buffer[n-1] != '\n') {
		if buffer[n], err = r.lines.ReadByte(); err != nil {
			break
		}
		if r.oldMac && buffer[n] == '\r' {
			buffer[n] = '\n'
		}
		n++
	}
	r.text = append(r.text, buffer[:n]...)
	return n, err
}

func readDelimited(text *bufio.Reader, start []byte, emit func(Row) bool) error {
	recorded := &recording{lines: text, oldMac: !bytes.Contains(start, []byte("\n"))}
	if recorded.oldMac {
		start = bytes.ReplaceAll(start, []byte("\r"), []byte("\n"))
	}
	separator := guessSeparator(start)
	source := &bounded{Reader: recorded}
	reader := newReader(source, separator)
	for last := 0; ; source.sinceRow, recorded.text = 0, recorded.text[:0] {
		cells, err := reader.Read()
		broken, isBroken := errors.AsType[*csv.ParseError](err)
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case isBroken && broken.StartLine == broken.Line && (separator == '\t' || errors.Is(err, csv.ErrBareQuote)):
			// A quote inside a cell, as in 5" nails, can only be meant as itself.
			last = broken.Line
			cells = splitLoosely(recorded.text, separator)
			if cells == nil {
				return brokenQuote(last)
			}
		case isBroken:
			return brokenQuote(broken.StartLine)
		case err != nil:
			return fmt.Errorf("line %d: %w", last+1, err)
		default:
			last, _ = reader.FieldPos(0)
			if separator == '\t' && slices.ContainsFunc(cells, holdsRows) {
				return fmt.Errorf("line %d: a quote here is closed only in a later row\nput the whole cell in quotes, and write the one inside it twice", last)
			}
		}
		if (last > 1 || !excelHint.Match(start)) && !emit(Row{Line: last, Cells: cells, DecimalComma: separator == ';'}) {
			return nil
		}
	}
}

// holdsRows recognises a cell that has swallowed the end of its row, and the start of another.
func holdsRows(cell string) bool {
	first, _, several := strings.Cut(cell, "\n")
	return several && strings.Contains(strings.TrimSpace(first), "\t")
}

func splitLoosely(line []byte, separator rune) []string {
	if separator == '\t' {
		return strings.Split(strings.Trim(string(line), "\r\n"), "\t")
	}
	reader := newReader(bytes.NewReader(line), separator)
	reader.LazyQuotes = true
	cells, _ := reader.Read()
	return cells
}

func brokenQuote(line int) error {
	return fmt.Errorf("line %d: a quote is not closed, or text follows the closing one\n"+
		"write a quote inside a quoted cell twice", line)
}
