package promptfoo

import (
	"fmt"
	"path/filepath"
	"strings"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/lazyregexp"
)

// rules say how the result of an assertion's code is to be read.
func (a assertion) rules(im *importer) (object, error) {
	threshold, err := a.threshold()
	rules := object{}.with("threshold", threshold).with("parse", im.parsesOutput)
	if a.has("config") {
		rules = rules.with("config", a.get("config").json())
	}
	return rules, err
}

// script is a check that reads its function's result by promptfoo's rules, under which an exception is a failure.
func (im *importer) script(a assertion, function string, rules object) []object {
	rules = rules.with("not", a.not)
	if len(rules) > 0 {
		function += ", " + string(jsonval.Of(rules))
	}
	return []object{{{"js", "assert(" + function + ")"}, {"include", im.helper(im.taskFolder, inlineHelper)}}}
}

// declares is one line with declarations before its expression.
var declares = lazyregexp.New(`^((?:const|let|var) .*;)\s*([^;]+?);?$`)

// functionOf takes one line as an expression, and several as a body. That is not indented, which would change its template strings.
func functionOf(source string) string {
	const head = "(output, context) => "
	switch match := declares.FindStringSubmatch(source); {
	case match != nil && !strings.HasPrefix(match[2], "return "):
		source = match[1] + "\nreturn " + match[2]
	case match != nil, strings.Contains(source, "\n"), strings.HasPrefix(source, "return "):
	case strings.ContainsAny(source, ";") || strings.Contains(source, "//") || strings.HasPrefix(source, "{"):
		source = "return " + source
	default:
		return head + source
	}
	return head + "{\n" + source + "\n}"
}

// unknownContext is what a check is not told.
var unknownContext = lazyregexp.New(`context(?:\??\.|\[["']|\.get\(["'])(prompt|provider|logProbs|trace)\b`)

func checkContext(source string) error {
	if match := unknownContext.FindStringSubmatch(source); match != nil {
		return fmt.Errorf("it reads context.%s, which a check is not told", match[1])
	}
	return nil
}

func javascript(im *importer, a assertion) ([]object, error) {
	rules, err := a.rules(im)
	if a.code != nil || err != nil {
		return im.program(a, a.code, rules), err
	}
	source := strings.TrimSpace(a.value.TextOrEmpty())
	if needsNode.MatchString(source) {
		name := im.write(im.taskFolder, "checks/*.cjs", "module.exports = async "+functionOf(source)+";\n")
		return im.program(a, &code{path: "./" + name}, rules), checkContext(source)
	}
	return im.script(a, functionOf(source), rules), checkContext(source)
}

var needsNode = lazyregexp.New(`\b(?:require|import|fetch)\(|\bprocess\.\w|\bIntl\.|\bBuffer\.|\bnew URL\(`)

func python(im *importer, a assertion) ([]object, error) {
	rules, err := a.rules(im)
	if a.code != nil || err != nil {
		return im.program(a, a.code, rules), err
	}
	source := a.value.TextOrEmpty()
	if !strings.Contains(source, "\n") {
		source = "return " + source
	}
	body := strings.ReplaceAll(strings.TrimRight(source, "\n"), "\n", "\n    ")
	name := im.write(im.taskFolder, "checks/*.py", "import json\nimport math\n\n\ndef get_assert(output, context):\n    "+body+"\n")
	return im.program(a, &code{path: "./" + name}, rules), checkContext(source)
}

// program is a check that has a helper call a function in a file. A path that starts with ./ is from the task's folder.
func (im *importer) program(a assertion, c *code, rules object) []object {
	if c == nil {
		return nil
	}
	args := []string{"node", nodeHelper}
	if c.isPython() {
		args = []string{"python3", pythonHelper}
	}
	im.helper(im.taskFolder, args[1])
	path := c.path
	if !strings.HasPrefix(path, "./") {
		path, _ = filepath.Rel(filepath.Join(im.dest, im.taskFolder), filepath.Join(im.root, path))
	}
	args = append(args, path, c.function, string(jsonval.Of(rules.with("not", a.not))))
	return []object{{{"cmd", joined(args)}}}
}
