package testrun

import (
	"embed"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"trapstreet/internal/base/lazyregexp"
	"trapstreet/internal/base/textfile"
	"trapstreet/internal/env"
	"trapstreet/internal/task"
)

// Each reporter adds lines to the log beside it: "started ID" and "ended ID" for a run, "passed NAME" and "failed NAME" for a test.
//
//go:embed reporters/*.*
var reporters embed.FS

const (
	logFile     = "log"
	mostLogSize = 64 << 20
	// dirVar names the reporters' folder.
	dirVar = "TRAP_REPORTERS"
)

// Places are where a run of the tests has its files.
type Places struct {
	// Reporters is their folder as the command sees it, and Work where that starts. Host and HostWork are the same ones here.
	Reporters, Work, Host, HostWork string
}

var imported = lazyregexp.New(`(?m)^\s*(?:import|from) +(\w+)`)

// Instrument puts the reporters in place, and returns the command and variables that load them.
// Solution names the files that came from it.
func (s *Tests) Instrument(at Places, solution []string, vars env.Vars) (command string, _ env.Vars, err error) {
	if len(s.runners) == 0 {
		return s.command, vars, nil
	}
	var tests []string
	files := map[string][]byte{}
	for _, r := range s.runners {
		tests = append(tests, s.testsOf(r)...)
		vars = r.load(vars, at.Reporters)
		for _, name := range r.reporters {
			files[name], _ = reporters.ReadFile("reporters/" + name)
		}
	}
	files["tests"] = lines(at.Work+"/", tests)
	files["solution"] = lines(at.Work+"/", solution)
	files["shadows"] = lines("", s.shadows(tests, solution))
	err = os.Mkdir(at.Host, 0o777)
	for name, content := range files {
		err = errors.Join(err, os.WriteFile(filepath.Join(at.Host, name), content, 0o666))
	}
	for _, name := range s.scripts {
		file := filepath.Join(at.HostWork, name)
		if text, _ := os.ReadFile(file); path.Ext(name) != ".py" && setsPath.Match(text) {
			err = errors.Join(err, os.WriteFile(file, []byte(keepingReporter(string(text), at)), 0))
		}
	}
	return keepingReporter(s.command, at), vars.With(dirVar, at.Reporters), err
}

var (
	setsPath  = lazyregexp.New(`\bPYTHONPATH(?:=| *:?= *)`)
	plainPath = lazyregexp.New(`^[\w/.-]+$`)
)

// keepingReporter has a command or script that sets Python's path leave the reporter on it.
func keepingReporter(text string, at Places) string {
	if !plainPath.MatchString(at.Reporters) {
		return text
	}
	return setsPath.ReplaceAllString(text, "${0}"+at.Reporters+":")
}

func lines(prefix string, names []string) (text []byte) {
	for _, name := range names {
		text = append(text, prefix+name+"\n"...)
	}
	return text
}

// shadows returns the modules that the tests import and that the solution has added unasked. Python's own of that name are to win.
func (s *Tests) shadows(tests, solution []string) (modules []string) {
	added := map[string]bool{}
	for _, name := range solution {
		if name != s.answerFile && !s.c.Inputs.Has(name) {
			module, _, _ := strings.Cut(path.Base(strings.TrimSuffix(name, "/__init__.py")), ".")
			added[module] = true
		}
	}
	if len(added) == 0 {
		return nil
	}
	question := s.text(task.QuestionFile)
	for _, test := range tests {
		for _, match := range imported.FindAllStringSubmatch(s.text(test), -1) {
			if module := match[1]; added[module] && !strings.Contains(question, module+".py") {
				modules = append(modules, module)
			}
		}
	}
	return modules
}

// Results are what the runners said.
type Results struct {
	Passed int
	Failed []string
	// CutShort is set when a run began and did not reach its end.
	CutShort bool
	// Due is set when there had to be results, as a runner was started.
	Due bool
}

// Results reads the log. Output is the end of what the command printed.
func (s *Tests) Results(at Places, output string) (r Results) {
	log, _ := textfile.ReadRegular(filepath.Join(at.Host, logFile), mostLogSize) // none, where nothing was started
	underWay := map[string]bool{}
	for line := range strings.Lines(log) {
		switch event, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " "); event {
		case "started":
			underWay[name] = true
		case "ended":
			delete(underWay, name)
		case "passed":
			r.Passed++
		case "failed":
			r.Failed = append(r.Failed, name)
		}
	}
	r.Failed = slices.Compact(r.Failed)
	r.CutShort = len(underWay) > 0
	r.Due = log != "" || len(s.started) > 0
	if log == "" && slices.ContainsFunc(s.started, func(r runner) bool { return r.summary.MatchString(output) }) {
		r.Passed = 1
	}
	return r
}
