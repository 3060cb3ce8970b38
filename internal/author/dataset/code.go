package dataset

import (
	"trapstreet/internal/base/lazyregexp"

	_ "embed"
	"errors"
	"regexp"
	"slices"
	"strings"

	"trapstreet/internal/score/judges"
)

//go:embed run_tests.py
var testRunner string

// codeJudge runs Python isolated, so that no file among a solution's outputs can stand in for a module.
const codeJudge = "tests --run 'python3 -I run_tests.py' --answer-file answer.py"

// codeFiles are the expected files of a case that is code.
var codeFiles = []string{"run_tests.py", "prompt.py", "tests.py", judges.ReferenceFile}

// codeSource is where a file keeps programming problems. HumanEval's layout has the start of a function
// and a test that checks it. MBPP's has a sentence and a list of assertions.
type codeSource struct {
	name                     string
	prompt, tests, reference *column
	entryPoint               *column
	// setup runs before the tests.
	setup []*column
	// fuller is a program of more tests that runs after a list of assertions, as in MBPP+.
	fuller *column
}

func (s *codeSource) columns() []*column {
	return slices.DeleteFunc(append([]*column{s.tests, s.fuller, s.entryPoint, s.reference}, s.setup...), func(c *column) bool { return c == nil })
}

func (l *layout) takeCode() {
	p := l.profile
	s := &codeSource{reference: p.first("canonicalsolution code solution", atTop)}
	s.tests = p.first("testlist test tests", func(c *column) bool { return c.lists > 0 })
	if s.tests != nil {
		s.name = "MBPP"
		s.prompt = p.first("prompt text question", atTop)
		s.setup = p.named([]string{"testimports", "testsetupcode"}, atTop)
		s.fuller = p.first("test", func(c *column) bool { return atTop(c) && c.structures == 0 })
	} else if s.tests, s.entryPoint = p.first("test tests", atTop), p.first("entrypoint", atTop); s.entryPoint != nil || p.first("canonicalsolution taskid", atTop) != nil {
		s.name = "HumanEval"
		s.prompt = p.first("prompt", atTop)
	}
	if s.tests == nil || s.prompt == nil {
		return
	}
	l.code = s
	if l.inputs == nil {
		l.inputs = []*column{s.prompt}
	}
	if l.id == nil { // these ids are how papers name the problems, and they tell nothing
		l.id = p.first("taskid", func(c *column) bool { return c.filled == p.rows })
	}
}

var (
	pythonFunction = lazyregexp.New(`(?m)^def +(\w+) *\([^\n]*?\)[^:\n]*:`)
	pythonStart    = lazyregexp.New(`(?m)^(?:async +)?def +\w+ *\(`)
	callsCheck     = lazyregexp.New(`(?m)^check\(`)
	errNotPython   = errors.New("its code is not Python in HumanEval's or MBPP's layout\n" +
		"name the tests' column with --expected, and say how to run them with --judge 'tests --run CMD'")
)

// complete adds a case's tests. With explain, its question also says what the tests will call.
func (s *codeSource) complete(c *Case, r row, explain bool) error {
	var start, tests, reference string
	if s.reference != nil {
		reference = r.get(s.reference.name).lines()
	}
	if r.get(s.tests.name).isBlank() {
		return isEmpty([]*column{s.tests})
	}
	if s.name == "HumanEval" {
		start = r.get(s.prompt.name).lines()
		tests = r.get(s.tests.name).lines()
		switch checks := strings.Contains(tests, "def check("); {
		case !pythonStart.MatchString(start), !checks && !strings.Contains(tests, "\nassert ") && !strings.HasPrefix(tests, "assert "):
			return errNotPython // tests that only define things would pass whatever the answer is
		case checks && !callsCheck.MatchString(tests):
			if s.entryPoint == nil || r.get(s.entryPoint.name).isBlank() {
				return errors.New("nothing says which function the test is to check\nadd a column entry_point")
			}
			tests += "\n\ncheck(" + r.get(s.entryPoint.name).trimmed() + ")"
		}
	} else {
		assertions := textsOf(r.get(s.tests.name).items())
		if len(assertions) == 0 || !strings.HasPrefix(assertions[0], "assert") {
			return errNotPython
		}
		for _, setup := range s.setup {
			if content := r.get(setup.name); content.structure() != nil {
				tests += strings.Join(textsOf(content.items()), "\n") + "\n"
			} else {
				tests += content.lines() + "\n"
			}
		}
		tests += importsFor(reference, assertions) + strings.Join(assertions, "\n")
		start = signature(reference, assertions[0])
		if s.fuller != nil {
			tests += "\n" + r.get(s.fuller.name).lines()
		}
		if explain && start != "" {
			c.Question = strings.TrimSpace(c.Question) + "\n\nThe function starts with:\n" + strings.TrimSpace(start)
		}
		if explain {
			c.Question = strings.TrimSpace(c.Question) + "\n\nIt should pass tests such as:\n" + assertions[0]
		}
	}
	c.tests = map[string]string{"run_tests.py": testRunner, "prompt.py": start, "tests.py": tests + "\n"}
	if strings.TrimSpace(reference) != "" {
		c.tests[judges.ReferenceFile] = reference
	}
	return nil
}

var pythonImport = lazyregexp.New(`(?m)^(?:from [\w.]+ )?import ([\w., ]+?)\s*$`)

// importsFor returns the lines of the reference answer that import what the assertions use. Another answer may not have them.
func importsFor(reference string, assertions []string) (lines string) {
	for _, line := range pythonImport.FindAllStringSubmatch(reference, -1) {
		names := strings.FieldsFunc(line[1], func(r rune) bool { return r == ',' || r == ' ' || r == '.' })
		if regexp.MustCompile(`\b(` + strings.Join(names, "|") + `)[.(]`).MatchString(strings.Join(assertions, "\n")) {
			lines += strings.TrimSpace(line[0]) + "\n"
		}
	}
	return lines
}

// signature returns the first line of the function that an assertion calls.
func signature(reference, assertion string) string {
	line, at := "", len(assertion)
	for _, function := range pythonFunction.FindAllStringSubmatch(reference, -1) {
		if found := regexp.MustCompile(`\b` + function[1] + ` *\(`).FindStringIndex(assertion); found != nil && found[0] <= at {
			line, at = function[0]+"\n", found[0]
		}
	}
	return line
}
