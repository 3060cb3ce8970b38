// Package runner turns plans into runs, and sees them through.
//
// Prepare, Rejudge and Merge each return a Batch of runs whose folders are made and locked. They
// differ in what a run's journal holds at the start: nothing, the steps of a run that was stopped,
// or answers copied from finished runs. Batch.Execute then hands the runs to the scoring loop, along
// with the way to solve a case, and writes each run's report.
package runner

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"trapstreet/internal/base/scratch"
	"trapstreet/internal/report"
	"trapstreet/internal/runner/plan"
)

// Request says what to run.
type Request struct {
	plan.Request
	DescribeMachine bool
	Repeats         int
	RetryFailed     bool
	// Note labels the runs.
	Note string
	// Failed, if set, names the run whose wrong cases are the only ones to run.
	Failed string
	// Version is the version of tp, for the report.
	Version string
}

// Prepare does all that comes before the first case, for new runs or, with Stored set, resumed ones.
func Prepare(ctx context.Context, req Request, ui plan.UI) (*Batch, error) {
	return newBatch(ctx, req, ui, func(b *Batch, byTask [][]plan.Sources) error {
		if req.Stored == "" {
			return b.beginAll(ctx, byTask)
		}
		return b.resumeAll(ctx, byTask)
	})
}

// beginAll plans every solution on every task before it makes a run of any.
func (b *Batch) beginAll(ctx context.Context, byTask [][]plan.Sources) (err error) {
	if err := b.req.checkSuite(); err != nil && len(byTask) > 1 {
		return err
	}
	if err := b.req.selectFailed(&b.planner.Request.Selection, byTask); err != nil {
		return err
	}
	b.Matrix = b.planner.Matrix(byTask[0][0])
	for _, solutions := range byTask {
		if solutions[0], err = b.planner.OpenTask(ctx, solutions[0], nil); err != nil {
			return err
		}
	}
	names := distinctNames(byTask)
	if len(byTask) == 1 {
		if b.Gate, err = b.Gate.On(names[0]); err != nil {
			return err
		}
	}
	if b.req.Settings.StopsWhenDecided() && b.Gate.Baseline != nil { // no other case could bring a decision nearer
		b.planner.Request.Selection.Among = b.Gate.Baseline.Scores().ByCase
	}
	var plans [][]*plan.Plan
	for i, solutions := range byTask {
		ofTask, err := b.planTask(ctx, names[i], solutions)
		if err != nil && len(byTask) > 1 {
			return fmt.Errorf("%s: %w", names[i], err)
		}
		if err != nil {
			return err
		}
		plans = append(plans, ofTask...)
	}
	if b.req.Settings.StopsWhenDecided() {
		if err := b.checkDeciding(slices.Concat(plans...)); err != nil {
			return err
		}
	}
	for _, variants := range plans {
		if err := b.planner.Review(ctx, variants[0]); err != nil {
			return err
		}
	}
	for i, place := range slices.Concat(b.newSuite(byTask)...) {
		if err := b.beginVariants(ctx, plans[i], place); err != nil {
			return err
		}
	}
	return nil
}

// planTask returns the plans of each solution's variants.
func (b *Batch) planTask(ctx context.Context, name string, solutions []plan.Sources) (plans [][]*plan.Plan, err error) {
	plans = make([][]*plan.Plan, len(solutions))
	for i, s := range solutions {
		if plans[i], err = b.planner.ForNewRuns(ctx, s); err != nil {
			return nil, err
		}
		for _, p := range plans[i] {
			b.planner.FollowBoard(ctx, p)
		}
		if !plans[i][0].HasTaskOf(plans[0][0]) {
			return nil, fmt.Errorf("%s and %s name different tasks\ngive both the same source, and choose it with --task",
				solutions[0].Argument, s.Argument)
		}
	}
	return plans, cmp.Or(b.checkMinimums(plans[0][0]), b.checkBaseline(name, plans[0][0]))
}

// checkMinimums refuses a percentage, before a run is paid for whose gate could only come out one way.
func (b *Batch) checkMinimums(p *plan.Plan) error {
	minimums := slices.Collect(maps.Values(b.Gate.MinNamed))
	if b.Gate.MinScore != nil {
		minimums = append(minimums, *b.Gate.MinScore)
	}
	if len(minimums) == 0 || slices.Max(minimums) <= 1 || !p.Scorer.GivesShares() {
		return nil
	}
	return fmt.Errorf("--min-score is %g, and this task's scores are from 0 to 1\nwrite a share, such as 0.9 for 90%%", slices.Max(minimums))
}

// checkBaseline refuses one of another task, whose cases may well have the same ids.
func (b *Batch) checkBaseline(name string, p *plan.Plan) error {
	gate, err := b.Gate.On(name)
	if err != nil || gate.Baseline == nil {
		return err
	}
	return gate.Baseline[0].CheckSameTask(taskTitle(p.Sources), inputHashes(p))
}

func inputHashes(p *plan.Plan) map[string]report.CaseHash {
	hashes := map[string]report.CaseHash{}
	for _, c := range p.Cases {
		hashes[c.ID] = report.CaseHash{Inputs: c.Inputs.Hash()}
	}
	return hashes
}

// Trial runs a solution on a task's folder, whichever task it names itself, and keeps only the report.
func Trial(ctx context.Context, req plan.Request, taskDir string, ui plan.UI) (*report.Report, error) {
	taskDir, err := filepath.Abs(taskDir)
	if err != nil {
		return nil, err
	}
	dir, remove, err := scratch.New()
	if err != nil {
		return nil, err
	}
	defer remove()
	req.Workspace = dir
	batch, err := newBatch(ctx, Request{Request: req}, ui, func(b *Batch, byTask [][]plan.Sources) error {
		plans, err := b.planner.ForNewRuns(ctx, byTask[0][0].WithTaskDir("trial", taskDir))
		if err != nil {
			return err
		}
		return b.beginVariants(ctx, plans[:1], nil)
	})
	if err != nil {
		return nil, err
	}
	defer batch.Close()
	err = batch.Execute(ctx, OnCase(func(*Run, report.CaseResult) {}))
	return batch.Runs[0].Report, err
}
