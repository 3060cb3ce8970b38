package workspace

import (
	"path/filepath"
	"strings"
)

// marksFolder lies outside the runs, so that tp clean never removes a person's work.
const marksFolder = ".labels"

// MarksPath is the file for a person's marks on a run's answers, or for their picks between two runs'.
func (w Workspace) MarksPath(runs ...RunDir) string {
	var names []string
	for _, run := range runs {
		run = run.Answering()
		names = append(names, strings.ReplaceAll(run.ID, ":", "")+"-"+run.mark()[:6])
	}
	return filepath.Join(w.Root, marksFolder, strings.Join(names, "-against-")+".csv")
}

// Answering is the run that gave this one's answers: itself, unless it only judged another's again.
func (r RunDir) Answering() RunDir {
	for seen := map[string]bool{}; !seen[r.ID]; {
		seen[r.ID] = true
		if header, err := r.Header(); err == nil && header.ScoresOnly && IsRunID(header.Run.Source) {
			r.ID = header.Run.Source
			r.Dir = filepath.Join(filepath.Dir(r.Dir), r.ID)
		}
	}
	return r
}
