package workspace

import (
	"cmp"
	"fmt"
	"slices"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/words"
	"trapstreet/internal/report"
	"trapstreet/internal/report/compare"
)

// AllTasks stands for every task of a solution in place of an alias, unless a task has that alias.
const AllTasks = "all"

// Suite is nil for a run whose command ran one task.
func (r RunDir) Suite() *report.Suite { return r.glance().suite }

// SuiteAmong returns the Group of each solution on each task of a suite, in the command's order. It is given runs newest
// first, and takes a run that was retried or judged again in its newest form.
func SuiteAmong(runs []RunDir, id string) (groups [][]RunDir) {
	type place struct {
		task, solution int
		variant        string
	}
	var order []place
	byRepeat := map[place]map[int]RunDir{}
	for _, run := range slices.Backward(runs) {
		about := run.glance()
		if about.suite == nil || about.suite.ID != id {
			continue
		}
		at := place{about.suite.Task, about.suite.Solution, string(jsonval.Of(about.variant))}
		if byRepeat[at] == nil {
			order = append(order, at)
			byRepeat[at] = map[int]RunDir{}
		}
		byRepeat[at][about.repeat] = run
	}
	slices.SortStableFunc(order, func(a, b place) int { return cmp.Or(a.task-b.task, a.solution-b.solution) })
	for _, at := range order {
		groups = append(groups, inOrder(byRepeat[at]))
	}
	return groups
}

// SuiteOf is SuiteAmong the workspace's runs. It refuses a suite that has lost a task, as a gate would pass without it.
func (w Workspace) SuiteOf(suite *report.Suite) ([][]RunDir, error) {
	groups := SuiteAmong(w.Runs("", ""), suite.ID)
	tasks := map[int]bool{}
	for _, group := range groups {
		tasks[group[0].Suite().Task] = true
	}
	if len(tasks) < suite.Tasks {
		return nil, fmt.Errorf("the suite had %d tasks, and the workspace has runs of only %d\nname one task, or run them all again", suite.Tasks, len(tasks))
	}
	return groups, nil
}

// UnfinishedSuites has the ids of those with a run that has not finished.
func (w Workspace) UnfinishedSuites() map[string]bool {
	ids := map[string]bool{}
	for _, run := range slices.DeleteFunc(w.RunDirs("", ""), RunDir.Finished) {
		if suite := run.Suite(); suite != nil {
			ids[suite.ID] = true
		}
	}
	return ids
}

// LatestSuite reads the suite that a reference's newest run is part of, and returns nil if there is none. A solution stands
// for its own runs in it, and a run's id for its variant's. A bare solution's task stands for that task, and so for no suite.
func (w Workspace) LatestSuite(reference string) (Sides, error) {
	suites, err := w.latestSuites(reference, 1)
	if len(suites) == 0 {
		return nil, err
	}
	return suites[0], err
}

// LatestSuites is LatestSuite, after the suite before it where that has only one solution.
func (w Workspace) LatestSuites(reference string) (Sides, error) {
	suites, err := w.latestSuites(reference, 2)
	switch {
	case len(suites) == 0:
		return nil, err
	case len(suites) == 1 || len(suites[0].Columns()) > 1:
		return suites[0], nil
	default:
		return slices.Concat(suites[1], suites[0]), err
	}
}

func (w Workspace) latestSuites(reference string, most int) (suites []Sides, err error) {
	runs, belongs := w.runsMeantBy(reference)
	var seen []string
	for i, run := range runs {
		suite := run.Suite()
		if suite == nil && i == 0 || len(suites) == most {
			break
		}
		if suite == nil || slices.Contains(seen, suite.ID) {
			continue
		}
		seen = append(seen, suite.ID)
		groups, err := w.SuiteOf(suite)
		if err != nil {
			return suites, err
		}
		sides, err := ReadSides(slices.DeleteFunc(groups, func(group []RunDir) bool { return !belongs(group[0]) })...)
		if err != nil {
			return suites, err
		}
		suites = append(suites, sides)
	}
	return suites, nil
}

// runsMeantBy lists them newest first, and tells which runs of their suites go with them.
func (w Workspace) runsMeantBy(reference string) (_ []RunDir, belongs func(RunDir) bool) {
	if IsRunID(reference) {
		named, _ := Series{Workspace: w}.Finished(reference)
		if named.Dir == "" {
			return nil, nil
		}
		about := named.glance()
		return []RunDir{named}, func(run RunDir) bool {
			other := run.glance()
			return compare.SameColumn(report.RunInfo{Suite: about.suite, Variant: about.variant}, report.RunInfo{Suite: other.suite, Variant: other.variant})
		}
	}
	series, err := w.seriesOf(reference, "")
	series.Alias = ""
	runs := series.Runs()
	if err != nil || len(runs) == 0 { // which is reported where one task's runs are looked for
		return nil, nil
	}
	if header, _ := runs[0].Header(); header.Bare != nil && series.Key != "" || series.Root != w.Root {
		return nil, nil
	}
	return runs, func(run RunDir) bool { return series.Key == "" || run.Key == series.Key }
}

// Groups are the reports of each side.
func (sides Sides) Groups() []report.Group {
	groups := make([]report.Group, len(sides))
	for i, side := range sides {
		groups[i] = Reports(side)
	}
	return groups
}

// Columns splits a suite's sides by solution.
func (sides Sides) Columns() (columns []Sides) {
	for _, side := range sides {
		i := slices.IndexFunc(columns, func(column Sides) bool { return compare.SameColumn(column[0][0].Report.Run, side[0].Report.Run) })
		if i < 0 {
			i = len(columns)
			columns = append(columns, nil)
		}
		columns[i] = append(columns[i], side)
	}
	return columns
}

// OfTasks keeps the sides of the tasks with these names or aliases, or all if none is given.
func (sides Sides) OfTasks(names []string) (kept Sides, err error) {
	var known []string
	for _, side := range sides {
		own := []string{side[0].Report.TaskName(), side[0].Alias}
		known = append(known, own...)
		if len(names) == 0 || slices.Contains(names, own[0]) || slices.Contains(names, own[1]) {
			kept = append(kept, side)
		}
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("these runs have no task %q%s", name, words.DidYouMean(name, known))
		}
	}
	return kept, nil
}
