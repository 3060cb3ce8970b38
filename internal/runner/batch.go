package runner

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"trapstreet/internal/base/paths"
	"trapstreet/internal/env/proc"
	"trapstreet/internal/provider/proxy"
	"trapstreet/internal/report"
	"trapstreet/internal/runner/plan"
	"trapstreet/internal/score"
	"trapstreet/internal/workspace"
)

// Batch is the runs of one command: each repeat of each solution. They share jobs, a budget and
// a gate. Close it when done.
type Batch struct {
	Runs   []*Run
	Budget proxy.Budget
	// Gate is what the runs must reach.
	Gate report.Gate

	req     Request
	planner plan.Planner
}

// newBatch opens the request's solutions, and has fill make their runs.
func newBatch(ctx context.Context, req Request, ui plan.UI, fill func(*Batch, []plan.Sources) error) (_ *Batch, err error) {
	asked, w := req.Settings.Gate, workspace.Open(req.Workspace)
	if paths.Exists(asked.Baseline) { // for a resume from another folder
		req.Settings.Gate.Baseline, _ = filepath.Abs(asked.Baseline)
	}
	b := &Batch{req: req, planner: plan.Planner{Request: req.Request, UI: ui}}
	// The baseline is read first, so that a wrong path costs no run.
	if b.Gate, err = w.LoadGate(asked, req.Task); err != nil {
		return nil, err
	}
	solutions, err := b.planner.OpenSolutions(ctx)
	if err != nil {
		return nil, err
	}
	if err = fill(b, solutions); err == nil && asked == (workspace.GateSettings{}) {
		err = b.keepGate(w)
	}
	if err != nil {
		b.Close()
		return nil, err
	}
	return b, nil
}

// keepGate gives a resumed run the gate that it began with, or stopping it would be a way to pass.
func (b *Batch) keepGate(w workspace.Workspace) (err error) {
	first := b.Runs[0].Dir
	header, _ := first.Header()
	if b.Gate, err = w.LoadGate(header.Settings.Gate, b.req.Task); err != nil {
		return fmt.Errorf("the baseline that run %s began with cannot be read: %w\ngive it again with --baseline", first.ID, err)
	}
	return nil
}

// Close lets go of the runs.
func (b *Batch) Close() {
	for _, r := range b.Runs {
		r.close()
	}
}

// Progress returns the results so far, and how many there are to be.
func (b *Batch) Progress() (done []report.CaseResult, total int) {
	for _, r := range b.Runs {
		if r.Report != nil {
			done, total = append(done, r.Report.Cases...), total+len(r.Report.Cases)
		} else {
			set := r.answers()
			done, total = append(done, set.Results()...), total+len(set.Cases)
		}
	}
	return done, total
}

// BySolution returns the runs, once they have finished, with a list for each solution of the request.
func (b *Batch) BySolution() (solutions [][]workspace.FinishedRun) {
	for i, r := range b.Runs {
		if i == 0 || r.Dir.Key != b.Runs[i-1].Dir.Key {
			solutions = append(solutions, nil)
		}
		last := &solutions[len(solutions)-1]
		*last = append(*last, workspace.FinishedRun{RunDir: r.Dir, Report: r.Report})
	}
	return solutions
}

// Pending returns the runs that have no report yet.
func (b *Batch) Pending() []*Run {
	return slices.DeleteFunc(slices.Clone(b.Runs), func(r *Run) bool { return r.Report != nil })
}

// Execute does what the runs still lack, and writes each one's report as soon as it can. OnCase
// hears of each case as it finishes, from any goroutine. After an error the runs can be resumed.
func (b *Batch) Execute(ctx context.Context, onCase func(report.CaseResult)) error {
	meters := map[*plan.Plan]*meter{}
	var sets []score.Set
	jobs := 0
	for _, r := range b.Pending() {
		// Without -j, the solution that allows the fewest decides.
		jobs = min(cmp.Or(jobs, r.Header.Run.Jobs), r.Header.Run.Jobs)
		b.Budget.Limit = max(b.Budget.Limit, r.plan.Settings.Budget)
		if meters[r.plan] == nil {
			m, err := startMeter(r.plan, &b.Budget, b.planner.UI.Warn)
			if err != nil {
				return err
			}
			defer m.close()
			meters[r.plan] = m
		}
		set := r.answers()
		set.OnCase = onCase
		set.Done = func(scored *report.Report) error { return r.finish(scored, b.req.Version, b.planner.UI.Warn) }
		if r.plan.Solver != nil {
			set.Solve = newSolver(r.plan, r.journal, r.Header.Run.Repeat, meters[r.plan]).solve
		}
		sets = append(sets, set)
	}
	for _, r := range b.Runs {
		r.countSpending(&b.Budget)
	}
	defer proc.Supervise()()
	return score.Loop(ctx, jobs, sets...)
}
