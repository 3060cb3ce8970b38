package promptfoo

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/lazyregexp"
	"trapstreet/internal/base/vars"
	"trapstreet/internal/base/words"
)

// expression is what a template has between {{ and }}: a variable or a string, and any filters.
type expression struct {
	path, literal string
	filters       []string
}

var (
	tag      = lazyregexp.New(`(?s)\{#.*?#\}|\{%-?\s*raw\s*-?%\}(.*?)\{%-?\s*endraw\s*-?%\}|\{%.*?%\}|\{\{-?(.*?)-?\}\}`)
	operand  = lazyregexp.New(`^(?:([\pL_][\pL\d_]*(?:\.[\pL\d_]+|\[\d+\])*)|'([^']*)'|"([^"]*)")$`)
	asDots   = strings.NewReplacer("[", ".", "]", "")
	asString = func(change func(string) string) func(jsonval.Value) jsonval.Value {
		return func(value jsonval.Value) jsonval.Value { return jsonval.Of(change(value.TextOrEmpty())) }
	}
	filters = map[string]func(jsonval.Value) jsonval.Value{
		"dump":  func(value jsonval.Value) jsonval.Value { return jsonval.Of(string(value)) },
		"safe":  func(value jsonval.Value) jsonval.Value { return value },
		"trim":  asString(strings.TrimSpace),
		"upper": asString(strings.ToUpper),
		"lower": asString(strings.ToLower),
	}
)

func parseExpression(text string) (e expression, err error) {
	parts := strings.Split(text, "|")
	match := operand.FindStringSubmatch(strings.TrimSpace(parts[0]))
	for _, name := range parts[1:] {
		e.filters = append(e.filters, strings.TrimSpace(name))
	}
	if match == nil || slices.ContainsFunc(e.filters, func(name string) bool { return filters[name] == nil }) {
		return e, fmt.Errorf("{{%s}} is more than a variable", words.Short(text, 40))
	}
	e.path, e.literal = asDots.Replace(match[1]), match[2]+match[3]
	return e, nil
}

// envName names the variable of the environment that the expression is, or is empty.
func (e expression) envName() string {
	if name, isOfEnv := strings.CutPrefix(e.path, "env."); isOfEnv {
		return name
	}
	return ""
}

// evaluate gives nothing for a variable that is missing, as promptfoo does.
func (e expression) evaluate(with vars.Vars) string {
	value := jsonval.Of(e.literal)
	if e.path != "" {
		value = with.Get(e.path)
	}
	for _, name := range e.filters {
		value = filters[name](value)
	}
	return value.TextOrEmpty()
}

// rewrite puts a template together again from what text makes of its plain parts, and field of the others.
func rewrite(template string, text func(string) string, field func(expression) (string, error)) (string, error) {
	var out strings.Builder
	plain, end := "", 0
	for _, at := range tag.FindAllStringSubmatchIndex(template, -1) {
		plain += template[end:at[0]]
		end = at[1]
		switch match := template[at[0]:at[1]]; {
		case at[2] >= 0:
			plain += template[at[2]:at[3]]
		case strings.HasPrefix(match, "{%"):
			return "", fmt.Errorf("%s is logic, which templates here do not have", words.Short(match, 40))
		case at[4] >= 0:
			e, err := parseExpression(template[at[4]:at[5]])
			if err != nil {
				return "", err
			}
			written, err := field(e)
			if err != nil {
				return "", err
			}
			out.WriteString(text(plain) + written)
			plain = ""
		}
	}
	return out.String() + text(plain+template[end:]), nil
}

func asItIs(text string) string { return text }

func errOfEnv(e expression) error {
	return fmt.Errorf("{{%s}} is a variable of the environment, whose value does not belong in a task", e.path)
}

// render fills a template.
func render(template string, with vars.Vars) (string, error) {
	return rewrite(template, asItIs, func(e expression) (string, error) {
		if e.envName() != "" && with.Get("env") == nil {
			return "", errOfEnv(e)
		}
		return e.evaluate(with), nil
	})
}

// translate turns a template into one of tp's. An expression that is no plain variable becomes one that every case gets.
func (im *importer) translate(template string) (string, error) {
	return rewrite(template, im.escape, im.placeholderFor)
}

// escape writes a closing backslash as a variable, or it would keep the next placeholder from being filled.
func (im *importer) escape(text string) string {
	const name = "a__backslash"
	trimmed := strings.TrimRight(text, `\`)
	if trimmed != text {
		im.derived[name] = expression{literal: `\`}
	}
	return vars.Escape(trimmed) + strings.Repeat("{{"+name+"}}", len(text)-len(trimmed))
}

func (im *importer) placeholderFor(e expression) (string, error) {
	switch {
	case e.envName() != "":
		return "", errOfEnv(e)
	case e.path == "":
		return im.escape(e.evaluate(nil)), nil
	case e.filters == nil && !strings.Contains(e.path, "."):
		im.named[e.path] = true
		return "{{" + e.path + "}}", nil
	}
	name := strings.Join(append(strings.Split(e.path, "."), e.filters...), "__")
	im.derived[name] = e
	return "{{" + name + "}}", nil
}

// eachText changes each string in a value.
func eachText(value jsonval.Value, change func(string) (string, error)) (_ jsonval.Value, err error) {
	value = value.Rewritten(func(_, text string) string {
		changed, errText := change(text)
		err = cmp.Or(err, errText)
		return changed
	}, asItIs)
	return value, err
}
