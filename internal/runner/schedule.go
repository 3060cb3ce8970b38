package runner

import (
	"context"
	"sync"

	"trapstreet/internal/proc"
	"trapstreet/internal/report"
)

// Execute does what the run still lacks and writes its report. OnCase hears of each case as it
// finishes, from any goroutine. After an error the run can be resumed.
func (r *Run) Execute(ctx context.Context, onCase func(report.Case)) error {
	procs := proc.NewSupervisor()
	defer procs.Close()
	err := InParallel(len(r.cases), r.Header.Run.Jobs, func(i int) error {
		advanced, err := r.advance(ctx, procs, r.cases[i])
		if advanced && err == nil {
			result, _ := r.result(r.cases[i].ID)
			onCase(result)
		}
		return err
	})
	if err != nil {
		return err
	}
	return r.finish(ctx, procs)
}

// InParallel calls work for 0 to n-1, starting them in order, so many at a time. After an error
// nothing new starts, but what has started is left to finish: it may have been paid for.
func InParallel(n, jobs int, work func(i int) error) error {
	var (
		mu      sync.Mutex
		next    int
		failure error
		workers sync.WaitGroup
	)
	take := func(last error) (int, bool) {
		mu.Lock()
		defer mu.Unlock()
		if failure == nil {
			failure = last
		}
		next++
		return next - 1, failure == nil && next <= n
	}
	for range min(jobs, n) {
		workers.Go(func() {
			for i, ok := take(nil); ok; {
				i, ok = take(work(i))
			}
		})
	}
	workers.Wait()
	return failure
}
