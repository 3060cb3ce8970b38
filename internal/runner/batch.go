package runner

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"

	"trapstreet/internal/env/proc"
	"trapstreet/internal/provider/proxy"
	"trapstreet/internal/report"
)

// Batch is the runs of one command: each repeat of each solution. They share jobs and a budget.
// Close it when done.
type Batch struct {
	Runs   []*Run
	Budget proxy.Budget
}

// Close lets go of the runs.
func (b *Batch) Close() {
	for _, r := range b.Runs {
		r.Close()
	}
}

// Standing returns the results so far, and how many there are to be.
func (b *Batch) Standing() (done []report.CaseResult, total int) {
	for _, r := range b.Runs {
		if r.Report != nil {
			done, total = append(done, r.Report.Cases...), total+len(r.Report.Cases)
		} else {
			done, total = append(done, r.finishedCases()...), total+len(r.cases)
		}
	}
	return done, total
}

// Pending returns the runs that have no report yet.
func (b *Batch) Pending() []*Run {
	return slices.DeleteFunc(slices.Clone(b.Runs), func(r *Run) bool { return r.Report != nil })
}

// turn is a case of a run. A run without cases gets one turn, to finish in.
type turn struct {
	run   *Run
	index int
	left  *atomic.Int64
}

// Execute does what the runs still lack, and writes each one's report as soon as it can. OnCase
// hears of each case as it finishes, from any goroutine. After an error the runs can be resumed.
func (b *Batch) Execute(ctx context.Context, onCase func(report.CaseResult)) error {
	var turns []turn
	jobs := 0
	for _, r := range b.Pending() {
		// Without -j, the solution that allows the fewest decides.
		jobs, r.interrupted = min(cmp.Or(jobs, r.Header.Run.Jobs), r.Header.Run.Jobs), ctx
		b.Budget.Limit = max(b.Budget.Limit, r.settings.Budget)
		if err := r.startMeter(&b.Budget); err != nil {
			return err
		}
		left := new(atomic.Int64)
		for i := range max(len(r.cases), 1) {
			turns = append(turns, turn{r, i, left})
			left.Add(1)
		}
	}
	for _, r := range b.Runs {
		r.countSpending(&b.Budget)
	}

	procs := proc.NewSupervisor()
	defer procs.Close()
	return InParallel(len(turns), jobs, func(i int) error {
		t := turns[i]
		if t.index < len(t.run.cases) {
			c := t.run.cases[t.index]
			advanced, err := t.run.advance(ctx, procs, &b.Budget, c)
			if err != nil {
				return err
			}
			if result, _ := t.run.result(c.ID); advanced {
				onCase(result)
			}
		}
		if t.left.Add(-1) > 0 {
			return nil
		}
		return t.run.finish(ctx, procs)
	})
}
