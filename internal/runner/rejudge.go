package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"trapstreet/internal/base/words"
	"trapstreet/internal/report"
	"trapstreet/internal/runner/plan"
	"trapstreet/internal/task"
	"trapstreet/internal/workspace"
)

// Rejudge prepares new runs that score a stored run's answers with the task as it is now, along with those of
// its other repeats and variants. With Repeats, it scores the answers of one run of each variant that number of times.
func Rejudge(ctx context.Context, req Request, ui plan.UI) (*Batch, error) {
	return newBatch(ctx, req, ui, func(b *Batch, byTask [][]plan.Sources) error {
		err := b.rejudgeAll(ctx, byTask)
		if err != nil {
			for _, begun := range b.Runs {
				byTask[0][0].Series.Discard(begun.Dir)
			}
		}
		return err
	})
}

// rejudgeAll makes a new suite of several tasks. One task of a suite takes its old place in it.
func (b *Batch) rejudgeAll(ctx context.Context, byTask [][]plan.Sources) error {
	all, err := b.allToRejudge(byTask)
	if err != nil {
		return err
	}
	if len(all) > 1 && b.req.Repeats > 1 {
		return errors.New("--repeat tries the judge of one task\nname the task")
	}
	byTask = make([][]plan.Sources, len(all))
	for task, solutions := range all {
		for _, each := range solutions {
			s, err := b.planner.OpenTask(ctx, each.Sources, nil)
			if err != nil {
				return err
			}
			byTask[task] = append(byTask[task], s)
		}
	}
	for task, places := range b.newSuite(byTask) {
		for solution, place := range places {
			groups := all[task][solution].groups
			if place == nil && b.req.Repeats < 2 {
				place = groups[0][0].Suite()
			}
			if err := b.rejudgeBatch(ctx, byTask[task][solution], groups, place); err != nil {
				return err
			}
		}
	}
	return nil
}

// allToRejudge takes the latest run's whole suite, unless a task or a run is named.
func (b *Batch) allToRejudge(byTask [][]plan.Sources) (all [][]stored, err error) {
	first := byTask[0][0]
	namesNoTask := len(b.req.Tasks) == 0 && (first.Bare == nil || first.Argument == ".")
	if latest, _ := first.Series.Finished(b.req.Stored); namesNoTask && b.req.Stored == workspace.Latest && latest.Suite() != nil {
		return b.storedSuite(latest.Suite(), byTask[0])
	}
	all = make([][]stored, len(byTask))
	for task, solutions := range byTask {
		for _, s := range solutions {
			groups, err := b.runsToRejudge(s.Series)
			if err != nil {
				return nil, err
			}
			all[task] = append(all[task], stored{s, groups})
		}
	}
	return all, nil
}

func (b *Batch) rejudgeBatch(ctx context.Context, s plan.Sources, groups [][]workspace.RunDir, suite *report.Suite) error {
	place := grouping{variants: severalOr0(len(groups)), suite: suite}
	if len(b.req.Solutions) > 1 || len(groups) > 1 || len(groups[0]) > 1 {
		place.experiment = b.id()
	}
	for _, group := range groups {
		place.group = ""
		place.repeats = severalOr0(len(group))
		for i, dir := range group {
			place.repeat = min(i+1, place.repeats)
			run, err := b.rejudge(ctx, s, dir, place)
			if err != nil {
				return err
			}
			b.Runs = append(b.Runs, run)
			place.group, place.batch = run.Header.Run.Group, run.Header.Run.Batch
		}
	}
	return nil
}

// runsToRejudge lists the source of each new run, by variant.
func (b *Batch) runsToRejudge(series workspace.Series) ([][]workspace.RunDir, error) {
	groups, err := series.FinishedBatch(b.req.Stored)
	for i := 0; i < len(groups) && err == nil; i++ {
		group := groups[i]
		if b.req.Repeats > 1 {
			named := slices.IndexFunc(group, func(run workspace.RunDir) bool { return run.ID == b.req.Stored })
			groups[i] = slices.Repeat([]workspace.RunDir{group[(named+len(group))%len(group)]}, b.req.Repeats) // or else the last
			continue
		}
		groups[i] = slices.CompactFunc(group, func(a, b workspace.RunDir) bool { // the runs of an earlier --repeat have the same answers
			one, errOne := a.Report()
			other, errOther := b.Report()
			return errOne == nil && errOther == nil && one.HasAnswersOf(other)
		})
	}
	return groups, err
}

// rejudge makes one run.
func (b *Batch) rejudge(ctx context.Context, s plan.Sources, dir workspace.RunDir, place grouping) (*Run, error) {
	source, err := readSourceRun(dir)
	if err != nil {
		return nil, err
	}
	p, err := b.planScoring(ctx, s, source.header.Settings, source)
	if err != nil {
		return nil, err
	}
	if err := checkVerifiable(p); err != nil {
		return nil, err
	}
	if source.stateless {
		b.planner.UI.Warn(fmt.Sprintf("run %s has no hashes of its inputs, so tp cannot tell whether they have changed", dir.ID))
	}
	if masked := source.progress.MaskedAnswers(); len(masked) > 0 {
		b.planner.UI.Warn("keys were masked in the answers to " + words.Some(masked) + ", so their new scores do not count\n" +
			"if those values are no secrets, rename their variables, and run again")
	}
	header := rejudgedHeader(source, p, place, b.req.Note)
	return begin(ctx, p, header, func(run *Run) error { return run.copyAnswers(source, "rejudge", false) })
}

// checkVerifiable refuses cases whose judge looks at the environment in which the solution worked.
func checkVerifiable(p *plan.Plan) error {
	shared := slices.DeleteFunc(slices.Clone(p.Cases), func(c task.Case) bool { return !p.Scorer.Needs(c).Environment })
	if len(shared) == 0 {
		return nil
	}
	return fmt.Errorf("the verifier of %s shares the solution's environment, which is gone\n"+
		"run the solution again; only a separate verifier can score kept artifacts", words.Some(task.IDs(shared)))
}
