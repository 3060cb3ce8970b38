package runner

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"trapstreet/internal/base/paths"
	"trapstreet/internal/report"
	"trapstreet/internal/runner/plan"
	"trapstreet/internal/solvers"
	"trapstreet/internal/task"
	"trapstreet/internal/workspace"
)

// storedRun is a run to resume, with the state that it was left in.
type storedRun struct {
	dir      workspace.RunDir
	header   workspace.Header
	record   workspace.PlanRecord
	finished bool
}

func readStoredRun(dir workspace.RunDir) (old storedRun, err error) {
	old = storedRun{dir: dir, finished: dir.Finished()}
	if old.header, err = dir.Header(); err == nil {
		old.record, err = dir.PlanRecord()
	}
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("run %s has no record of its steps; the Python tool keeps none\nstart a new run", dir.ID)
	}
	return old, err
}

// runToResume takes the newest unfinished run unless one is named, so that a quick trial in
// between does not hide a long run that was stopped.
func (b *Batch) runToResume(series workspace.Series) (workspace.RunDir, error) {
	runs := series.Runs()
	if b.req.Stored != workspace.Latest {
		i := slices.IndexFunc(runs, func(run workspace.RunDir) bool { return run.ID == b.req.Stored })
		if i < 0 {
			return workspace.RunDir{}, fmt.Errorf("task %q has no run %s\nlist the runs with: tp runs", series.Alias, b.req.Stored)
		}
		if header, _ := runs[i].Header(); !b.asksFor(header) {
			return runs[i], fmt.Errorf("run %s began with other values, and a resumed run keeps them\nleave out --set, --model and their like", runs[i].ID)
		}
		return runs[i], nil
	}
	runs = slices.DeleteFunc(runs, func(run workspace.RunDir) bool {
		header, err := run.Header()
		// Shards may share a workspace.
		shard, wanted := header.Run.Shard, b.req.Shard
		return !run.Finished() && errors.Is(err, fs.ErrNotExist) || !b.asksFor(header) ||
			wanted.Count > 0 && (shard == nil || wanted != plan.Shard{Index: shard.Index, Count: shard.Count})
	})
	if len(runs) == 0 && len(b.req.Set) > 0 {
		return workspace.RunDir{}, fmt.Errorf("no run of task %q began with these values\nlist the runs with tp runs, or start one without --resume", series.Alias)
	}
	if len(runs) == 0 {
		return workspace.RunDir{}, fmt.Errorf("there is no run of task %q to resume in %s\n"+
			"start one without --resume, or check --workspace",
			series.Alias, paths.Short(series.Root))
	}
	if newest, err := runs[0].Report(); err == nil && newest.Run.StoppedEarly {
		// A run that only judged its answers again does not know the rest of its cases.
		return runs[max(slices.IndexFunc(runs, func(run workspace.RunDir) bool {
			header, _ := run.Header()
			return !header.ScoresOnly && (run.ID == newest.Run.ID || run.ID == newest.Run.Origin)
		}), 0)], nil
	}
	unfinished := series.UnfinishedSuites()
	hasWork := func(run workspace.RunDir) bool {
		return !run.Finished() || len(unfinished) > 0 && run.Suite() != nil && unfinished[run.Suite().ID]
	}
	if i := slices.IndexFunc(runs, hasWork); i >= 0 && !b.req.RetryFailed {
		return runs[i], nil
	}
	return runs[0], nil
}

// asksFor reports whether a stored run has the values that the flags give.
func (b *Batch) asksFor(header workspace.Header) bool {
	variant := header.Run.Variant
	if header.Bare != nil { // the flags may also describe other kinds of solution
		described, _ := solvers.Variants(b.req.Set)
		if slices.ContainsFunc(described, func(other report.Variant) bool { return maps.Equal(other, variant) }) {
			return true
		}
	}
	return len(variant) == 0 && len(b.req.Solutions) > 1 || b.req.Set.Allows(variant)
}

// finalReport returns the report of a run that has nothing left to do, and otherwise nil.
func (b *Batch) finalReport(dir workspace.RunDir, header workspace.Header) (*report.Report, error) {
	if !dir.Finished() {
		return nil, nil
	}
	finished, err := dir.Report()
	if err != nil {
		return nil, err
	}
	failures := len(finished.Cases) < header.Selected || finished.GraderFailed() ||
		slices.ContainsFunc(finished.Cases, func(c report.CaseResult) bool { return c.HasTrouble() })
	if failures && b.req.RetryFailed || finished.Run.StoppedEarly && len(finished.Cases) < header.Selected {
		return nil, nil
	}
	return finished, nil
}

// plannedCases returns the cases that a run began with, as far as the task still has them.
func (b *Batch) plannedCases(t *task.Task, old storedRun) ([]task.Case, error) {
	planned := make(map[string]bool, len(old.record.Cases))
	for _, id := range old.record.Cases {
		planned[id] = true
	}
	cases := slices.DeleteFunc(slices.Clone(t.Cases), func(c task.Case) bool { return !planned[c.ID] })
	if !b.req.Selection.IsAll() {
		_, asked, err := b.req.Selected(t)
		if err != nil {
			return nil, err
		}
		if old.header.Settings.SkipUnsupported { // which may have left some out
			asked = slices.DeleteFunc(asked, func(c task.Case) bool { return !planned[c.ID] })
		}
		if !slices.Equal(task.IDs(asked), task.IDs(cases)) {
			return nil, fmt.Errorf("run %s selected other cases, and a resumed run keeps its selection\n"+
				"leave out --tag, --case, --limit and --sample", old.dir.ID)
		}
	}
	if len(cases) == 0 && len(planned) > 0 {
		return nil, fmt.Errorf("the task no longer has any case of run %s\nstart a new run", old.dir.ID)
	}
	if gone := len(old.record.Cases) - len(cases); gone > 0 {
		b.planner.UI.Warn(fmt.Sprintf("the task no longer has %d of the run's cases; they are left out", gone))
	}
	return cases, nil
}
