package table

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"trapstreet/internal/base/jsonval"
)

// lineCounter knows the line of any offset that a decoder has not yet passed.
type lineCounter struct {
	io.Reader
	unpassed []byte
	offset   int64
	line     int
}

func (c *lineCounter) Read(buffer []byte) (int, error) {
	n, err := c.Reader.Read(buffer)
	c.unpassed = append(c.unpassed, buffer[:n]...)
	return n, err
}

// lineAfter returns the line of the first value after an offset.
func (c *lineCounter) lineAfter(offset int64) int {
	passed := c.unpassed[:offset-c.offset]
	c.line = c.line + bytes.Count(passed, []byte("\n"))
	c.offset = offset
	c.unpassed = c.unpassed[len(passed):]
	gap := len(c.unpassed) - len(bytes.TrimLeft(c.unpassed, " \t\r\n,"))
	return 1 + c.line + bytes.Count(c.unpassed[:gap], []byte("\n"))
}

// readJSON reads objects that follow one another, or that are the items of one list.
func readJSON(text *bufio.Reader, isList bool, emit func(Row) bool) error {
	source := &bounded{Reader: text}
	counter := &lineCounter{Reader: source}
	decoder := json.NewDecoder(counter)
	if isList {
		_, _ = decoder.Token()
	}
	for ; decoder.More(); source.sinceRow = 0 {
		var object jsonval.Value
		start := decoder.InputOffset()
		err := decoder.Decode(&object)
		row := Row{Line: counter.lineAfter(start), Keys: []string{}}
		if err != nil {
			return fmt.Errorf("line %d: the JSON that starts here is broken: %w\ncorrect or remove it", row.Line, err)
		}
		if !object.IsObject() {
			return fmt.Errorf("line %d: each row must be a JSON object", row.Line)
		}
		for key, value := range object.Members() {
			cell := ""
			if !value.IsNull() {
				cell = value.Text()
			}
			row.Keys, row.Cells = append(row.Keys, key), append(row.Cells, cell)
		}
		if !emit(row) {
			return nil
		}
	}
	if isList {
		if _, err := decoder.Token(); err != nil {
			return fmt.Errorf("line %d: the list is not closed; is the file cut short?", counter.lineAfter(decoder.InputOffset()))
		}
	}
	end := decoder.InputOffset()
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return fmt.Errorf("line %d: there is more here that is not a row\ncorrect or remove it", counter.lineAfter(end))
	}
	return nil
}
