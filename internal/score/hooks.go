package score

import (
	"embed"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"trapstreet/internal/base/scratch"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/env"
)

//go:embed hooks/sitecustomize.py hooks/preload.cjs
var hooks embed.FS

// withHooks has Python and Node fill a variable, as they start, with a value that is too large
// to be passed. The files cannot go in the run's folder, whose name has colons, which PYTHONPATH cannot hold.
func withHooks(vars env.Vars, path string, name string) (_ env.Vars, remove func(), err error) {
	dir, remove, err := scratch.New()
	if err != nil {
		return nil, nil, err
	}
	files, _ := fs.Sub(hooks, "hooks")
	if err := os.CopyFS(dir, files); err != nil {
		remove()
		return nil, nil, err
	}
	fileByVariable := map[string]string{name: path}
	preload := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(filepath.Join(dir, "preload.cjs"))
	return vars.With(env.LargeVarsVar, string(jsonval.Of(fileByVariable))).
		Prepend("PYTHONPATH", dir, ":").
		Prepend("NODE_OPTIONS", `--require "`+preload+`"`, " "), remove, nil
}
