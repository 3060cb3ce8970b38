package table

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/words"
)

// deepestList is how far inside an object a list of rows is looked for.
const deepestList = 3

// partsOfARow are lists of objects that do not make a file of one row a file of many.
var partsOfARow = []string{"choices", "options", "answers", "messages"}

// isMessage recognises an item of a conversation, which is part of one row too.
func isMessage(object jsonval.Value) bool {
	return object.Get("role") != nil && object.Get("content") != nil || object.Get("from") != nil && object.Get("value") != nil
}

// openJSON tells objects that are rows from one object that holds the rows, as {"examples": […]} does.
func (f *File) openJSON(text func() *bufio.Reader, isList bool, key string) error {
	f.read = func(emit func(Row) bool) error { return newJSONReader(text()).readAll(isList, emit) }
	if isList {
		return nil
	}
	var keys []string
	r := newJSONReader(text())
	err := r.eachList("", func(at string) error {
		return r.readRows(func(Row) bool {
			if !slices.Contains(keys, at) && !slices.Contains(partsOfARow, at[strings.LastIndexByte(at, '.')+1:]) {
				keys = append(keys, at)
			}
			return true
		}, true)
	})
	switch {
	case err != nil && len(keys) > 0 && r.counter.line > 0:
		return fmt.Errorf("line %d: the JSON is broken: %w\nif the file was cut short, download it again", r.line(), err)
	case key == "" && (err != nil || len(keys) == 0 || r.decoder.More()):
		return nil
	case key == "" && len(keys) == 1:
		key = keys[0]
	case key == "":
		return fmt.Errorf("it holds several lists of rows: %s\nname one with --rows KEY", words.Some(keys))
	case !slices.Contains(keys, key):
		return fmt.Errorf("it has no list of rows under %q%s", key, words.DidYouMean(key, keys))
	}
	f.Notes = append(f.Notes, fmt.Sprintf("rows under %q", key))
	f.Instruction = r.instruction
	f.read = func(emit func(Row) bool) error {
		r := newJSONReader(text())
		err := r.eachList("", func(at string) error {
			if at != key {
				return r.readRows(func(Row) bool { return true }, true)
			}
			if err := r.readRows(emit, false); err != nil {
				return err
			}
			return io.EOF
		})
		if errors.Is(err, io.EOF) {
			return nil
		}
		return err
	}
	return nil
}

// eachList reads the next value. For each list in it, visit is given the keys that lead there, and reads the items.
func (r *jsonReader) eachList(at string, visit func(at string) error) error {
	r.source.sinceRow = 0
	token, err := r.decoder.Token()
	switch {
	case token == json.Delim('['):
		err = visit(strings.TrimPrefix(at, "."))
	case token == json.Delim('{'):
		for err == nil && r.decoder.More() {
			token, err = r.decoder.Token()
			if err == nil && strings.Count(at, ".") < deepestList {
				err = r.eachList(fmt.Sprint(at, ".", token), visit)
			} else if err == nil {
				err = r.decoder.Decode(new(json.RawMessage))
			}
			r.line() // lets go of the text that has been passed
		}
	default:
		if text, isText := token.(string); isText && text != "" && at == ".task_prefix" {
			r.instruction = text
		}
		return err
	}
	if err == nil {
		_, err = r.decoder.Token()
	}
	return err
}
