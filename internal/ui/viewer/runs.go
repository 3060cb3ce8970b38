package viewer

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"trapstreet/internal/base/filehash"
	"trapstreet/internal/base/parallel"
	"trapstreet/internal/ui/pages"
	"trapstreet/internal/workspace"
)

// listed is a run with its status, and the name that it has below /runs/.
type listed struct {
	dir workspace.RunDir
	pages.LocalRun
}

func (run listed) isFinished() bool {
	return run.State != workspace.Running && run.State != workspace.Interrupted
}

// runs lists the runs whose own files lie in the workspace, newest first. It reads a finished run only once.
func (v *viewer) runs() []listed {
	v.mu.Lock()
	defer v.mu.Unlock()
	inside := map[string]bool{}
	dirs := slices.DeleteFunc(v.workspace.RunDirs("", ""), func(run workspace.RunDir) bool {
		series := filepath.Dir(run.Dir)
		if _, known := inside[series]; !known {
			inside[series] = !v.leadsOutside(series)
		}
		return !inside[series]
	})
	list := make([]listed, len(dirs))
	parallel.OnAllCores(len(dirs), func(i int) {
		if known, isKnown := v.finished[dirs[i].Dir]; isKnown {
			list[i] = known
		} else if v.isSound(dirs[i]) {
			list[i] = listed{dirs[i], pages.LocalRun{Status: dirs[i].Status()}}
		}
	})
	list = slices.DeleteFunc(list, func(run listed) bool { return run.Dir == "" })
	slices.SortFunc(list, func(a, b listed) int { return workspace.NewestFirst(a.Status, b.Status) })
	taken := make(map[string]bool, len(list))
	clear(v.finished)
	for i, run := range slices.Backward(list) {
		list[i].Address = run.ID
		if taken[run.ID] { // by a run of another task that started in the same second
			list[i].Address += "~" + filehash.Bytes([]byte(run.Dir))[:6]
		}
		taken[run.ID] = true
		if run.isFinished() {
			v.finished[run.Dir] = run
		}
	}
	return list
}

// isSound reports whether none of a run's own files is a link that leads outside.
func (v *viewer) isSound(run workspace.RunDir) bool {
	isLink := func(path string) bool {
		info, err := os.Lstat(path)
		return err == nil && info.Mode().Type() == fs.ModeSymlink
	}
	own := []string{run.ReportPath(), run.StatePath(""), run.StatePath("run.json"), run.StatePath("plan.json"), run.StatePath("journal.jsonl")}
	return !slices.ContainsFunc(own, func(path string) bool { return isLink(path) && v.leadsOutside(path) })
}

func (v *viewer) leadsOutside(path string) bool {
	resolved, err := filepath.EvalSymlinks(path)
	return err == nil && !strings.HasPrefix(resolved, v.workspace.Root+"/")
}

func (v *viewer) find(runs []listed, address string) (listed, error) {
	if i := slices.IndexFunc(runs, func(run listed) bool { return run.Address == address }); i >= 0 && v.isSound(runs[i].dir) {
		return runs[i], nil
	}
	return listed{}, fmt.Errorf("this workspace has no run %.100s", address)
}

func (v *viewer) view(runs []listed, address string) (listed, pages.RunView, error) {
	run, err := v.find(runs, address)
	if err != nil {
		return run, pages.RunView{}, err
	}
	questions, _ := run.dir.Texts()
	view := pages.RunView{ID: address, Solution: run.Solution, State: run.State, Question: questions.Of}
	if run.isFinished() {
		view.Report, err = run.dir.Report()
	} else {
		view.Report, err = run.dir.SoFar(v.head)
	}
	if err == nil {
		view.Task = cmp.Or(view.Report.Run.Task, run.Task)
	}
	for _, other := range runs {
		if other.Task == run.Task && other.Dir != run.Dir && other.isFinished() && len(view.Others) < pages.MostOthers {
			view.Others = append(view.Others, pages.Link{Text: other.Describe(), URL: other.Address})
		}
	}
	return run, view, err
}
