package runner

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"trapstreet/internal/base/paths"
	"trapstreet/internal/config"
	"trapstreet/internal/env/proc"
)

// program is a command that has been found, and the place and environment it runs in.
type program struct {
	config.Command
	path, dir string
	env       Environ
}

func findProgram(command config.Command, dir string, env Environ) (*program, config.Problems) {
	path, err := proc.Find(command.Args[0], dir, env.Get("PATH"))
	if err != nil {
		return nil, config.Problems{command.Pos.Problem("%v", err)}
	}
	if script := scriptOf(command.Args); script != "" && !paths.Exists(paths.From(dir, script)) {
		return nil, config.Problems{
			command.Pos.Problem("script %q does not exist\npaths in cmd start from the folder of this file", script),
		}
	}
	return &program{command, path, dir, slices.Clip(env.In(dir).Without(command.ManifestVar))}, nil
}

var interpreter = regexp.MustCompile(`^(python[\d.]*|node|ruby|perl|Rscript|(ba|da|z)?sh)$`)

// scriptOf returns the file that an interpreter is plainly told to run, or "".
func scriptOf(args []string) string {
	viaUV := len(args) > 2 && args[0] == "uv" && args[1] == "run"
	if viaUV {
		args = args[2:]
	}
	switch {
	case len(args) > 1 && interpreter.MatchString(filepath.Base(args[0])) && isCode(args[1]) && !strings.HasPrefix(args[1], "-"):
		return args[1]
	case viaUV && filepath.Ext(args[0]) == ".py" && !strings.Contains(args[0], "://"):
		return args[0]
	default:
		return ""
	}
}

// namedFiles returns the files that a command's words name.
func namedFiles(command config.Command, dir string) []string {
	var files []string
	for i, word := range command.Args {
		if i == 0 && !strings.Contains(word, "/") {
			continue
		}
		if _, value, isOption := strings.Cut(word, "="); isOption && strings.HasPrefix(word, "-") {
			word = value
		}
		if info, err := os.Stat(paths.From(dir, word)); err == nil && info.Mode().IsRegular() {
			files = append(files, paths.From(dir, word))
		}
	}
	return files
}

// namedScripts returns the named files that are programs.
func namedScripts(command config.Command, dir string) []string {
	return slices.DeleteFunc(namedFiles(command, dir), func(path string) bool {
		return !isCode(path) && !paths.IsExecutable(path)
	})
}
