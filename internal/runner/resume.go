package runner

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"trapstreet/internal/base/paths"
	"trapstreet/internal/base/words"
	"trapstreet/internal/config"
	"trapstreet/internal/report"
	"trapstreet/internal/workspace"
)

// earlier is a stored run, with the state that it was left in.
type earlier struct {
	workspace.RunDir
	header   workspace.Header
	plan     workspace.PlanRecord
	finished bool
}

func readEarlier(stored workspace.RunDir) (earlier, error) {
	e := earlier{RunDir: stored, finished: stored.Finished()}
	var err error
	if e.header, err = stored.Header(); err == nil {
		e.plan, err = stored.PlanRecord()
	}
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("run %s has no record of its steps; the Python tool keeps none\nstart a new run", stored.ID)
	}
	return e, err
}

// resume adds a stored run to the batch, with the other repeats of its group.
func (p *pair) resume(ctx context.Context, batch *Batch) error {
	chosen, err := p.runToResume()
	if err != nil {
		return err
	}
	var b *bench
	var header workspace.Header
	var repeats []int
	group := p.series().Group(chosen)
	for _, stored := range group {
		header, _ = stored.Header()
		if began := max(header.Run.Repeats, 1); p.req.Repeats > 0 && p.req.Repeats != began {
			return fmt.Errorf("run %s began with %s, and keeps that number\nleave out --repeat", stored.ID,
				words.Count(began, "repeat"))
		}
		repeats = append(repeats, header.Run.Repeat)
		run, err := p.settled(stored)
		if run == nil && err == nil {
			var old earlier
			if old, err = readEarlier(stored); err == nil && b == nil {
				b, err = p.benchToResume(ctx, old)
			}
			if err == nil {
				run, err = b.goOn(ctx, old)
			}
		}
		if err != nil {
			return err
		}
		batch.Runs = append(batch.Runs, run)
	}
	switch {
	case b != nil: // tp may have been killed before it had made every repeat
		return b.beginRepeats(ctx, batch, header, repeats)
	case p.req.RetryFailed:
		p.ui.Note(fmt.Sprintf("run %s has already finished; nothing in it failed", chosen.ID))
	default:
		p.ui.Note(fmt.Sprintf("run %s has already finished; add --retry-failed to redo its failed cases", chosen.ID))
	}
	return nil
}

// settled returns a run that has nothing left to do, and otherwise nil.
func (p *pair) settled(stored workspace.RunDir) (*Run, error) {
	if !stored.Finished() {
		return nil, nil
	}
	finished, err := stored.Report()
	if err != nil {
		return nil, err
	}
	header, _ := stored.Header()
	failures := len(finished.Cases) < header.Selected || finished.GraderFailed() ||
		slices.ContainsFunc(finished.Cases, func(c report.CaseResult) bool { return c.Trouble() != "" })
	if failures && p.req.RetryFailed {
		return nil, nil
	}
	return &Run{Stored: stored, Argument: p.argument, Report: finished}, nil
}

func (p *pair) benchToResume(ctx context.Context, old earlier) (*bench, error) {
	pin := &old.header
	if old.finished {
		pin = nil
	}
	if err := p.openTask(ctx, pin); err != nil {
		return nil, err
	}
	selected, err := p.plannedCases(old)
	if err != nil {
		return nil, err
	}
	// A run that only scores stored answers does not care what has become of the solution.
	solving := !old.header.ScoresOnly || p.req.RetryFailed
	b, err := p.newBench(ctx, old.header.Settings.Overridden(p.req.Settings), selected, solving)
	if err != nil {
		return nil, err
	}
	if changed := b.solutionSide.changesSince(old.plan.Solution); solving && len(changed) > 0 {
		return nil, fmt.Errorf("cannot resume run %s: the solution has changed (%s)\n"+
			"undo the change to go on, or start a new run without --resume", old.ID, words.Some(changed))
	}
	if solving && b.sandboxMode != old.header.Run.Sandbox {
		return nil, fmt.Errorf("cannot resume run %s with another sandbox setting than it began with\n"+
			"undo the change, or start a new run", old.ID)
	}
	b.solutionPrint = func() workspace.Fingerprint { return old.plan.Solution }
	return b, nil
}

// goOn takes up an unfinished run. The failures of a finished one, whose report is never
// rewritten, are redone in a new run.
func (b *bench) goOn(ctx context.Context, old earlier) (*Run, error) {
	if old.finished {
		d, err := readDonor(old.RunDir)
		if err != nil {
			return nil, err
		}
		return b.begin(ctx, d.heir(), func(run *Run) error {
			otherInputs, err := run.adopt(d, true)
			if len(otherInputs) > 0 {
				return inputsChanged("resume", old.ID, otherInputs)
			}
			if err != nil {
				return err
			}
			return run.takeStock(old)
		})
	}
	old.header.Run.Resumes++
	run, err := b.open(ctx, old.RunDir, old.header)
	if err != nil {
		return nil, err
	}
	if old.Finished() {
		err = fmt.Errorf("another process has just finished run %s\nsee it with: tp report", old.ID)
	} else if err = run.takeStock(old); err == nil {
		err = run.saveState()
	}
	if err != nil {
		run.Close()
		return nil, err
	}
	return run, nil
}

func (p *pair) series() workspace.Series {
	return workspace.Series{Workspace: p.workspace, Key: p.key, Alias: p.ref.Alias}
}

// runToResume takes the newest unfinished run unless one is named, so that a quick trial in
// between does not hide a long run that was stopped.
func (p *pair) runToResume() (workspace.RunDir, error) {
	runs := p.series().Runs()
	if p.req.Resume != workspace.Latest {
		if i := slices.IndexFunc(runs, func(run workspace.RunDir) bool { return run.ID == p.req.Resume }); i >= 0 {
			return runs[i], nil
		}
		return workspace.RunDir{}, fmt.Errorf("task %q has no run %s\nlist the runs with: tp runs", p.ref.Alias, p.req.Resume)
	}
	runs = slices.DeleteFunc(runs, func(run workspace.RunDir) bool {
		header, err := run.Header()
		// Shards may share a workspace.
		shard, wanted := header.Run.Shard, p.req.Shard
		return !run.Finished() && errors.Is(err, fs.ErrNotExist) ||
			wanted.Count > 0 && (shard == nil || wanted != Shard{shard.Index, shard.Count})
	})
	if len(runs) == 0 {
		return workspace.RunDir{}, fmt.Errorf("there is no run of task %q to resume in %s\n"+
			"start one without --resume, or check --workspace",
			p.ref.Alias, paths.Short(p.workspace.Root))
	}
	if i := slices.IndexFunc(runs, func(run workspace.RunDir) bool { return !run.Finished() }); i >= 0 && !p.req.RetryFailed {
		return runs[i], nil
	}
	return runs[0], nil
}

// plannedCases returns the cases that a run began with, as far as the task still has them.
func (p *pair) plannedCases(old earlier) ([]config.CaseEntry, error) {
	planned := make(map[string]bool, len(old.plan.Cases))
	for _, id := range old.plan.Cases {
		planned[id] = true
	}
	cases := slices.DeleteFunc(slices.Clone(p.task.Cases), func(c config.CaseEntry) bool { return !planned[c.ID] })
	if !p.req.Selection.isAll() {
		asked, err := p.req.Selection.apply(p.task)
		if err != nil {
			return nil, err
		}
		if !slices.Equal(ids(p.req.Shard.share(asked)), ids(cases)) {
			return nil, fmt.Errorf("run %s selected other cases, and a resumed run keeps its selection\n"+
				"leave out --tag, --case and --limit", old.ID)
		}
	}
	if len(cases) == 0 && len(planned) > 0 {
		return nil, fmt.Errorf("the task no longer has any case of run %s\nstart a new run", old.ID)
	}
	if gone := len(old.plan.Cases) - len(cases); gone > 0 {
		p.ui.Warn(fmt.Sprintf("the task no longer has %d of the run's cases; they are left out", gone))
	}
	return cases, nil
}
