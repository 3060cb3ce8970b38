package env

import (
	"path/filepath"
	"slices"
	"strings"

	"trapstreet/internal/base/lazyregexp"
	"trapstreet/internal/base/paths"
	"trapstreet/internal/config"
	"trapstreet/internal/env/proc"
)

// Program is a command that has been found, with the folder and variables that it runs with.
type Program struct {
	config.Command
	Path, Dir string
	// Vars has no room to spare, so appending to it makes a copy.
	Vars Vars
}

// Find refuses a command that could not work on any case.
func Find(command config.Command, dir string, vars Vars) (*Program, config.Problems) {
	path, err := proc.Find(command.Args[0], dir, vars.Get("PATH"))
	if err != nil {
		return nil, config.Problems{command.Pos.Problem("%v", err)}
	}
	if script := scriptOf(command.Args); script != "" && !paths.Exists(paths.From(dir, script)) {
		return nil, config.Problems{
			command.Pos.Problem("script %q does not exist\npaths in cmd start from the folder of this file", script),
		}
	}
	return &Program{command, path, dir, slices.Clip(vars.In(dir).Without(command.ManifestVar))}, nil
}

var interpreter = lazyregexp.New(`^(python[\d.]*|node|ruby|perl|Rscript|(ba|da|z)?sh)$`)

// scriptOf returns the file that an interpreter is plainly told to run, or "".
func scriptOf(args []string) string {
	viaUV := len(args) > 2 && args[0] == "uv" && args[1] == "run"
	if viaUV {
		args = args[2:]
	}
	switch {
	case len(args) > 1 && interpreter.MatchString(filepath.Base(args[0])) && config.IsCode(args[1]) && !strings.HasPrefix(args[1], "-"):
		return args[1]
	case viaUV && filepath.Ext(args[0]) == ".py" && !strings.Contains(args[0], "://"):
		return args[0]
	default:
		return ""
	}
}
