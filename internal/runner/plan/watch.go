package plan

import (
	"os"
	"path/filepath"
	"strings"

	"trapstreet/internal/base/filehash"
	"trapstreet/internal/base/paths"
	"trapstreet/internal/workspace"
)

// WatchSolution watches the files that the solution may read again on any case.
func (p *Plan) WatchSolution() *filehash.Watch {
	if p.Solver == nil || p.Solver.HasReadItsFiles {
		return &filehash.Watch{}
	}
	watch := p.solution.watch(p.SolutionCode)
	if path := p.ownDotenv(); path != "" {
		then := settingsIn(path)
		watch.Add(paths.Short(path), path, "", func(path string) string {
			return strings.Join(ChangedSettings(then, settingsIn(path)), " ")
		})
	}
	return watch
}

// WatchTask watches the files of the judge and the grader.
func (p *Plan) WatchTask() *filehash.Watch { return p.task.watch(p.TaskCode) }

func (s *side) watch(code workspace.Fingerprint) *filehash.Watch {
	watch, folders := &filehash.Watch{}, map[string]bool{}
	for name, hash := range code.Files {
		path := filepath.Join(s.dir, name)
		watch.Add(paths.Short(path), path, hash, filehash.Content)
		if isInPromptFolder(path) {
			folders[filepath.Dir(path)] = true
		}
	}
	for dir := range folders { // for files that are added
		watch.Add(paths.Short(dir)+"/", dir, promptsIn(dir), promptsIn)
	}
	return watch
}

func promptsIn(dir string) string {
	entries, _ := os.ReadDir(dir) // one that is gone has none
	var names []string
	for _, entry := range entries {
		if promptName.MatchString(entry.Name()) {
			names = append(names, entry.Name())
		}
	}
	return strings.Join(names, "/")
}
