// Package runner turns plans into runs, and sees them through.
//
// Prepare, Rejudge and Merge each return a Batch of runs whose folders are made and locked. They
// differ in what a run's journal holds at the start: nothing, the steps of a run that was stopped,
// or answers copied from finished runs. Batch.Execute then hands the runs to the scoring loop, along
// with the way to solve a case, and writes each run's report.
package runner

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"trapstreet/internal/base/filecopy"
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
	// Version is the version of tp, for the report.
	Version string
}

// Prepare does all that comes before the first case, for new runs or, with Stored set, resumed ones.
func Prepare(ctx context.Context, req Request, ui plan.UI) (*Batch, error) {
	return newBatch(ctx, req, ui, func(b *Batch, solutions []plan.Sources) error {
		if req.Stored == "" {
			return b.beginAll(ctx, solutions)
		}
		for _, s := range solutions {
			if err := b.resume(ctx, s); err != nil {
				return err
			}
		}
		return nil
	})
}

// beginAll plans every solution before it makes a run of any.
func (b *Batch) beginAll(ctx context.Context, solutions []plan.Sources) (err error) {
	b.Matrix = b.planner.Matrix(solutions[0])
	if b.req.Settings.StopsWhenDecided() && b.Gate.Baseline != nil { // no other case could bring a decision nearer
		b.planner.Request.Selection.Among = b.Gate.Baseline.Scores().ByCase
	}
	plans := make([][]*plan.Plan, len(solutions))
	for i, s := range solutions {
		if plans[i], err = b.planner.ForNewRuns(ctx, s); err != nil {
			return err
		}
		for _, p := range plans[i] {
			b.planner.FollowBoard(ctx, p)
		}
		if !plans[i][0].HasTaskOf(plans[0][0]) {
			return fmt.Errorf("%s and %s name different tasks\ngive both the same source, and choose it with --task",
				solutions[0].Argument, s.Argument)
		}
	}
	if err := b.checkBaseline(plans[0][0]); err != nil {
		return err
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
	for _, variants := range plans {
		if err := b.beginVariants(ctx, variants); err != nil {
			return err
		}
	}
	return nil
}

// checkBaseline refuses one of another task, whose cases may well have the same ids.
func (b *Batch) checkBaseline(p *plan.Plan) error {
	if b.Gate.Baseline == nil {
		return nil
	}
	inputs := map[string]report.CaseHash{}
	for _, c := range p.Cases {
		inputs[c.ID] = report.CaseHash{Inputs: c.Inputs.Hash()}
	}
	return b.Gate.Baseline[0].CheckSameTask(taskTitle(p), inputs)
}

// Trial runs a solution on a task's folder, whichever task it names itself, and keeps only the report.
func Trial(ctx context.Context, req plan.Request, taskDir string, ui plan.UI) (*report.Report, error) {
	taskDir, err := filepath.Abs(taskDir)
	if err != nil {
		return nil, err
	}
	if req.Workspace, err = os.MkdirTemp("", "tp-trial-"); err != nil {
		return nil, err
	}
	defer func() { _ = filecopy.RemoveTree(req.Workspace) }()
	batch, err := newBatch(ctx, Request{Request: req}, ui, func(b *Batch, solutions []plan.Sources) error {
		plans, err := b.planner.ForNewRuns(ctx, solutions[0].WithTaskDir("trial", taskDir))
		if err != nil {
			return err
		}
		return b.beginVariants(ctx, plans[:1])
	})
	if err != nil {
		return nil, err
	}
	defer batch.Close()
	err = batch.Execute(ctx, func(*Run, report.CaseResult) {})
	return batch.Runs[0].Report, err
}
