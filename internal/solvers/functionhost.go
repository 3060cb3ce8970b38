package solvers

import (
	"cmp"
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"trapstreet/internal/base/paths"
	"trapstreet/internal/base/words"
	"trapstreet/internal/env"
	"trapstreet/internal/env/proc"
)

// function is one in a file of the user's.
type function struct{ file, name string }

func parseFunction(text string) function {
	if i := strings.LastIndexByte(text, ':'); i >= 0 {
		return function{text[:i], text[i+1:]}
	}
	return function{text, "answer"}
}

// host returns the program that serves the function, in the folder and with the variables of another.
func (f function) host(beside env.Program, converses bool) (*env.Program, error) {
	var args []string
	switch filepath.Ext(f.file) {
	case ".py":
		args = []string{pythonFor(paths.From(beside.Dir, f.file), beside), "-c", pythonHost}
	case ".js", ".mjs", ".cjs", ".ts", ".mts":
		args = []string{"node", "-e", nodeHost, "--"}
	default:
		return nil, fmt.Errorf("%s is neither Python nor JavaScript\nwrite FILE:FUNCTION, such as app.py:answer", f.file)
	}
	source, err := os.ReadFile(paths.From(beside.Dir, f.file))
	if err != nil {
		return nil, fmt.Errorf("%s: %w\nwrite FILE:FUNCTION, such as app.py:answer", f.file, paths.Cause(err))
	}
	if err := f.findIn(string(source)); err != nil {
		return nil, err
	}
	beside.Args = append(args, f.file, f.name, strconv.FormatBool(converses))
	beside.Path, err = proc.Find(args[0], beside.Dir, beside.Vars.Get("PATH"))
	return &beside, err
}

// findIn catches a misspelt name without running anything.
func (f function) findIn(source string) error {
	top, _, _ := strings.Cut(f.name, ".")
	isSpelt := regexp.MustCompile(`\b` + regexp.QuoteMeta(top) + `\b`).MatchString(source)
	if top != "" && (isSpelt || top == "default" || wholesale.MatchString(source)) {
		return nil
	}
	var defined []string
	for _, match := range definition.FindAllStringSubmatch(source, -1) {
		defined = append(defined, match[1])
	}
	remedy := cmp.Or(words.DidYouMean(top, defined), "\nname one of its own: "+cmp.Or(words.Some(defined), "it defines none"))
	return fmt.Errorf("%s has no function %q%s", f.file, f.name, remedy)
}

// pythonFor takes the virtual environment that is active, or else the nearest above the file.
func pythonFor(file string, beside env.Program) string {
	top, _ := filepath.Abs(beside.Dir)
	file, _ = filepath.Abs(file)
	for dir := filepath.Dir(file); beside.Vars.Get("VIRTUAL_ENV") == "" && paths.Within(top, dir) && dir != "/"; dir = filepath.Dir(dir) {
		if python := filepath.Join(dir, ".venv", "bin", "python"); paths.IsExecutable(python) {
			return python
		}
	}
	return "python3"
}
