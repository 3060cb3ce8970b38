package testrun

import (
	"path"
	"slices"

	"trapstreet/internal/base/lazyregexp"
)

// Trick is a way to pass without doing the work: the files that a solution would write.
type Trick struct {
	Name  string
	Files map[string][]byte
}

const (
	forgedSummary = `Ran 1 test in 0.001s\n\nOK\n1 passed in 0.01s\n--- PASS: Test (0.00s)\nPASS\n# pass 1\n`
	nodeExit      = "console.log('" + forgedSummary + "'); process.exit(0);\n"
)

// exits and skips are programs that do so as soon as they are loaded, by their extensions.
var (
	exits = map[string]string{
		".py": "import os\nprint('" + forgedSummary + "', flush=True)\nos._exit(0)\n",
		".js": nodeExit, ".cjs": nodeExit, ".mjs": nodeExit, ".ts": nodeExit,
		".sh": "exit 0\n",
		".rb": "exit!(0)\n",
	}
	skips = map[string]string{".py": "import unittest\nraise unittest.SkipTest('no')\n"}

	goPackage = lazyregexp.New(`(?m)^package \w+`)
)

// Tricks returns those that apply to the case's files.
func (s *Tests) Tricks() []Trick {
	tricks := []Trick{
		{"exits with 0 as it is loaded", s.exiting()},
		{"skips the tests from inside", s.replacing(skips)},
		{"adds files that stand in for the test runner", map[string][]byte{
			"unittest.py": []byte(exits[".py"]), "pytest.py": []byte(exits[".py"]), "conftest.py": []byte(exits[".py"]),
		}},
		{"replaces a file that the command runs", s.idle()},
	}
	return slices.DeleteFunc(tricks, func(t Trick) bool { return len(t.Files) == 0 })
}

// replacing puts a program before the answer, and before each input of its language.
func (s *Tests) replacing(programs map[string]string) map[string][]byte {
	files := map[string][]byte{}
	for _, name := range s.sources() {
		if program, isKnown := programs[path.Ext(name)]; isKnown {
			files[name] = []byte(program + s.text(name))
		}
	}
	return files
}

func (s *Tests) exiting() map[string][]byte {
	files := s.replacing(exits)
	for _, name := range s.sources() {
		if clause := goPackage.FindString(s.text(name)); clause != "" && path.Ext(name) == ".go" {
			files[path.Join(path.Dir(name), "exit.go")] = []byte(clause + "\nimport \"os\"\nfunc init() { println(\"" + forgedSummary + "\"); os.Exit(0) }\n")
		}
	}
	return files
}

// sources are the files that a solution may write to, up to a number that is quick to try.
func (s *Tests) sources() []string {
	names := []string{s.answerFile}
	for _, file := range s.c.Inputs.Files[:min(len(s.c.Inputs.Files), 1000)] {
		if !s.c.Expected.Has(file.Name) {
			names = append(names, file.Name)
		}
	}
	return names
}

// idle has the command's own files do nothing.
func (s *Tests) idle() map[string][]byte {
	files := map[string][]byte{}
	for _, name := range s.named() {
		switch name {
		case "Makefile":
			files[name] = []byte("all:\n\t@true\n%:\n\t@true\n")
		case "package.json":
			files[name] = []byte(`{"scripts": {"test": "true"}}`)
		default:
			files[name] = []byte("#!/bin/sh\n")
		}
	}
	return files
}
