package jsonval

import (
	"strings"

	"github.com/tidwall/gjson"

	"trapstreet/internal/base/lazyregexp"
)

var subscript = lazyregexp.New(`\[(?:(\d+)|["']([^"'.]*)["'])\]`)

// At returns the part at a path, or nil. A path is keys and indexes, as in choices[0].text or $.choices.0.text.
func (v Value) At(path string) Value {
	path = strings.ReplaceAll(subscript.ReplaceAllString(path, ".$1$2"), "[*]", ".#")
	path = strings.TrimPrefix(strings.TrimPrefix(path, "$"), ".")
	if path == "" {
		return v
	}
	if found := gjson.GetBytes(v, path); found.Exists() {
		return Value(found.Raw)
	}
	return nil
}
