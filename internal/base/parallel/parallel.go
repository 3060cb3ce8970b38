// Package parallel does numbered pieces of work on several goroutines.
package parallel

import (
	"runtime"
	"sync"
)

// Do calls work for 0 to n-1, starting them in order, and at most jobs at a time. After an error
// nothing new starts, but what has started is left to finish: it may have been paid for.
// Unlike errgroup, a worker takes its own next item, so a quick one wakes no other thread.
func Do(n, jobs int, work func(i int) error) error {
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
			i, ok := take(nil)
			for ok {
				i, ok = take(work(i))
			}
		})
	}
	workers.Wait()
	return failure
}

// OnAllCores is Do for work that needs a processor, and cannot fail.
func OnAllCores(n int, work func(i int)) {
	_ = Do(n, runtime.GOMAXPROCS(0), func(i int) error {
		work(i)
		return nil
	})
}
