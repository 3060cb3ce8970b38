package jsonval

import (
	"bytes"
	"encoding/json"
	"io"
	"iter"
	"strconv"
)

// Value is one valid, compact JSON value. The zero Value is null.
type Value []byte

// MarshalJSON returns the value as it is.
func (v Value) MarshalJSON() ([]byte, error) {
	if len(v) == 0 {
		return []byte("null"), nil
	}
	return v, nil
}

// UnmarshalJSON keeps a compact copy of the value.
func (v *Value) UnmarshalJSON(text []byte) error {
	var compact bytes.Buffer
	err := json.Compact(&compact, text)
	*v = compact.Bytes()
	return err
}

// IsNull reports whether the value is null or absent.
func (v Value) IsNull() bool { return len(v) == 0 || v[0] == 'n' }

// IsObject reports whether the value is a JSON object.
func (v Value) IsObject() bool { return len(v) > 0 && v[0] == '{' }

// IsString reports whether the value is a JSON string.
func (v Value) IsString() bool { return len(v) > 0 && v[0] == '"' }

// Number returns the value if it is a JSON number.
func (v Value) Number() (float64, bool) {
	if len(v) == 0 || v[0] != '-' && (v[0] < '0' || v[0] > '9') {
		return 0, false
	}
	number, err := strconv.ParseFloat(string(v), 64)
	return number, err == nil
}

// Text returns a string's content, and any other value as JSON.
func (v Value) Text() string {
	switch {
	case len(v) == 0:
		return "null"
	case !v.IsString():
		return string(v)
	case bytes.IndexByte(v, '\\') < 0:
		return string(v[1 : len(v)-1])
	}
	var text string
	_ = json.Unmarshal(v, &text) // a Value is valid
	return text
}

// Members yields an object's keys and values in their order, and nothing for other values.
func (v Value) Members() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		if !v.IsObject() {
			return
		}
		for i := 1; i < len(v)-1; {
			keyEnd := stringEnd(v, i)
			end := valueEnd(v, keyEnd+1)
			if !yield(v[i:keyEnd].Text(), v[keyEnd+1:end:end]) {
				return
			}
			i = end + 1
		}
	}
}

// Len counts a list's items without reading them. Any other value has none.
func (v Value) Len() int {
	count := 0
	for i := 1; i < len(v)-1 && v[0] == '['; i = valueEnd(v, i) + 1 {
		count++
	}
	return count
}

// Get returns the member with exactly this key, or nil. Of repeated keys the last wins.
func (v Value) Get(key string) Value {
	var found Value
	for name, member := range v.Members() {
		if name == key {
			found = member
		}
	}
	return found
}

// With returns a copy of an object in which key holds the given value.
func (v Value) With(key string, value Value) Value {
	out := append(make(Value, 0, len(v)+len(key)+len(value)+4), '{')
	add := func(name string, member Value) {
		if len(out) > 1 {
			out = append(out, ',')
		}
		out = append(append(append(out, Of(name)...), ':'), member...)
	}
	replaced := false
	for name, member := range v.Members() {
		if name == key {
			member, replaced = value, true
		}
		add(name, member)
	}
	if !replaced {
		add(key, value)
	}
	return append(out, '}')
}

// Unescaped returns the value with each string's content in place of its escaped form,
// to be searched. It is not JSON.
func (v Value) Unescaped() []byte {
	var out []byte
	for i := 0; i < len(v); {
		end := i + 1
		if v[i] == '"' {
			end = stringEnd(v, i)
			out = append(out, v[i:end].Text()...)
		} else {
			out = append(out, v[i])
		}
		i = end
	}
	return out
}

// Indented returns the value spread over lines, for people to read.
func (v Value) Indented() string {
	var out bytes.Buffer
	if json.Indent(&out, v, "", "  ") != nil {
		return "null"
	}
	return out.String()
}

// Of encodes a Go value that JSON can always hold, and panics on any other.
func Of(value any) Value {
	var out bytes.Buffer
	if err := newEncoder(&out).Encode(value); err != nil {
		panic(err)
	}
	return bytes.TrimSuffix(out.Bytes(), []byte("\n"))
}

// Write writes a Go value as indented JSON.
func Write(w io.Writer, value any) error {
	encoder := newEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

func newEncoder(w io.Writer) *json.Encoder {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder
}

// valueEnd returns the index of the comma or bracket that follows the value at text[i].
func valueEnd(text []byte, i int) int {
	for depth := 0; i < len(text); i++ {
		switch text[i] {
		case '"':
			i = stringEnd(text, i) - 1
		case '{', '[':
			depth++
		case '}', ']':
			if depth == 0 {
				return i
			}
			depth--
		case ',':
			if depth == 0 {
				return i
			}
		}
	}
	return i
}
