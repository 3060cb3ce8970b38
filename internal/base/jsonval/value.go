package jsonval

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"iter"
	"strconv"
	"unsafe"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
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

// TextOrEmpty is Text, but empty for a value that is null or absent.
func (v Value) TextOrEmpty() string {
	if v.IsNull() {
		return ""
	}
	return v.Text()
}

// parsed reads the value in place. Nothing changes a Value, so it can stand as a string.
func (v Value) parsed() gjson.Result { return gjson.Parse(unsafe.String(unsafe.SliceData(v), len(v))) }

// part returns the text of something that was parsed from v, without copying it.
func (v Value) part(found gjson.Result) Value {
	end := found.Index + len(found.Raw)
	return v[found.Index:end:end]
}

// Members yields an object's keys and values in their order, and nothing for other values.
func (v Value) Members() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		if !v.IsObject() {
			return
		}
		v.parsed().ForEach(func(key, member gjson.Result) bool { return yield(v.part(key).Text(), v.part(member)) })
	}
}

// Items yields a list's items in their order, and nothing for other values.
func (v Value) Items() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		if list := v.parsed(); list.IsArray() {
			list.ForEach(func(_, item gjson.Result) bool { return yield(v.part(item)) })
		}
	}
}

// Len counts a list's items without reading them. Any other value has none.
func (v Value) Len() int {
	if list := v.parsed(); list.IsArray() {
		return int(list.Get("#").Int())
	}
	return 0
}

// Count returns about how many values there are in a JSON text, at any depth, and how many of those are objects.
// Decoded, each takes far more memory than its text.
func Count(text []byte) (values, objects int) {
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '"':
			i = stringEnd(text, i) - 1
		case '{':
			objects++
			values++
		case ',', '[':
			values++
		}
	}
	return values, objects
}

// Get returns the member with exactly this key, or nil. Of repeated keys the last wins.
func (v Value) Get(key string) Value {
	// Most keys that are asked for are absent, and a search is much quicker than a parse.
	if !v.IsObject() || !bytes.Contains(v, []byte(key)) && bytes.IndexByte(v, '\\') < 0 {
		return nil
	}
	var found Value
	v.parsed().ForEach(func(name, member gjson.Result) bool {
		if name.Str == key {
			found = v.part(member)
		}
		return true
	})
	return found
}

// With returns a copy of an object in which key, a plain name, holds the given value.
// Any other value counts as an empty object.
func (v Value) With(key string, value Value) Value {
	if !v.IsObject() {
		v = Value("{}")
	}
	// sjson replaces the first of repeated keys, and readers take the last.
	times := 0
	for name := range v.Members() {
		if name == key {
			times++
		}
	}
	if times > 1 {
		var members map[string]json.RawMessage
		_ = json.Unmarshal(v, &members) // a Value is valid
		v = Of(members)
	}
	text, _ := value.MarshalJSON()
	changed, _ := sjson.SetRawBytes(v, ":"+gjson.Escape(key), text) // the colon has it take a number for a key too
	return changed
}

// Unescaped returns the value with each string's content in place of its escaped form,
// to be searched. It is not JSON.
func (v Value) Unescaped() []byte { return appendUnescaped(nil, v.parsed()) }

func appendUnescaped(out []byte, value gjson.Result) []byte {
	if value.Type != gjson.JSON {
		return append(append(out, cmp.Or(value.Str, value.Raw)...), ',')
	}
	value.ForEach(func(key, member gjson.Result) bool {
		out = appendUnescaped(append(append(out, key.Str...), ':'), member)
		return true
	})
	return out
}

// Rewritten returns the value with other text in its strings and numbers, and in its keys. Change is told the
// key of each value, which is empty in a list. A number that it changes becomes a string.
func (v Value) Rewritten(change func(key, text string) string, changeKey func(string) string) Value {
	out, key := make(Value, 0, len(v)), ""
	for i := 0; i < len(v); {
		end := i + 1
		if v[i] == '"' {
			end = stringEnd(v, i)
		} else if isWordByte(v[i]) {
			end = wordEnd(v, i)
		}
		token := v[i:end]
		_, isNumber := token.Number()
		text := token.Text()
		changed := text
		switch {
		case end < len(v) && v[end] == ':':
			key, changed = text, changeKey(text)
		case token.IsString() || isNumber:
			changed = change(key, text)
		case v[i] != ':':
			key = ""
		}
		if changed != text {
			token = Of(changed)
		}
		out = append(out, token...)
		i = end
	}
	return out
}

// Indented returns the value spread over lines, for people to read.
func (v Value) Indented() string { return string(v.IndentedBy("")) }

// IndentedBy is Indented for a value whose lines after the first start with a prefix.
func (v Value) IndentedBy(prefix string) []byte {
	var out bytes.Buffer
	if json.Indent(&out, v, prefix, "  ") != nil {
		return []byte("null")
	}
	return out.Bytes()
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
