package testrun

import (
	"bytes"
	"path"
	"reflect"
	"slices"

	"github.com/pelletier/go-toml/v2"
	"github.com/tidwall/gjson"

	"trapstreet/internal/base/lazyregexp"
	"trapstreet/internal/env"
)

// runner is a language's usual way to run tests. Its patterns are for a file's name, without its folders.
type runner struct {
	// command finds the runner in a command or a script.
	command lazyregexp.Regexp
	// tests are the files that it takes for tests, and steering those that change how it runs them.
	tests, steering []string
	// content, if set, is in every file of tests. One without it that has such a name is the solution's to change.
	content *lazyregexp.Regexp
	// whenNew steer it only if the solution adds them, and folders hold nothing that a solution has to change.
	whenNew, folders []string
	// settings say whether the solution's version of a file that is also for other things leaves the runner as the task's has it.
	settings map[string]func(tasks, own []byte) bool
	// reporters are the files that make it write the log, and load has it use them.
	reporters []string
	load      func(vars env.Vars, dir string) env.Vars
	// libraries, if set, is a script among the reporters that fills the cache.
	libraries string
	// summary is how it says that tests passed. It is read only where the command kept the reporter out.
	summary lazyregexp.Regexp
}

var runners = []runner{
	{
		command:  lazyregexp.New(`-m\s*unittest\b|unittest\.main\(|\bpy\.?test\b`),
		tests:    []string{"test_*.py", "*_test.py", "test.py", "tests.py"},
		steering: []string{"conftest.py", "tox.ini", "pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml", "*.pyc", "*.pth"},
		content:  new(lazyregexp.New(`(?m)^\s*(?:async )?def test|TestCase\b|^assert\b|^if __name__`)),
		whenNew: []string{
			"*.dist-info", "*.egg-info", "sitecustomize*", "usercustomize*",
			"unittest", "unittest.*", "pytest", "pytest.*", "_pytest", "_pytest.*", "pluggy", "pluggy.*",
		},
		folders: []string{".venv", ".pytest_cache"},
		settings: map[string]func(tasks, own []byte) bool{
			"pyproject.toml": samePytestTable, "setup.cfg": sameMatches(`(?m)^\[(?:tool:)?pytest\].*(?:\n+[^\[\n].*)*`),
			// These names decide which tests are collected, also after a from … import *.
			"*.py": sameMatches(`(?m)^(?:def load_tests\b|(?:load_tests|pytestmark|pytest_plugins|__test__) *[:=])`),
		},
		reporters: []string{"sitecustomize.py", "run_script.py"},
		load:      func(vars env.Vars, dir string) env.Vars { return vars.With("PYTHONPATH", dir) },
		summary:   lazyregexp.New(`(?m)^[s.x]*\.[s.x]*\n-+\nRan \d+ tests? in .*\n\nOK\b| \.\.\. ok$|^[= ]*[1-9]\d* passed\b.* in \d`),
	},
	{
		command:  lazyregexp.New(`\bgo test\b`),
		tests:    []string{"*_test.go"},
		steering: []string{"go.work"},
		settings: map[string]func(tasks, own []byte) bool{
			// A module in a subfolder hides its tests, as ignore does. An arrow swaps a package for another.
			"go.mod": sameMatches(`(?m)^module\b.*|^ignore\b(?:\s*\([^)]*|.*)|.*=>.*`),
		},
		folders:   []string{"testdata"},
		reporters: []string{"go.sh", "go_libraries.sh"},
		libraries: "go_libraries.sh",
		load: func(vars env.Vars, dir string) env.Vars {
			return vars.With("GOFLAGS", `'-exec=sh "`+dir+`/go.sh"'`).With("GOCACHE", dir+"/"+cacheDir)
		},
		summary: lazyregexp.New(`(?m)^ok\s+\S+\s+[\d.]+s$`),
	},
	{
		command: lazyregexp.New(`\bnode\b[^\n;&|]* --test(?:[^-\w]|$)`),
		tests: []string{`*[._\-]test.[jt]s`, `*[._\-]test.[cm][jt]s`, "*.spec.[jt]s", "*.spec.[cm][jt]s",
			"test-*.[jt]s", "test-*.[cm][jt]s", "test.[jt]s", "test.[cm][jt]s"},
		steering:  []string{".npmrc", "node.config.json"},
		folders:   []string{"node_modules"},
		settings:  map[string]func(tasks, own []byte) bool{"package.json": keepsScripts},
		reporters: []string{"node.cjs"},
		load: func(vars env.Vars, dir string) env.Vars {
			return vars.With("NODE_OPTIONS", `--require "`+dir+`/node.cjs"`)
		},
		summary: lazyregexp.New(`(?m)^(?:#|ℹ) pass [1-9]`),
	},
}

func (r runner) isTest(name string) bool { return matchesAny(r.tests, path.Base(name)) }

func (r runner) isOfLanguage(name string) bool { return r.isTest("a_test" + path.Ext(name)) }

func matchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matches, _ := path.Match(pattern, name)
		return matches
	})
}

func sameMatches(pattern string) func(tasks, own []byte) bool {
	part := lazyregexp.New(pattern)
	return func(tasks, own []byte) bool {
		return slices.Equal(part.FindAllString(string(tasks), -1), part.FindAllString(string(own), -1))
	}
}

func samePytestTable(tasks, own []byte) bool {
	var before, after struct{ Tool struct{ Pytest any } }
	_ = toml.Unmarshal(tasks, &before) // it may be what the solution is to mend
	return toml.Unmarshal(own, &after) == nil && reflect.DeepEqual(before, after)
}

// keepsScripts allows new ones, but for those that npm would run around the task's.
func keepsScripts(tasks, own []byte) bool {
	before, after := gjson.GetBytes(tasks, "scripts").Map(), gjson.GetBytes(own, "scripts").Map()
	for name := range before {
		for _, each := range []string{name, "pre" + name, "post" + name} {
			if before[each].Str != after[each].Str {
				return false
			}
		}
	}
	return bytes.Count(own, []byte(`"scripts"`)) <= max(bytes.Count(tasks, []byte(`"scripts"`)), 1) // of two, npm takes the last
}
