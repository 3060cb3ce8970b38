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
	c.line += bytes.Count(passed, []byte("\n"))
	c.offset = offset
	c.unpassed = c.unpassed[len(passed):]
	gap := len(c.unpassed) - len(bytes.TrimLeft(c.unpassed, " \t\r\n,"))
	return 1 + c.line + bytes.Count(c.unpassed[:gap], []byte("\n"))
}

// jsonReader reads rows without holding more than one.
type jsonReader struct {
	source  *bounded
	counter *lineCounter
	decoder *json.Decoder
	// instruction is one that was passed on the way to the rows.
	instruction string
}

func newJSONReader(text *bufio.Reader) *jsonReader {
	source := &bounded{Reader: text}
	counter := &lineCounter{Reader: source}
	return &jsonReader{source: source, counter: counter, decoder: json.NewDecoder(counter)}
}

// line is that of the next value.
func (r *jsonReader) line() int { return r.counter.lineAfter(r.decoder.InputOffset()) }

// readAll reads objects that follow one another, or that are the items of one list.
func (r *jsonReader) readAll(isList bool, emit func(Row) bool) error {
	if isList {
		_, _ = r.decoder.Token()
	}
	stopped := false
	if err := r.readRows(func(row Row) bool { stopped = !emit(row); return !stopped }, false); err != nil || stopped {
		return err
	}
	if isList {
		if _, err := r.decoder.Token(); err != nil {
			return fmt.Errorf("line %d: the list is not closed; is the file cut short?", r.line())
		}
	}
	end := r.decoder.InputOffset()
	if _, err := r.decoder.Token(); !errors.Is(err, io.EOF) {
		return fmt.Errorf("line %d: there is more here that is not a row\ncorrect or remove it", r.counter.lineAfter(end))
	}
	return nil
}

// readRows reads to the end of a list or of the file. When skimming, it allows other values than objects, and reads no cells.
func (r *jsonReader) readRows(emit func(Row) bool, skimming bool) error {
	for ; r.decoder.More(); r.source.sinceRow = 0 {
		var object jsonval.Value
		start := r.decoder.InputOffset()
		err := r.decoder.Decode(&object)
		row := Row{Line: r.counter.lineAfter(start), Keys: []string{}}
		switch {
		case err != nil && skimming:
			return err
		case err != nil:
			return fmt.Errorf("line %d: the JSON that starts here is broken: %w\ncorrect or remove it", row.Line, err)
		case skimming && (!object.IsObject() || isMessage(object)):
			continue
		case !object.IsObject():
			return fmt.Errorf("line %d: each row must be a JSON object", row.Line)
		case !skimming:
			for key, value := range object.Members() {
				row.Add(key, value)
			}
		}
		if !emit(row) {
			return nil
		}
	}
	return nil
}

// Add appends a cell with its name and type.
func (r *Row) Add(key string, value jsonval.Value) {
	cell := ""
	if !value.IsNull() {
		cell = value.Text()
	}
	r.Keys = append(r.Keys, key)
	r.Cells = append(r.Cells, cell)
	r.Values = append(r.Values, value)
}
