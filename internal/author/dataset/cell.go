package dataset

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/lazyregexp"
)

// cell is a row's content in one column. Only JSON and Parquet give it a value, besides its text.
type cell struct {
	text  string
	value jsonval.Value
}

func cellOf(value jsonval.Value) cell {
	if value.IsNull() {
		return cell{}
	}
	return cell{value.Text(), value}
}

// plainName lets "Expected Answer" be expected_answer.
func plainName(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, norm.NFKC.String(name))
}

func (r row) at(i int) cell {
	switch {
	case i < 0 || i >= len(r.Cells):
		return cell{}
	case r.Values != nil:
		return cell{r.Cells[i], r.Values[i]}
	case strings.HasPrefix(r.Cells[i], "{'") && strings.Contains(r.Cells[i], "array(["): // an object, as pandas writes one
		return cell{r.Cells[i], fromPython(r.Cells[i])}
	default:
		return cell{text: r.Cells[i]}
	}
}

// get returns the cell of a column, or a part of one such as question.stem or choices.0.
func (r row) get(name string) cell {
	if i := slices.Index(r.header, name); i >= 0 || name == "" {
		return r.at(i)
	}
	if dot := strings.LastIndexByte(name, '.'); dot > 0 {
		if part := r.get(name[:dot]).part(name[dot+1:]); part.value != nil {
			return part
		}
	}
	plain := plainName(name)
	return r.at(slices.IndexFunc(r.header, func(key string) bool { return plain != "" && plainName(key) == plain }))
}

// part is an object's field or a list's item, where -1 is the last. The field of a list is that of each of its items.
func (c cell) part(name string) cell {
	items := c.items()
	i, err := strconv.Atoi(name)
	if i < 0 {
		i += len(items)
	}
	switch {
	case len(items) == 0:
		return cellOf(c.structure().Get(name))
	case err == nil && i >= 0 && i < len(items):
		return items[i]
	}
	var values []jsonval.Value
	for _, item := range items {
		if field := item.part(name); field.value.Len() > 0 {
			values = slices.AppendSeq(values, field.value.Items())
		} else if field.value != nil {
			values = append(values, field.value)
		}
	}
	return cellOf(jsonval.Of(values))
}

func (c cell) isBlank() bool { return strings.TrimSpace(c.text) == "" || string(c.value) == "[]" }

func (c cell) lines() string { return strings.ReplaceAll(c.text, "\r\n", "\n") }

func (c cell) trimmed() string { return strings.TrimSpace(c.lines()) }

var (
	pythonToken = lazyregexp.New(`(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")[ \n]*|array\(|(?:,\s*dtype=\w+)?\)|None|True|False`)
	unescaped   = strings.NewReplacer(`\\`, `\`, `\'`, `'`, `\"`, `"`, `\n`, "\n", `\t`, "\t", `\xa0`, "\u00a0")
)

// structure is the list or the object that a cell holds, or spells out. It is nil for any other cell.
func (c cell) structure() jsonval.Value {
	text := strings.TrimSpace(c.text)
	switch {
	case strings.IndexAny(text, "[{") != 0:
		return nil
	case c.value != nil && !c.value.IsString():
		return c.value
	}
	if value, err := jsonval.Clean([]byte(text), jsonval.MaxDepth); err == nil {
		return value
	}
	return fromPython(text)
}

// fromPython reads a list or an object as Python prints it, or returns nil. NumPy leaves out the commas between texts.
func fromPython(text string) jsonval.Value {
	text = pythonToken.ReplaceAllStringFunc(text, func(token string) string {
		if quoted := strings.TrimRight(token, " \n"); token[0] == '\'' || token[0] == '"' {
			return string(jsonval.Of(unescaped.Replace(quoted[1:len(quoted)-1]))) + "\x00"
		}
		return map[string]string{"None": "null", "True": "true", "False": "false"}[token]
	})
	value, _ := jsonval.Clean([]byte(strings.NewReplacer("\x00\"", `,"`, "\x00", "").Replace(text)), jsonval.MaxDepth)
	return value
}

func (c cell) items() (items []cell) {
	for item := range c.structure().Items() {
		items = append(items, cellOf(item))
	}
	return items
}

func textsOf(cells []cell) []string {
	texts := make([]string, len(cells))
	for i, c := range cells {
		texts[i] = c.trimmed()
	}
	return texts
}

// isSpelled reports whether any list or object that a cell holds is written as a text.
func (c cell) isSpelled() bool { return c.value == nil || c.value.IsString() }

// isList reports whether a cell is a list of plain values. Spelled out, [1, 2] is more likely an interval.
func (c cell) isList() bool {
	items := c.items()
	spelled := c.isSpelled()
	return len(items) > 0 && !slices.ContainsFunc(items, func(item cell) bool {
		return !item.value.IsString() && (spelled || item.structure() != nil)
	})
}
