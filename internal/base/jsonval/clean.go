// Package jsonval reads JSON as real programs print it, and keeps its key order and digits.
package jsonval

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"unicode/utf8"
)

// MaxDepth is how deeply a judge or grader may nest its output.
const MaxDepth = 200

// ErrTooDeep is the cause of a SyntaxError for nesting beyond the limit.
var ErrTooDeep = fmt.Errorf("JSON is nested more than %d deep", MaxDepth)

// SyntaxError says on which line the text stops being one JSON value.
type SyntaxError struct {
	Line  int
	Cause error
}

func (e *SyntaxError) Error() string { return fmt.Sprintf("line %d: %v", e.Line, e.Cause) }
func (e *SyntaxError) Unwrap() error { return e.Cause }

// Clean turns text holding exactly one JSON value into strict, compact JSON. A leading BOM
// is dropped, bytes that are not UTF-8 become U+FFFD, and NaN, Infinity and numbers beyond
// float64 become null. Everything else stays as it was written.
func Clean(text []byte, maxDepth int) (Value, error) {
	return clean(text, maxDepth, false)
}

// Adopt is Clean for a text that the caller gives up. One that is clean already is not copied.
func Adopt(text []byte, maxDepth int) (Value, error) { return clean(text, maxDepth, true) }

func clean(text []byte, maxDepth int, mayKeep bool) (Value, error) {
	text = bytes.TrimPrefix(text, []byte("\uFEFF"))
	if !utf8.Valid(text) {
		text = bytes.ToValidUTF8(text, []byte("\uFFFD"))
	}
	text, err := nullNonFinite(text, maxDepth)
	if err != nil {
		return nil, err
	}
	if mayKeep && !hasSpace(text) && json.Valid(text) {
		return text, nil
	}
	var compact bytes.Buffer
	if json.Compact(&compact, text) == nil {
		return compact.Bytes(), nil
	}
	// Only Unmarshal says where the text went wrong.
	err = json.Unmarshal(text, new(json.RawMessage))
	offset := len(text)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		offset = max(int(syntax.Offset)-1, 0)
	}
	return nil, &SyntaxError{Line: lineAt(text, offset), Cause: err}
}

// nullNonFinite replaces the numbers that JSON cannot hold, and enforces the depth limit.
// It leaves lines where they are, and all other checking to encoding/json.
func nullNonFinite(text []byte, maxDepth int) ([]byte, error) {
	var out []byte
	copied, depth := 0, 0
	for i := 0; i < len(text); {
		switch c := text[i]; {
		case c == '"':
			i = stringEnd(text, i)
		case c == '{' || c == '[':
			depth++
			if depth > maxDepth {
				return nil, &SyntaxError{Line: lineAt(text, i), Cause: ErrTooDeep}
			}
			i++
		case c == '}' || c == ']':
			depth--
			i++
		case isWordByte(c):
			end := wordEnd(text, i)
			if isNonFinite(text[i:end]) {
				out = append(append(out, text[copied:i]...), "null"...)
				copied = end
			}
			i = end
		default:
			i++
		}
	}
	if out == nil {
		return text, nil
	}
	return append(out, text[copied:]...), nil
}

func isNonFinite(word []byte) bool {
	switch string(word) {
	case "NaN", "-NaN", "Infinity", "-Infinity":
		return true
	case "true", "false", "null":
		return false
	}
	// Without an exponent it takes 309 digits to overflow.
	if len(word) < 309 && !bytes.ContainsAny(word, "eE") {
		return false
	}
	_, err := strconv.ParseFloat(string(word), 64)
	return errors.Is(err, strconv.ErrRange) && json.Valid(word)
}

func isWordByte(c byte) bool {
	return c >= '0' && c <= '9' || c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' || c == '-' || c == '+' || c == '.'
}

func wordEnd(text []byte, i int) int {
	for i < len(text) && isWordByte(text[i]) {
		i++
	}
	return i
}

// stringEnd returns the index just past the string that opens at text[start].
func stringEnd(text []byte, start int) int {
	for i := start + 1; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '"':
			return i + 1
		}
	}
	return len(text)
}

func lineAt(text []byte, offset int) int {
	return 1 + bytes.Count(text[:offset], []byte("\n"))
}

// hasSpace reports whether there is any outside the strings.
func hasSpace(text []byte) bool {
	for i := 0; i < len(text); i++ {
		if text[i] == '"' {
			i = stringEnd(text, i) - 1
		} else if text[i] <= ' ' {
			return true
		}
	}
	return false
}
