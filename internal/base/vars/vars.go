// Package vars fills {name} in a text with the variables of a case.
//
// {{name}} is the same as {name}, and a backslash before either keeps it as it is. Braces around anything else, as in JSON, are text.
package vars

import (
	"fmt"
	"slices"
	"strings"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/lazyregexp"
	"trapstreet/internal/base/words"
)

// Vars are a JSON object, or nil for none.
type Vars jsonval.Value

const name = `[\pL_][\pL\d_-]*(?:\.[\pL\d_-]+)*`

var (
	placeholder = lazyregexp.New(`\\?(?:\{\{ *` + name + ` *\}\}|\{` + name + `\})`)
	plainName   = lazyregexp.New(`^[\pL_][\pL\d_]*$`)
	// afterCommand is where LaTeX and patterns have braces of their own, as in \boxed{x}, x^{n} and \p{L}.
	afterCommand = lazyregexp.New(`(?:\\\w+|[}^_])$`)
)

// Get returns a variable, or nil. Dots lead into its value.
func (v Vars) Get(name string) jsonval.Value {
	if value := jsonval.Value(v).Get(name); value != nil || !strings.Contains(name, ".") {
		return value
	}
	return jsonval.Value(v).At(name)
}

// Names lists the variables.
func (v Vars) Names() (names []string) {
	for name := range jsonval.Value(v).Members() {
		names = append(names, name)
	}
	return names
}

// With returns the variables and one more, whose name must be a plain one.
func (v Vars) With(name string, value any) Vars {
	return Vars(jsonval.Value(v).With(name, jsonval.Of(value)))
}

// Missing is the error for a placeholder that no variable fills.
type Missing struct {
	Name  string
	Known []string
}

func (m Missing) Error() string {
	return fmt.Sprintf("no variable fills {%s}%s\nadd it to the case's vars; for the braces themselves, write \\{%[1]s}", m.Name, words.DidYouMean(m.Name, m.Known))
}

// Fill puts each variable's text in its place. What the values hold stays text.
func (v Vars) Fill(text string) (string, error) {
	return v.FillAs(text, func(_ string, value jsonval.Value) string { return value.TextOrEmpty() })
}

// FillAs is Fill where write says how a value is to stand after the template's text so far.
func (v Vars) FillAs(text string, write func(before string, value jsonval.Value) string) (string, error) {
	if !strings.Contains(text, "{") {
		return text, nil
	}
	var filled strings.Builder
	end := 0
	for _, at := range placeholder.FindAllStringSubmatchIndex(text, -1) {
		before, match := text[:at[0]], text[at[0]:at[1]]
		filled.WriteString(text[end:at[0]])
		end = at[1]
		name := strings.Trim(match, "{} ")
		switch value := v.Get(name); {
		case match[0] == '\\':
			filled.WriteString(match[1:])
		case value != nil:
			filled.WriteString(write(before, value))
		case v.isMeant(name) && !afterCommand.MatchString(before[max(len(before)-32, 0):]):
			return "", Missing{name, v.Names()}
		default:
			filled.WriteString(match)
		}
	}
	return filled.String() + text[end:], nil
}

// isMeant is false for such as {a-b} and {self.x}, unless the case has something like it.
func (v Vars) isMeant(name string) bool {
	top, _, _ := strings.Cut(name, ".")
	return plainName.MatchString(name) || v.Get(top) != nil || words.Nearest(name, v.Names()) != ""
}

// Uses reports whether a text has a placeholder for a name.
func Uses(text, name string) bool {
	return slices.ContainsFunc(placeholder.FindAllString(text, -1), func(match string) bool { return strings.Trim(match, "{} ") == name })
}

// Escape returns the template that any variables fill to give a text.
func Escape(text string) string {
	return placeholder.ReplaceAllStringFunc(text, func(match string) string { return `\` + match })
}
