package runner

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"trapstreet/internal/base/paths"
	"trapstreet/internal/base/redact"
	"trapstreet/internal/base/scratch"
	"trapstreet/internal/config"
	"trapstreet/internal/provider/cache"
	"trapstreet/internal/provider/proxy"
	"trapstreet/internal/report"
	"trapstreet/internal/report/compare"
	"trapstreet/internal/runner/plan"
	"trapstreet/internal/workspace"
)

// Batch is the runs of one command: each repeat of each solution on each task. They share jobs, a budget and
// a gate. Close it when done.
type Batch struct {
	Runs   []*Run
	Budget proxy.Budget
	// Gate is what the runs must reach.
	Gate compare.Gate
	// Matrix is that of the first solution, for new runs.
	Matrix config.Matrix

	req     Request
	planner plan.Planner
	// keys are those that the steps have, and proxy is set once any of them is metered.
	keys      redact.Keys
	proxy     *proxy.Proxy
	cache     cache.Store
	began     time.Time
	suggested sync.Once
}

// newBatch opens the request's solutions, and has fill make their runs.
func newBatch(ctx context.Context, req Request, ui plan.UI, fill func(b *Batch, byTask [][]plan.Sources) error) (_ *Batch, err error) {
	asked := req.Settings.Gate
	w := workspace.Open(req.Workspace)
	if paths.Exists(asked.Baseline) { // for a resume from another folder
		req.Settings.Gate.Baseline, _ = filepath.Abs(asked.Baseline)
	}
	ui.Warn = onceEach(ui.Warn)
	b := &Batch{req: req, planner: plan.Planner{Request: req.Request, UI: ui}, began: time.Now()}
	byTask, err := b.planner.OpenSolutions(ctx)
	if err != nil {
		return nil, err
	}
	// The baseline is read first, so that a wrong path costs no run.
	if b.Gate, err = w.LoadGate(asked, req.Alias(), len(byTask) > 1); err != nil {
		return nil, err
	}
	err = fill(b, byTask)
	switch {
	case err != nil:
	case asked == (workspace.GateSettings{}):
		err = b.keepGate(w)
	case b.Tasks() > len(byTask): // a stored run has brought its suite along
		b.Gate, err = w.LoadGate(asked, "", true)
	}
	if err == nil && b.Tasks() == 1 {
		b.Gate, err = b.Gate.On(b.Runs[0].Header.Run.TaskName())
	}
	if err == nil && slices.ContainsFunc(b.Pending(), func(r *Run) bool { return !r.plan.Settings.IsUnmetered() }) {
		b.proxy, err = proxy.Start(&b.Budget, &b.keys, ui.Note)
	}
	if err != nil {
		b.Close()
		return nil, err
	}
	return b, nil
}

// onceEach keeps many runs from all giving the same warning.
func onceEach(warn func(string)) func(string) {
	var given sync.Map
	return func(text string) {
		if _, again := given.LoadOrStore(text, true); !again {
			warn(text)
		}
	}
}

// keepGate gives a resumed run the gate that it began with, or stopping it would be a way to pass.
func (b *Batch) keepGate(w workspace.Workspace) (err error) {
	first := b.Runs[0].Dir
	header, _ := first.Header()
	if b.Gate, err = w.LoadGate(header.Settings.Gate, b.req.Alias(), b.Tasks() > 1); err != nil {
		return fmt.Errorf("the baseline that run %s began with cannot be read: %w\ngive it again with --baseline", first.ID, err)
	}
	return nil
}

// Close lets go of the runs.
func (b *Batch) Close() {
	if b.proxy != nil {
		b.proxy.Close()
	}
	for _, r := range b.Runs {
		r.close()
	}
	// Only now is it certain that a file from before the batch is not one that another run is writing.
	workspace.Open(b.req.Workspace).Sweep(b.began)
	scratch.Sweep()
}

// Progress returns the results so far, and how many there are to be.
func (b *Batch) Progress() (done []report.CaseResult, total int) {
	for _, r := range b.Runs {
		if r.Report != nil {
			done = append(done, r.Report.Cases...)
			total += len(r.Report.Cases)
		} else {
			set := r.answers()
			done = append(done, set.Results()...)
			total += len(set.Cases)
		}
	}
	return done, total
}

// BySolution returns a list of runs for each solution of the request, or for each of its variants, on each task.
func (b *Batch) BySolution() (solutions [][]*Run) {
	for i, r := range b.Runs {
		if i == 0 || r.Dir.Key != b.Runs[i-1].Dir.Key || r.Dir.Alias != b.Runs[i-1].Dir.Alias || !maps.Equal(r.Header.Run.Variant, b.Runs[i-1].Header.Run.Variant) {
			solutions = append(solutions, nil)
		}
		last := &solutions[len(solutions)-1]
		*last = append(*last, r)
	}
	return solutions
}

// Pending returns the runs that have no report yet.
func (b *Batch) Pending() []*Run {
	return slices.DeleteFunc(slices.Clone(b.Runs), func(r *Run) bool { return r.Report != nil })
}
