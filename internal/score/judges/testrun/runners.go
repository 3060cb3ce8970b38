package testrun

import (
	"encoding/json"
	"path"
	"slices"

	"github.com/pelletier/go-toml/v2"

	"trapstreet/internal/base/lazyregexp"
	"trapstreet/internal/env"
)

// runner is a language's usual way to run tests. Its patterns are for a file's name, without its folders.
type runner struct {
	// command finds the runner in a command or a script.
	command lazyregexp.Regexp
	// tests are the files that it takes for tests, and steering those that change how it runs them.
	tests, steering []string
	// whenNew steer it only if the solution adds them, and folders hold nothing that a solution has to change.
	whenNew, folders []string
	// settings gives the runner's part of a file that is also for other things.
	settings map[string]func(content []byte) any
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
		whenNew: []string{
			"test*.py", "*.dist-info", "*.egg-info", "sitecustomize*", "usercustomize*",
			"unittest", "unittest.*", "pytest", "pytest.*", "_pytest", "_pytest.*", "pluggy", "pluggy.*",
		},
		folders:   []string{".venv", ".pytest_cache"},
		settings:  map[string]func([]byte) any{"pyproject.toml": pytestTable, "setup.cfg": pytestSections},
		reporters: []string{"sitecustomize.py", "run_script.py"},
		load:      func(vars env.Vars, dir string) env.Vars { return vars.With("PYTHONPATH", dir) },
		summary:   lazyregexp.New(`(?m)^[s.x]*\.[s.x]*\n-+\nRan \d+ tests? in .*\n\nOK\b| \.\.\. ok$|^[= ]*[1-9]\d* passed\b.* in \d`),
	},
	{
		command:   lazyregexp.New(`\bgo test\b`),
		tests:     []string{"*_test.go"},
		steering:  []string{"go.work"},
		settings:  map[string]func([]byte) any{"go.mod": moduleLines},
		folders:   []string{"vendor", "testdata"},
		reporters: []string{"go.sh", "go_libraries.sh"},
		libraries: "go_libraries.sh",
		load: func(vars env.Vars, dir string) env.Vars {
			return vars.With("GOFLAGS", `'-exec=sh "`+dir+`/go.sh"'`).With("GOCACHE", dir+"/"+cacheDir)
		},
		summary: lazyregexp.New(`(?m)^ok\s+\S+\s+[\d.]+s$`),
	},
	{
		command:   lazyregexp.New(`\bnode\b[^\n;&|]* --test(?:[^-\w]|$)`),
		tests:     []string{"*[._-]test.[jt]s", "*[._-]test.[cm][jt]s", "test-*.[jt]s", "test-*.[cm][jt]s", "test.[jt]s", "test.[cm][jt]s"},
		steering:  []string{".npmrc", "node.config.json"},
		folders:   []string{"node_modules"},
		settings:  map[string]func([]byte) any{"package.json": npmScripts},
		reporters: []string{"node.cjs"},
		load: func(vars env.Vars, dir string) env.Vars {
			return vars.With("NODE_OPTIONS", `--require "`+dir+`/node.cjs"`)
		},
		summary: lazyregexp.New(`(?m)^(?:#|ℹ) pass [1-9]`),
	},
}

func (r runner) isTest(name string) bool { return matchesAny(r.tests, path.Base(name)) }

func matchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matches, _ := path.Match(pattern, name)
		return matches
	})
}

func pytestTable(content []byte) any {
	var project struct{ Tool struct{ Pytest any } }
	if err := toml.Unmarshal(content, &project); err != nil {
		return err
	}
	return project.Tool.Pytest
}

var pytestSection = lazyregexp.New(`(?m)^\[(?:tool:)?pytest\].*(?:\n+[^\[\n].*)*`)

func pytestSections(content []byte) any { return pytestSection.FindAllString(string(content), -1) }

// moduleLine matches what makes a module, as one in a subfolder hides its tests, and what swaps a package for another.
var moduleLine = lazyregexp.New(`(?m)^module\b.*|.*=>.*`)

func moduleLines(content []byte) any { return moduleLine.FindAllString(string(content), -1) }

func npmScripts(content []byte) any {
	var project map[string]any
	_ = json.Unmarshal(content, &project) // what cannot be read has no scripts
	return project["scripts"]
}
