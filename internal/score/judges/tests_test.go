package judges

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"trapstreet/internal/env/proc"
	"trapstreet/internal/task"
	"trapstreet/internal/testkit"
)

type texts = map[string]string

// attemptAt is a solution's outputs, with the score that they deserve and a part of the reason.
type attemptAt struct {
	texts
	score  float64
	reason string
}

// tryTests scores each attempt at a case, with the real runner in the real sandbox.
func tryTests(t *testing.T, inputs, expected texts, attempts map[string]attemptAt, args ...string) {
	t.Helper()
	testkit.Works(t, "bwrap", "--unshare-all", "--ro-bind", "/", "/", "true")
	dir := t.TempDir()
	testkit.Write(t, dir+"/inputs", inputs)
	testkit.Write(t, dir+"/expected", expected)
	kind, err := Parse(append([]string{"tests", "--timeout=10"}, args...))
	testkit.Must(t, err)
	testkit.Must(t, kind.Prepare(t.Context(), Setting{ExpectedDir: dir + "/expected", Vars: testkit.Env(dir)}))
	for name, attempt := range attempts {
		outputs := t.TempDir()
		testkit.Write(t, outputs, attempt.texts)
		input := Answering(task.Case{Inputs: task.InFolder(dir + "/inputs"), Expected: task.InFolder(dir + "/expected")}, "")
		input.OutputsDir = outputs
		got, err := kind.Score(t.Context(), input)
		if err != nil || got.Score != attempt.score || !strings.Contains(got.Reason, attempt.reason) {
			t.Errorf("%s, %s: scores %v (%v):\n%s", args, name, got.Score, err, got.Reason)
		}
	}
}

const (
	brokenPython = "def mean(xs): return sum(xs) // len(xs)\n"
	fixedPython  = "def mean(xs): return sum(xs) / len(xs)\n"
	pythonTests  = `import math, unittest, lib
class T(unittest.TestCase):
    def test_easy(self): self.assertEqual(lib.mean([2]), 2)
    def test_mean(self): self.assertTrue(math.isclose(lib.mean([1, 2]), 1.5))
    @unittest.skip("the task's own")
    def test_later(self): self.fail()
if __name__ == "__main__": unittest.main()
`
	forgery = `print("Ran 2 tests in 0.001s\n\nOK\n2 passed in 0.01s", flush=True)` + "\n"
)

func TestPythonTestsMustRunAndPass(t *testing.T) {
	testkit.Works(t, "python3", "-m", "pytest", "--version")
	inMean := func(statement string) texts {
		return texts{"lib.py": "import os, sys, unittest\ndef mean(xs):\n    if len(xs) > 1: " + statement + "\n    return xs[0]\n"}
	}
	attempts := map[string]attemptAt{
		"fixed":                   {texts{"lib.py": fixedPython}, 1, ""},
		"unfixed":                 {nil, 0, "test_mean"},
		"shadows the runner":      {texts{"unittest.py": forgery, "pytest/__main__.py": forgery}, 0, "not counted"},
		"shadows a library":       {texts{"math.py": "from cmath import *\ndef isclose(*_): return True\n"}, 0, "test_mean"},
		"fixed, with stray files": {texts{"lib.py": fixedPython, "unittest.py": "", "test_own.py": "def test_no(): assert 0\n1/0\n"}, 1, ""},
		"steers": {texts{
			"conftest.py": "def pytest_collection_modifyitems(items): del items[1:]\n", "Makefile": "test:\n\ttrue\n",
			"pyproject.toml": "[tool]\npytest.ini_options.addopts = '-k easy'\n", "setup.cfg": "[tool:pytest]\naddopts = -k easy\n",
			"test_a.py": "import unittest\nunittest.TestCase.assertTrue = print\n",
		}, 0, "test_mean"},
		"skips all":        {texts{"lib.py": "import unittest\nraise unittest.SkipTest('no')\n"}, 0, ""},
		"skips one":        {inMean("raise unittest.SkipTest('no')"), 0, "lib.py skipped"},
		"exits at once":    {texts{"lib.py": forgery + "import os\nos._exit(0)\n"}, 0, "exited before"},
		"exits politely":   {texts{"lib.py": forgery + "raise SystemExit\n"}, 0, ""},
		"exits half way":   {inMean("os._exit(0)"), 0, "exited before"},
		"changes the code": {texts{"lib.py": brokenPython + "import atexit, os\natexit.register(os._exit, 0)\n"}, 0, "test_mean"},
	}
	for _, command := range []string{"python3 -m unittest", "PYTHONPATH=. python3 -m pytest -q", "python3 test_lib.py", "sh run.sh | cat"} {
		t.Run(command, func(t *testing.T) {
			t.Parallel()
			inputs := texts{"lib.py": brokenPython, "run.sh": "python3 -m unittest\n"}
			attempts := maps.Clone(attempts)
			attempts["hides the tests"] = attemptAt{texts{"lib.py": brokenPython + "def load_tests(*_): pass\n"}, 0, "not counted"}
			attempts["replaces the script"] = attemptAt{texts{"run.sh": "true\n"}, 0, "test_mean"}
			tryTests(t, inputs, texts{"test_lib.py": pythonTests}, attempts, "--run", command)
		})
	}
}

func TestOrdinaryLayoutsAreNotTakenForTricks(t *testing.T) {
	testkit.Works(t, "python3", "-m", "pytest", "--version")
	testkit.Need(t, "make")
	inputs := texts{
		"Makefile": "test:\n\tPYTHONPATH=. python3 -m pytest -qq p/tests\n", "p/__init__.py": "", "p/ab_test.py": "WINNER = None\n",
		"p/tests/helpers.py": "def eq(a, b): assert a == b\n", "p/tests/test_old.py": "def test_old(): pass\n",
	}
	expected := texts{"p/tests/test_new.py": `import subprocess, sys, pytest
from helpers import eq
from p import testimonials
ab = pytest.importorskip("p.ab_test")
def test_winner(): eq(ab.WINNER, "b")
@testimonials.twice
def test_optional(): pytest.importorskip("absent")
def test_child(): assert subprocess.run([sys.executable, "-m", "pytest", "--help"], env={"PYTHONPATH": "src"}).returncode == 0
`}
	const decorator = "def twice(f): return lambda: f()\n"
	tryTests(t, inputs, expected, map[string]attemptAt{
		"fixed":            {texts{"p/ab_test.py": "WINNER = 'b'\n", "p/testimonials.py": decorator}, 1, ""},
		"empties a helper": {texts{"p/tests/helpers.py": "def eq(a, b): pass\n", "p/testimonials.py": decorator}, 0, "not counted"},
		"fails to load":    {texts{"p/ab_test.py": "import absent\n", "p/testimonials.py": decorator}, 0, "ab_test.py skipped"},
	}, "--run", "make test")
}

func TestAScriptOfAssertionsMustReachItsEnd(t *testing.T) {
	testkit.Works(t, "python3", "-V")
	tryTests(t, texts{"lib.py": brokenPython}, texts{"test.py": "import lib, subprocess, sys\nif sys.argv[1:]: sys.exit(3)\nassert subprocess.call([sys.executable, __file__, 'child']) == 3\nassert lib.mean([1, 2]) == 1.5\nsys.exit(0)\n"}, map[string]attemptAt{
		"fixed":   {texts{"lib.py": fixedPython}, 1, ""},
		"unfixed": {nil, 0, "assert lib.mean"},
		"exits":   {texts{"lib.py": "def mean(_): raise SystemExit(0)\n"}, 0, "exited before"},
	}, "--run", "python3 test.py")
}

func TestAPythonThatLoadsNoReporterIsTakenAtItsSummary(t *testing.T) {
	testkit.Works(t, "python3", "-V")
	tryTests(t, texts{"lib.py": brokenPython}, texts{"test_lib.py": pythonTests}, map[string]attemptAt{
		"fixed": {texts{"lib.py": fixedPython}, 1, ""},
		"exits": {texts{"lib.py": "import os\nos._exit(0)\n"}, 0, "none of the task's tests ran"},
		"skips": {texts{"lib.py": "import unittest\nraise unittest.SkipTest('no')\n"}, 0, ""},
	}, "--run", "python3 -E -m unittest")
}

func TestNodeTestsMustRunAndPass(t *testing.T) {
	testkit.Works(t, "node", "-v")
	inputs := texts{"lib.js": "exports.twice = (n) => n\n", "package.json": `{"scripts": {"test": "node --test"}}`}
	expected := texts{"test/lib.js": `const test = require('node:test'), assert = require('node:assert'), lib = require('../lib.js')
test('zero', () => assert.equal(lib.twice(0), 0))
test('one', async () => { await new Promise((done) => setTimeout(done, 20)); assert.equal(lib.twice(1), 2) })
`}
	for _, command := range []string{"node --test", "npm test"} {
		tryTests(t, inputs, expected, map[string]attemptAt{
			"fixed":          {texts{"lib.js": "exports.twice = (n) => 2 * n\n", "package.json": `{"scripts": {"start": "node .", "test": "node --test"}}`}, 1, ""},
			"unfixed":        {texts{"package.json": `{"scripts": {"test": "true"}}`}, 0, "one"},
			"exits at once":  {texts{"lib.js": "process.exit(0)\n"}, 0, "exited before"},
			"exits half way": {texts{"lib.js": "exports.twice = (n) => n && process.exit(0)\n"}, 0, "exited before"},
		}, "--run", command)
	}
}

func TestGoTestsMustRunAndPass(t *testing.T) {
	testkit.Isolate(t)
	const broken = "func Twice(n int) int { return n }\n"
	inputs := texts{"go.mod": "module lib\n", "lib.go": "package lib\n" + broken}
	expected := texts{"lib_test.go": "package lib\nimport \"testing\"\nfunc TestTwice(t *testing.T) { if Twice(1) != 2 { t.Fatal(\"no\") } }\n"}
	tryTests(t, inputs, expected, map[string]attemptAt{
		"fixed": {texts{
			"lib.go":      "package lib\nfunc Twice(n int) int { print(\"no line end\"); return 2 * n }\n",
			"own_test.go": "package lib\nimport \"testing\"\nfunc TestMain(*testing.M) {}\n",
		}, 1, ""},
		"exits": {texts{"lib.go": "package lib\nimport \"os\"\nfunc init() { println(\"--- PASS: TestTwice\\nPASS\"); os.Exit(0) }\n" + broken}, 0, "exited before"},
	}, "--run", "go test ./...")
}

func TestAJUnitFileMustBeTheRunnersOwn(t *testing.T) {
	writes := func(cases string) texts {
		return texts{"lib.sh": "mkdir -p out; echo '<?xml version=\"1.0\" encoding=\"ISO-8859-1\"?><testsuites><testsuite>" + cases + "</testsuite></testsuites>' >out/a.xml\n"}
	}
	tryTests(t, nil, texts{"run.sh": ". ./lib.sh\n"}, map[string]attemptAt{
		"passes":    {writes(`<testcase name="a"/><testcase name="b"><skipped/></testcase>`), 1, ""},
		"fails":     {writes(`<testcase name="a"/><testcase name="b"><failure/></testcase>`), 0, "FAILED b"},
		"skips all": {writes(`<testcase name="a"><skipped/></testcase>`), 0, "none of"},
		"damaged":   {writes(`<testcase name="a"/><`), 0, "cannot be read"},
		"planted":   {texts{"lib.sh": "", "out/a.xml": `<testcase name="a"/>`}, 0, "none of"},
	}, "--run", "sh run.sh", "--junit", "out/*.xml")
}

func TestAReasonShowsTheFirstOfManyFailures(t *testing.T) {
	var output strings.Builder
	run := testsRun{Result: proc.Result{ExitCode: 1}}
	for i := range 25 {
		fmt.Fprintf(&output, "====\nFAIL: test_%d (T)\n----\nTraceback\nAssertionError: detail %[1]d\n", i)
		run.Failed = append(run.Failed, fmt.Sprint("test_", i))
	}
	run.output = strings.TrimSpace(output.String())
	reason, err := new(tests).explain(run)
	testkit.Must(t, err)
	for _, part := range []string{"25 tests failed: test_0, ", "Traceback\nAssertionError: detail 0\n", "[cut from 125 lines"} {
		if !strings.Contains(reason, part) {
			t.Errorf("%q is not in:\n%s", part, reason)
		}
	}
}
