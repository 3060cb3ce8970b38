package viewer

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"path/filepath"
	"slices"
	"strings"

	"github.com/a-h/templ"

	"trapstreet/internal/base/paths"
	"trapstreet/internal/config"
	"trapstreet/internal/report/atif"
	"trapstreet/internal/solvers/changes"
	"trapstreet/internal/ui/pages"
	"trapstreet/internal/workspace"
)

// How much of a case its page shows; each file is a link away.
const (
	excerptBytes = 32 << 10
	mostShown    = 50
	mostListed   = 1000
)

// isOnlyCounted recognises the folders whose files are not listed.
func isOnlyCounted(name string) bool {
	return paths.IsToolFolder(name) || slices.Contains([]string{".git", ".hg", ".svn", "__pycache__"}, name)
}

func (v *viewer) oneCase(f pages.Frame, r *http.Request) (templ.Component, error) {
	runs := v.runs()
	run, shown, err := v.caseView(runs, r.PathValue("id"), r.FormValue("id"))
	if err != nil {
		return nil, err
	}
	if other := r.FormValue("compare"); other != "" {
		_, base, err := v.caseView(runs, other, shown.Result.ID)
		return pages.CaseComparison(f, base, shown), err
	}
	shown.Judge = v.trajectory(run.Judge(shown.Result.ID), &shown.Trouble)
	shown.Files, shown.Unlisted = v.files(run, shown.Result.ID, shown.Changes.Shown())
	return pages.Case(f, shown), nil
}

func (v *viewer) caseView(runs []listed, address, id string) (workspace.RunDir, pages.CaseView, error) {
	found, view, err := v.viewOfCase(runs, address, id)
	run := found.dir
	if err != nil {
		return run, pages.CaseView{}, err
	}
	result, has := view.Report.Find(id)
	if !has || !config.ValidID(id) {
		return run, pages.CaseView{}, fmt.Errorf("run %s has no case %.100q", run.ID, id)
	}
	_, expected := run.Texts()
	shown := pages.CaseView{Run: view, Result: result, Question: view.Question(id, excerptBytes)}
	shown.Answer, _ = run.AnswerText(id, excerptBytes, v.head)
	shown.Changed = shown.Question != "" && view.IsEdited(id)
	if shown.Changed {
		shown.Question = ""
	}
	if expected.Unchanged(id, view.Report.CaseHashes()[id].Expected) {
		shown.Expected = expected.Of(id, excerptBytes)
	}
	shown.Solution = v.trajectory(run.Solution(id), &shown.Trouble)
	shown.Changes = v.changes(run.Solution(id), &shown.Trouble)
	shown.Question = cmp.Or(shown.Question, shown.Solution.Question())
	return run, shown, nil
}

func (v *viewer) trajectory(step workspace.Step, trouble *string) *atif.Trajectory {
	text := v.head(step.Trajectory(), workspace.MaxTrajectoryBytes)
	if text.Size == 0 {
		return nil
	}
	t, err := atif.Parse([]byte(text.Text))
	if err != nil {
		*trouble = "a trajectory.json of this case is damaged: " + err.Error()
	}
	return t
}

func (v *viewer) changes(step workspace.Step, trouble *string) changes.Record {
	text := v.head(filepath.Join(step.Outputs(), changes.File), changes.MaxRecordBytes)
	if text.Size == 0 {
		return changes.Record{}
	}
	record, err := changes.Parse([]byte(text.Text))
	if err != nil {
		*trouble = err.Error()
	}
	return record
}

// files returns the first of a case's files with their content, lists those after them, and counts the rest.
// Outputs that the page shows as a diff are only listed.
func (v *viewer) files(run workspace.RunDir, id string, diffed map[string]bool) (files []pages.File, unlisted []pages.Unlisted) {
	solution := run.Solution(id)
	judge := run.Judge(id)
	add := func(path string, limit int64, evenIfEmpty bool) {
		if content := v.head(path, limit); content.Size > 0 || evenIfEmpty {
			files = append(files, pages.File{Path: strings.TrimPrefix(path, run.Dir+"/"), Excerpt: content})
		}
	}
	add(solution.Stdout(), excerptBytes, false)
	add(solution.Stderr(), excerptBytes, false)
	counts := map[string]int{}
	if !v.leadsOutside(solution.Outputs()) {
		_ = filepath.WalkDir(solution.Outputs(), func(path string, entry fs.DirEntry, err error) error {
			parts := strings.Split(strings.TrimPrefix(path, string(solution)+"/"), "/")
			switch tool := slices.IndexFunc(parts[:len(parts)-1], isOnlyCounted); {
			case err != nil || entry.IsDir():
			case tool >= 0:
				counts[strings.Join(parts[:tool+1], "/")]++
			case len(files) < mostShown && !diffed[strings.Join(parts[1:], "/")]:
				add(path, excerptBytes, true)
			case len(files) < mostListed:
				add(path, 0, true)
			default:
				counts[parts[0]]++
			}
			return nil
		})
	}
	add(judge.Stdout(), excerptBytes, false)
	add(judge.Stderr(), excerptBytes, false)
	add(solution.Calls(), 0, false)
	add(judge.Calls(), 0, false)
	for _, folder := range slices.Sorted(maps.Keys(counts)) {
		unlisted = append(unlisted, pages.Unlisted{Folder: "solution/" + folder, Count: counts[folder]})
	}
	return files, unlisted
}
