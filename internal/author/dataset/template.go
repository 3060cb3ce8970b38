package dataset

import (
	"strings"

	"trapstreet/internal/base/lazyregexp"
)

// placeholder is {name} or {{name}}. Braces around anything else, as in JSON, are text.
var placeholder = lazyregexp.New(`\{\{ *\.?([\pL\d_][\pL\d_ .\[\]-]*?) *\}\}|\{([\pL\d_][\pL\d_ .\[\]-]*)\}|\\[n\\{}]`)

// template is a question's text with columns in it. It has one text more than it has fields.
type template struct {
	texts, names []string
}

func parseTemplate(source string) (t template) {
	text, end := "", 0
	for _, at := range placeholder.FindAllStringSubmatchIndex(source, -1) {
		text += source[end:at[0]]
		switch match := source[at[0]:at[1]]; {
		case match == `\n`:
			text += "\n"
		case match[0] == '\\':
			text += match[1:]
		default:
			t.texts = append(t.texts, text)
			t.names = append(t.names, strings.TrimPrefix(strings.Trim(match, "{} "), "."))
			text = ""
		}
		end = at[1]
	}
	t.texts = append(t.texts, text+source[end:])
	return t
}

// fill puts a value in each field's place. What the values hold stays text.
func (t template) fill(values []string) string {
	var text strings.Builder
	for i, value := range values {
		text.WriteString(t.texts[i] + value)
	}
	return text.String() + t.texts[len(values)]
}
