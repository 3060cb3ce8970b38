package viewer

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"trapstreet/internal/base/filehash"
	"trapstreet/internal/base/parallel"
	"trapstreet/internal/report"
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
	nameTasks(list)
	return list
}

// nameTasks gives the runs of one task one name, and that to no other task. An alias may be both math/task's and text/task's.
func nameTasks(runs []listed) {
	aliasOf, placesOf := map[string]string{}, map[string][]string{}
	for _, run := range runs {
		if _, isKnown := aliasOf[run.TaskPlace]; !isKnown && run.TaskPlace != "" {
			aliasOf[run.TaskPlace] = run.Task
			placesOf[run.Task] = append(placesOf[run.Task], run.TaskPlace)
		}
	}
	for i, run := range runs {
		if alias := aliasOf[run.TaskPlace]; len(placesOf[alias]) > 1 {
			runs[i].Task = distinctEnd(run.TaskPlace, placesOf[alias])
		} else if alias != "" {
			runs[i].Task = alias
		}
	}
}

// distinctEnd is the fewest last parts of a path that no other ends in.
func distinctEnd(path string, all []string) string {
	parts := strings.Split(path, "/")
	for from := len(parts) - 1; from > 0; from-- {
		end := strings.Join(parts[from:], "/")
		if !slices.ContainsFunc(all, func(other string) bool { return other != path && strings.HasSuffix(other, "/"+end) }) {
			return end
		}
	}
	return path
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
	return v.viewBy(v.report, runs, address)
}

// viewOfCase may have no other case in its report.
func (v *viewer) viewOfCase(runs []listed, address, id string) (listed, pages.RunView, error) {
	return v.viewBy(func(run listed) (*report.Report, error) {
		if run.isFinished() {
			return run.dir.ReportOfCase(id)
		}
		return v.report(run)
	}, runs, address)
}

func (v *viewer) viewBy(read func(listed) (*report.Report, error), runs []listed, address string) (listed, pages.RunView, error) {
	run, err := v.find(runs, address)
	if err != nil {
		return run, pages.RunView{}, err
	}
	view := pages.RunView{ID: address, Solution: run.Solution, Task: run.Task, State: run.State, Stop: run.dir.WhyStopped(v.head)}
	if view.Report, err = read(run); err != nil {
		return run, view, err
	}
	if name := view.Report.Run.Task; name != "" && run.Task == run.dir.Alias {
		view.Task = name
	}
	questions, _ := run.dir.Texts()
	hashes := sync.OnceValue(view.Report.CaseHashes)
	view.Question = questions.Of
	view.IsEdited = func(id string) bool { return !questions.Unchanged(id, hashes()[id].Inputs) }
	view.Others = choices(runs, func(other listed) bool { return other.Task == run.Task && other.Dir != run.Dir })
	return run, view, nil
}

// choices are finished runs, for a list to pick from.
func choices(runs []listed, isWanted func(listed) bool) []pages.Link {
	var offered []pages.LocalRun
	for _, run := range runs {
		if run.isFinished() && isWanted(run) && len(offered) < pages.MostOthers {
			offered = append(offered, run.LocalRun)
		}
	}
	return pages.Choices(offered)
}

// mostRemembered reports are kept, so that going from page to page reads none again.
const mostRemembered = 8

type remembered struct {
	*report.Report
	version string
}

// report is that of a finished run, or of the cases so far.
func (v *viewer) report(run listed) (*report.Report, error) {
	path, read := run.dir.ReportPath(), run.dir.Report
	if !run.isFinished() {
		path = run.dir.StatePath("journal.jsonl")
		read = func() (*report.Report, error) { return run.dir.SoFar(v.head) }
	}
	info, err := os.Stat(path)
	if err != nil {
		return read()
	}
	version := fmt.Sprint(info.Size(), info.ModTime())
	if known, _ := v.reports.Get(path); known.version == version {
		return known.Report, nil
	}
	fresh, err := read()
	if err == nil {
		v.reports.Add(path, remembered{fresh, version})
	}
	return fresh, err
}
