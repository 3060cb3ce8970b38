package runner

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"trapstreet/internal/workspace"
)

// Answer is what a solution left for a case, when it did not run here.
type Answer struct {
	workspace.Meta
	Stdout string
	// Files are the outputs, by their paths.
	Files      map[string][]byte
	Executable []string
}

// Place puts the answer where a judge finds it.
func (a Answer) Place(run workspace.RunDir, caseID string) error {
	step := run.Solution(caseID)
	err := cmp.Or(removeTree(string(step)), os.MkdirAll(step.Outputs(), 0o777), step.WriteMeta(a.Meta),
		os.WriteFile(step.Stdout(), []byte(a.Stdout), 0o666), os.WriteFile(step.Stderr(), nil, 0o666))
	for name, content := range a.Files {
		if !filepath.IsLocal(name) {
			return fmt.Errorf("the output %q lies outside the outputs", name)
		}
		path, mode := filepath.Join(step.Outputs(), name), os.FileMode(0o666)
		if slices.Contains(a.Executable, name) {
			mode = 0o777
		}
		err = cmp.Or(err, os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, content, mode))
	}
	return err
}
