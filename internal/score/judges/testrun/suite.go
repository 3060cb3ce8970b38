// Package testrun finds out whether a task's tests ran and passed, which a command's exit code does not tell.
//
// It keeps the solution's files away from the test runner, and has the runner write its results to a log.
// That is proof against an early exit, a skip and a forged summary. It is not against code that is written
// to tamper with the runner from inside, as the two share a process.
package testrun

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"trapstreet/internal/base/lazyregexp"
	"trapstreet/internal/base/textfile"
	"trapstreet/internal/task"
)

// mostRead bounds what is read of a script, a test or a file of settings.
const mostRead = 1 << 20

// Tests are those of one case.
type Tests struct {
	command string
	c       task.Case
	// answerFile is the solution's, whatever its name.
	answerFile string
	// runners are those that the command starts, or that the task has tests for. Only started ones must report.
	runners, started []runner
	// scripts are the task's files through which the command starts a runner.
	scripts []string
	// held has the inputs that the solution cannot change, and each of their folders with a slash.
	held map[string]bool
}

var (
	word = lazyregexp.New(`[\w./-]+`)
	// scriptOf is where a program finds what to run.
	scriptOf    = map[string]string{"make": "Makefile", "npm": "package.json", "yarn": "package.json", "pnpm": "package.json", "tox": "tox.ini"}
	harnessName = lazyregexp.New(`test|spec|check`)
	importLine  = lazyregexp.New(`(?m)^\s*(?:import|from) .*`)
	testFolders = []string{"test", "tests"}
)

// New works out which runners a command has to do with.
func New(command string, c task.Case, answerFile string) *Tests {
	s := &Tests{command: command, c: c, answerFile: path.Clean(answerFile), held: map[string]bool{}}
	for _, r := range runners {
		if r.isTest(s.answerFile) { // the solution writes the tests, and the command may want them to fail
			continue
		}
		isStarted := s.starts(r)
		if isStarted {
			s.started = append(s.started, r)
		}
		if isStarted || len(s.testsOf(r)) > 0 {
			s.runners = append(s.runners, r)
		}
	}
	for _, file := range c.Inputs.Files {
		if !s.steers(file.Name, "") {
			continue
		}
		for dir := path.Dir(file.Name); dir != "."; dir = path.Dir(dir) {
			s.held[dir+"/"] = true
		}
		s.held[file.Name] = true
	}
	return s
}

// named returns the files, of the task's, that the command names or is known to read.
func (s *Tests) named() (names []string) {
	for _, name := range word.FindAllString(s.command, -1) {
		if script, isKnown := scriptOf[name]; isKnown {
			name = script
		}
		if name = path.Clean(name); fs.ValidPath(name) && s.text(name) != "" {
			names = append(names, name)
		}
	}
	return names
}

// starts also notes the scripts that the runner is started through.
func (s *Tests) starts(r runner) bool {
	isStarted := r.command.MatchString(s.command)
	for _, name := range s.named() {
		text := s.text(name)
		if r.command.MatchString(text) {
			isStarted = true
			s.scripts = append(s.scripts, name)
		}
	}
	return isStarted
}

// text is that of an expected file, or else of an input.
func (s *Tests) text(name string) string {
	text, err := s.c.Expected.Text(name, mostRead)
	if err != nil {
		text, _ = s.c.Inputs.Text(name, mostRead)
	}
	return text
}

// testsOf lists the task's files that a runner may start as tests: those with a test's name, and those that the command names as such.
func (s *Tests) testsOf(r runner) (names []string) {
	for _, file := range slices.Concat(s.c.Expected.Files, s.c.Inputs.Files) {
		if r.isTest(file.Name) || s.inTestFolder(file.Name) && r.isOfLanguage(file.Name) {
			names = append(names, file.Name)
		}
	}
	for _, name := range s.named() {
		if r.isOfLanguage(name) && harnessName.MatchString(name) && s.c.Expected.Has(name) {
			names = append(names, name)
		}
	}
	return names
}

// inTestFolder holds for such a folder at the top, and for one that has expected files. Another may be a package of the code under test.
func (s *Tests) inTestFolder(name string) bool {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if slices.Contains(testFolders, path.Base(dir)) && (path.Dir(dir) == "." || s.c.Expected.Has(dir)) {
			return true
		}
	}
	return false
}

// Counts reports whether a change of the solution's is taken. Its file is at source, which is "" for a deletion or a link.
func (s *Tests) Counts(name, source string) bool {
	name = strings.TrimSuffix(name, "/")
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if s.held[dir] {
			return false
		}
	}
	return !s.held[name+"/"] && !s.steers(name, source)
}

func (s *Tests) steers(name, source string) bool {
	if name == s.answerFile || len(s.runners) == 0 {
		return false
	}
	isSettings := false
	for _, r := range s.runners {
		if s.isTestOf(r, name) || s.isPartOf(r, name) {
			return true
		}
		for pattern, isKept := range r.settings {
			if !matchesAny([]string{pattern}, path.Base(name)) || name == "go.mod" && s.text(name) == "" { // which the tests cannot do without
				continue
			}
			own, _ := textfile.ReadRegular(source, mostRead)
			if !isKept([]byte(s.text(name)), []byte(own)) {
				return true
			}
			isSettings = pattern == path.Base(name)
		}
	}
	return s.inTestFolder(name) || !isSettings && slices.Contains(s.scripts, name)
}

// isTestOf tells a test from code under test that has a name like one. A new file is that if the task's tests name it.
func (s *Tests) isTestOf(r runner, name string) bool {
	switch base := path.Base(name); {
	case !r.isTest(name) && (!strings.HasPrefix(base, "test") || path.Ext(base) != ".py" || !r.isOfLanguage(name)): // as unittest finds them
		return false
	case r.content == nil:
		return true
	case s.c.Inputs.Has(name):
		return r.content.MatchString(s.text(name))
	default:
		module := strings.TrimSuffix(base, ".py")
		return !slices.ContainsFunc(s.testsOf(r), func(test string) bool {
			return slices.ContainsFunc(importLine.FindAllString(s.text(test), -1), func(line string) bool { return strings.Contains(line, module) })
		})
	}
}

// isPartOf reports whether a file belongs to the runner, or would stand in for it.
func (s *Tests) isPartOf(r runner, name string) bool {
	parts := strings.Split(name, "/")
	for i, part := range parts {
		isVendored := part == "vendor" && s.c.Inputs.Has(path.Join(path.Join(parts[:i]...), "go.mod"))
		if isVendored || matchesAny(r.folders, part) || matchesAny(r.whenNew, part) && !s.c.Inputs.Has(path.Join(parts[:i+1]...)) {
			return true
		}
	}
	return matchesAny(r.steering, path.Base(name))
}
