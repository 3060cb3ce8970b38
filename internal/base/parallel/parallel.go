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
	return Relay(n, jobs, func(i int, _ func()) error { return work(i) })
}

// Relay is Do for work that may call makeRoom, on its own goroutine, to no longer count among the jobs.
func Relay(n, jobs int, work func(i int, makeRoom func()) error) error {
	var (
		mu      sync.Mutex
		next    int
		failure error
		workers sync.WaitGroup
	)
	take := func() (int, bool) {
		mu.Lock()
		defer mu.Unlock()
		next++
		return next - 1, failure == nil && next <= n
	}
	fail := func(err error) {
		mu.Lock()
		defer mu.Unlock()
		if failure == nil {
			failure = err
		}
	}
	var worker func()
	worker = func() {
		isReplaced := false
		makeRoom := sync.OnceFunc(func() {
			isReplaced = true
			workers.Go(worker)
		})
		for !isReplaced {
			i, ok := take()
			if !ok {
				return
			}
			if err := work(i, makeRoom); err != nil {
				fail(err)
			}
		}
	}
	for range min(jobs, n) {
		workers.Go(worker)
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
