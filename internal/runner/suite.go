package runner

import (
	"errors"
	"slices"

	"trapstreet/internal/gitsrc"
	"trapstreet/internal/report"
	"trapstreet/internal/runner/plan"
	"trapstreet/internal/workspace"
)

// Tasks counts those that the runs are of.
func (b *Batch) Tasks() int {
	tasks := map[int]bool{}
	for _, r := range b.Runs {
		if suite := r.Header.Run.Suite; suite != nil {
			tasks[suite.Task] = true
		}
	}
	return max(len(tasks), 1)
}

// id is that of the experiment, and of any suite.
func (b *Batch) id() string { return b.began.Format("2006-01-02T15:04:05.000000") }

// checkSuite refuses what is for one task alone.
func (req Request) checkSuite() error {
	switch {
	case req.Settings.StopsWhenDecided():
		return errors.New("--until-decided is for one task\nrun them one at a time, or take a --sample of each")
	case req.Shard.Count > 0:
		return errors.New("--shard is for one task\ngive each machine a task of its own, or shard them one at a time")
	}
	return nil
}

// newSuite gives each solution on each task its place, which is nil where there is one task. The tasks must be open.
func (b *Batch) newSuite(byTask [][]plan.Sources) [][]*report.Suite {
	names := distinctNames(byTask)
	places := make([][]*report.Suite, len(byTask))
	for task, solutions := range byTask {
		places[task] = make([]*report.Suite, len(solutions))
		for solution := 0; solution < len(solutions) && len(byTask) > 1; solution++ {
			places[task][solution] = &report.Suite{ID: b.id(), Tasks: len(byTask), Task: task + 1, Solution: solution + 1, TaskName: names[task]}
		}
	}
	return places
}

// distinctNames goes by the tasks' own names, and for those that share one, by their aliases or else their paths.
func distinctNames(byTask [][]plan.Sources) []string {
	names := make([]string, len(byTask))
	for _, name := range []func(plan.Sources) string{
		taskTitle,
		func(s plan.Sources) string { return s.Series.Alias },
		func(s plan.Sources) string { return gitsrc.Redact(s.Argument) },
	} {
		before := slices.Clone(names)
		for i, solutions := range byTask {
			if before[i] == "" || slices.Contains(before[:i], before[i]) || slices.Contains(before[i+1:], before[i]) {
				names[i] = name(solutions[0])
			}
		}
	}
	return names
}

// stored is the runs of one solution on one task, by variant.
type stored struct {
	plan.Sources
	groups [][]workspace.RunDir
}

// storedSuite returns, task by task, the runs of a suite that the open solutions made, or that need no solution.
func (b *Batch) storedSuite(suite *report.Suite, open []plan.Sources) (byTask [][]stored, err error) {
	groups, err := open[0].Series.SuiteOf(suite)
	if err != nil {
		return nil, err
	}
	var last report.Suite
	for _, group := range groups {
		s, isKnown, err := b.planner.OfStoredRun(group[0], open)
		if err != nil {
			return nil, err
		}
		if !isKnown {
			continue
		}
		place := *group[0].Suite()
		if place.Task != last.Task {
			byTask = append(byTask, nil)
		}
		ofTask := &byTask[len(byTask)-1]
		if place != last {
			*ofTask = append(*ofTask, stored{Sources: s})
		}
		own := &(*ofTask)[len(*ofTask)-1]
		own.groups = append(own.groups, group)
		last = place
	}
	return byTask, nil
}
