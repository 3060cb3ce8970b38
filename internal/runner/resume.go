package runner

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"trapstreet/internal/base/words"
	"trapstreet/internal/config"
	"trapstreet/internal/runner/plan"
	"trapstreet/internal/task"
	"trapstreet/internal/workspace"
)

// resumeAll adds each solution's stored run to the batch, with all that it began with: its repeats, its variants and its suite.
func (b *Batch) resumeAll(ctx context.Context, byTask [][]plan.Sources) error {
	open := slices.Concat(byTask...)
	for _, s := range open {
		if slices.ContainsFunc(b.Runs, func(r *Run) bool { return r.Dir.Key == s.Series.Key && r.Dir.Alias == s.Series.Alias }) {
			continue
		}
		chosen, err := b.runToResume(s.Series)
		if err != nil {
			return err
		}
		suite := chosen.Suite()
		if suite == nil && len(byTask) > 1 || len(b.Runs) > 0 && (suite != nil || b.Tasks() > 1) {
			return fmt.Errorf("run %s of %s did not begin together with the others\nresume each by itself", chosen.ID, chosen.Alias)
		}
		all := [][]stored{{{s, s.Series.Batch(chosen)}}}
		if suite != nil {
			if all, err = b.storedSuite(suite, open); err != nil {
				return err
			}
		}
		if err := b.resume(ctx, chosen, slices.Concat(all...)); err != nil {
			return err
		}
	}
	return nil
}

func (b *Batch) resume(ctx context.Context, chosen workspace.RunDir, all []stored) (err error) {
	hasWork := false
	for _, each := range all {
		if header, _ := each.groups[0][0].Header(); len(each.groups) < header.Run.Variants {
			b.planner.UI.Warn(fmt.Sprintf("only %d of the %d variants that run %s began with are in the workspace", len(each.groups), header.Run.Variants, chosen.ID))
		}
		var last *plan.Plan
		for _, group := range each.groups {
			if header, _ := group[0].Header(); b.asksFor(header) {
				if last, err = b.resumeGroup(ctx, each.Sources, group, last); err != nil {
					return err
				}
			}
		}
		hasWork = hasWork || last != nil
	}
	switch {
	case hasWork:
	case b.req.RetryFailed:
		b.planner.UI.Note(fmt.Sprintf("run %s has already finished; nothing in it failed", chosen.ID))
	default:
		b.planner.UI.Note(fmt.Sprintf("run %s has already finished, and this is its stored result\n"+
			"for a new run leave out --resume; to redo its failed cases add --retry-failed", chosen.ID))
	}
	return nil
}

// resumeGroup adds the repeats of one variant. It is given the plan of the variant before, if any had one, and returns the same for the next.
func (b *Batch) resumeGroup(ctx context.Context, s plan.Sources, group []workspace.RunDir, last *plan.Plan) (*plan.Plan, error) {
	var p *plan.Plan
	var header workspace.Header
	var repeats []int
	for _, dir := range group {
		header, _ = dir.Header()
		if began := max(header.Run.Repeats, 1); b.req.Repeats > 0 && b.req.Repeats != began {
			return nil, fmt.Errorf("run %s began with %s, and keeps that number\nleave out --repeat", dir.ID,
				words.Count(began, "repeat"))
		}
		repeats = append(repeats, header.Run.Repeat)
		final, err := b.finalReport(dir, header)
		if err != nil {
			return nil, err
		}
		if final != nil {
			b.Runs = append(b.Runs, &Run{Dir: dir, Header: header, Argument: s.Argument, Report: final})
			continue
		}
		old, err := readStoredRun(dir)
		if err == nil && p == nil {
			p, err = b.planResuming(ctx, s, old, last)
		}
		if err != nil {
			return nil, err
		}
		run, err := b.reopen(ctx, p, old)
		if err != nil {
			return nil, err
		}
		b.Runs = append(b.Runs, run)
	}
	if p == nil || header.ScoresOnly {
		return cmp.Or(p, last), nil
	}
	return p, b.beginRepeats(ctx, p, header, repeats) // tp may have been killed before it had made every repeat
}

func (b *Batch) planResuming(ctx context.Context, s plan.Sources, old storedRun, last *plan.Plan) (p *plan.Plan, err error) {
	pin := &old.header
	if old.finished {
		pin, old.header.Settings.UntilDecided = nil, nil
	}
	if s, err = b.planner.OpenTask(ctx, s.ForStoredRun(old.header, last), pin); err != nil {
		return nil, err
	}
	cases, err := b.plannedCases(s.Task, old)
	if err != nil {
		return nil, err
	}
	settings := old.header.Settings.Overridden(b.req.Settings)
	if began := old.header.Settings.Reward; began != "" && began != settings.Reward {
		return nil, fmt.Errorf("run %s began with --reward %s, and its cases must be scored alike\nleave the flag out, or use tp rejudge", old.dir.ID, began)
	}
	if old.header.Run.Sandbox == "" && !old.header.ScoresOnly && s.Solution.Sandbox == "" { // whatever the default is now
		settings.Sandbox = cmp.Or(settings.Sandbox, config.SandboxOff)
	}
	if old.header.ScoresOnly && !b.req.RetryFailed {
		p, err = b.planner.ForScoring(ctx, s, settings, cases)
	} else if s, err = s.WithVariant(old.header.Run.Variant); err != nil {
		return nil, err
	} else if last != nil && last.Solver != nil && slices.Equal(task.IDs(last.Cases), task.IDs(cases)) {
		shared := *last
		shared.Settings.Sandbox = settings.Sandbox // which can differ between the kinds of solution in one experiment
		p, err = b.planner.ForVariant(ctx, &shared, s)
	} else {
		p, err = b.planner.ForSolving(ctx, s, settings, cases)
	}
	if err != nil {
		return nil, err
	}
	if p.Solver != nil {
		if changed := p.SolutionChanges(old.record); len(changed) > 0 {
			return nil, fmt.Errorf("cannot resume run %s: the solution has changed (%s)\n"+
				"undo the change to go on, or start a new run without --resume", old.dir.ID, words.Some(changed))
		}
		if p.Solver.Sandbox != old.header.Run.Sandbox {
			return nil, fmt.Errorf("cannot resume run %s with another sandbox setting than it began with\n"+
				"undo the change, or start a new run", old.dir.ID)
		}
	}
	return p.Continuing(old.record), nil
}

// reopen takes up an unfinished run. The failures of a finished one, whose report is never
// rewritten, are redone in a new run.
func (b *Batch) reopen(ctx context.Context, p *plan.Plan, old storedRun) (*Run, error) {
	if !old.finished {
		old.header.Run.Resumes++
		old.header.Run.Note = cmp.Or(b.req.Note, old.header.Run.Note)
		return open(ctx, p, old.dir, old.header, func(run *Run) error {
			if old.dir.Finished() {
				return fmt.Errorf("another process has just finished run %s\nsee it with: tp report", old.dir.ID)
			}
			return run.reconcile(old, b.req.RetryFailed, b.planner.UI)
		})
	}
	source, err := readSourceRun(old.dir)
	if err != nil {
		return nil, err
	}
	return begin(ctx, p, retriedHeader(source, b.req.Note), func(run *Run) error {
		if err := run.copyAnswers(source, "resume", true); err != nil {
			return err
		}
		return run.reconcile(old, b.req.RetryFailed, b.planner.UI)
	})
}
