package runner

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"trapstreet/internal/base/words"
	"trapstreet/internal/report"
	"trapstreet/internal/runner/plan"
	"trapstreet/internal/task"
	"trapstreet/internal/workspace"
)

// Rejudge prepares new runs that score a stored run's answers with the task as it is now, along with those of
// its other repeats and variants. With Repeats, it scores the answers of one run of each variant so many times.
func Rejudge(ctx context.Context, req Request, ui plan.UI) (*Batch, error) {
	return newBatch(ctx, req, ui, func(b *Batch, solutions []plan.Sources) error {
		for _, s := range solutions {
			if err := b.rejudgeBatch(ctx, s); err != nil {
				for _, begun := range b.Runs {
					s.Series.Discard(begun.Dir)
				}
				return err
			}
		}
		return nil
	})
}

func (b *Batch) rejudgeBatch(ctx context.Context, s plan.Sources) error {
	groups, err := b.runsToRejudge(s.Series)
	if err != nil {
		return err
	}
	if s, err = b.planner.OpenTask(ctx, s, nil); err != nil {
		return err
	}
	grouping := report.RunInfo{}
	if len(groups) > 1 {
		grouping.Variants = len(groups)
	}
	for _, group := range groups {
		grouping.Group = ""
		for i, dir := range group {
			if len(group) > 1 {
				grouping.Repeat, grouping.Repeats = i+1, len(group)
			}
			run, err := b.rejudge(ctx, s, dir, grouping)
			if err != nil {
				return err
			}
			b.Runs, grouping.Group, grouping.Batch = append(b.Runs, run), run.Header.Run.Group, run.Header.Run.Batch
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

// rejudge makes one run. Grouping has its place among the others.
func (b *Batch) rejudge(ctx context.Context, s plan.Sources, dir workspace.RunDir, grouping report.RunInfo) (*Run, error) {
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
	header := source.derivedHeader()
	header.Run.JudgeUnmetered, header.Run.Cache = nil, ""
	header.Run.Group, header.Run.Repeat, header.Run.Repeats = grouping.Group, grouping.Repeat, grouping.Repeats
	header.Run.Batch, header.Run.Variants, header.Run.Note = grouping.Batch, grouping.Variants, cmp.Or(b.req.Note, header.Run.Note)
	header.NeverRan = max(source.report.Run.CasesSelected-len(source.report.Cases), 0)
	describeTask(&header, p)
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
