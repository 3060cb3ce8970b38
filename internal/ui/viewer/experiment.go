package viewer

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"

	"github.com/a-h/templ"

	"trapstreet/internal/ui"
	"trapstreet/internal/ui/pages"
	"trapstreet/internal/workspace"
)

// mostShownTogether bounds the reports that one page reads.
const mostShownTogether = 200

// startedWith returns the runs of a task that have something in common with one, oldest first. One that was retried is there in its newest form.
func startedWith(runs []listed, one listed, common func(listed) string) (together []listed) {
	for _, run := range slices.Backward(runs) {
		if run.Task != one.Task || common(run) != common(one) {
			continue
		}
		i := slices.IndexFunc(together, func(other listed) bool {
			return other.Key == run.Key && other.Variant.String() == run.Variant.String() && other.Repeat == run.Repeat
		})
		if i < 0 {
			together = append(together, run)
		} else {
			together[i] = run
		}
	}
	return together
}

func experimentOf(run listed) string { return run.Experiment }
func groupOf(run listed) string      { return run.Group }

// chosen returns the runs that an address names one by one, or else an experiment: that of a run, or a task's newest.
func (v *viewer) chosen(runs []listed, r *http.Request) (chosen []listed, err error) {
	query := r.URL.Query()
	if len(query["run"]) > mostShownTogether {
		return nil, fmt.Errorf("a page can show %d runs", mostShownTogether)
	}
	for _, address := range query["run"] {
		run, err := v.find(runs, address)
		if err != nil {
			return nil, err
		}
		if len(chosen) > 0 && run.Task != chosen[0].Task {
			return nil, fmt.Errorf("run %s is of %s, and run %s of %s", run.ID, run.Task, chosen[0].ID, chosen[0].Task)
		}
		chosen = append(chosen, run)
	}
	if added, err := v.find(runs, query.Get("add")); err == nil && (len(chosen) == 0 || added.Task == chosen[0].Task) {
		chosen = append(chosen, startedWith(runs, added, groupOf)...)
	}
	i := slices.IndexFunc(runs, func(run listed) bool {
		return run.Address == cmp.Or(query.Get("with"), run.Address) && run.Task == cmp.Or(query.Get("task"), run.Task)
	})
	if chosen == nil && i >= 0 {
		chosen = startedWith(runs, runs[i], experimentOf)
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(chosen, func(run listed) bool {
		defer func() { seen[run.Dir] = true }()
		return seen[run.Dir] || !v.isSound(run.dir)
	}), nil
}

// grid ranks the chosen runs as tp compare does, and sets their answers side by side.
func (v *viewer) grid(f pages.Frame, r *http.Request) (templ.Component, error) {
	runs := v.runs()
	chosen, err := v.chosen(runs, r)
	if err != nil || len(chosen) == 0 {
		return pages.Grid(f, pages.GridView{Task: r.FormValue("task"), Back: "/"}), err
	}
	var groups []string
	var solutions [][]ui.StoredRun
	var shown []pages.LocalRun
	for _, run := range chosen {
		shown = append(shown, run.LocalRun)
		f.Live = f.Live || !run.isFinished()
		result, err := v.report(run)
		if err != nil {
			continue // the list of runs says how it stands
		}
		if !slices.Contains(groups, run.Group) {
			groups = append(groups, run.Group)
			solutions = append(solutions, nil)
		}
		i := slices.Index(groups, run.Group)
		solutions[i] = append(solutions[i], ui.StoredRun{FinishedRun: workspace.FinishedRun{RunDir: run.dir, Report: result}, Address: run.Address})
	}
	grid := pages.GridView{Back: "/"}
	if len(solutions) > 0 {
		grid = pages.LocalGrid(solutions, v.tail)
	}
	grid.Task, grid.Runs = chosen[0].Task, shown
	grid.Others = choices(runs, func(run listed) bool {
		return run.Task == grid.Task && !slices.ContainsFunc(chosen, func(other listed) bool { return other.Dir == run.Dir })
	})
	return pages.Grid(f, grid), nil
}

// comparison takes each run with its other repeats, unless the two are repeats of each other.
func (v *viewer) comparison(f pages.Frame, runs []listed, addresses ...string) (templ.Component, error) {
	var named [2]listed
	var views [2]pages.RunView
	var sides [2][]workspace.FinishedRun
	for i, address := range addresses {
		var err error
		if named[i], views[i], err = v.view(runs, address); err != nil {
			return nil, err
		}
	}
	for i, one := range named {
		group := startedWith(runs, one, groupOf)
		if named[0].Group == named[1].Group || !slices.ContainsFunc(group, func(run listed) bool { return run.Dir == one.Dir }) {
			group = []listed{one}
		}
		for _, run := range group {
			_, view, err := v.view(runs, run.Address)
			if err != nil {
				return nil, err
			}
			views[i].Repeats = append(views[i].Repeats, view)
			sides[i] = append(sides[i], workspace.FinishedRun{RunDir: run.dir, Report: view.Report})
			f.Live = f.Live || !run.isFinished()
		}
	}
	c, err := workspace.Compare(sides[0], sides[1])
	return pages.Comparison(f, views[0], views[1], c, err), nil
}
