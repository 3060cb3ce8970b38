package workspace

import (
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"trapstreet/internal/config"
	"trapstreet/internal/task"
)

// lastInline has the inline cases of the task that was last asked for, as a page asks for many of one task.
var lastInline struct {
	sync.Mutex
	file  fs.FileInfo
	cases map[string]task.Case
}

// inlineCase returns one as the task in a folder has it now.
func inlineCase(dir, caseID string) (_ task.Case, isInline bool) {
	if !filepath.IsAbs(dir) {
		return task.Case{}, false
	}
	file, err := os.Stat(filepath.Join(dir, config.TaskFile))
	if err != nil {
		return task.Case{}, false
	}
	last := &lastInline
	last.Lock()
	defer last.Unlock()
	if !os.SameFile(file, last.file) || !file.ModTime().Equal(last.file.ModTime()) {
		last.file = file
		last.cases = loadInline(dir)
	}
	c, isInline := last.cases[caseID]
	return c, isInline
}

func loadInline(dir string) map[string]task.Case {
	t, err := task.Load(dir)
	if err != nil {
		return nil
	}
	cases := map[string]task.Case{}
	for _, c := range t.List(t.Cases) {
		if c.Inline != nil {
			c.Checks = nil
			cases[c.ID] = c
		}
	}
	return cases
}
