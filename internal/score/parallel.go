package score

import (
	"sync"
)

// inParallel calls work for 0 to n-1, starting them in order, so many at a time. After an error
// nothing new starts, but what has started is left to finish: it may have been paid for.
// Unlike errgroup, a worker takes its own next item, so a quick case wakes no other thread.
func inParallel(n, jobs int, work func(i int) error) error {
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
