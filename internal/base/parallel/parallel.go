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
	return Relay(n, Fixed(jobs), func(i int, _ func()) error { return work(i) })
}

// Relay is Do for a number of jobs that may change, and for work that may call makeRoom, on its own goroutine, to no longer count among them.
func Relay(n int, jobs func() int, work func(i int, makeRoom func()) error) error {
	r := &relay{n: n, jobs: jobs, work: work}
	r.mu.Lock()
	r.fill()
	r.mu.Unlock()
	r.workers.Wait()
	return r.failure
}

type relay struct {
	n       int
	jobs    func() int
	work    func(i int, makeRoom func()) error
	workers sync.WaitGroup

	mu            sync.Mutex
	next, counted int
	failure       error
}

// take returns the next item, if there is room for it.
func (r *relay) take() (i int, ok bool) {
	if r.failure != nil || r.next == r.n || r.counted >= r.jobs() {
		return 0, false
	}
	r.next++
	r.counted++
	return r.next - 1, true
}

// fill starts a worker on each item that there is room for.
func (r *relay) fill() {
	for i, ok := r.take(); ok; i, ok = r.take() {
		r.workers.Go(func() { r.workFrom(i) })
	}
}

func (r *relay) workFrom(i int) {
	for ok := true; ok; {
		isCounted := true
		uncount := func() {
			if isCounted {
				r.counted--
			}
			isCounted = false
		}
		err := r.work(i, func() {
			r.mu.Lock()
			defer r.mu.Unlock()
			uncount()
			r.fill()
		})
		r.mu.Lock()
		uncount()
		if r.failure == nil {
			r.failure = err
		}
		i, ok = r.take()
		r.fill()
		r.mu.Unlock()
	}
}

// Fixed is a number of jobs that does not change.
func Fixed(jobs int) func() int { return func() int { return jobs } }

// OnAllCores is Do for work that needs a processor, and cannot fail.
func OnAllCores(n int, work func(i int)) {
	_ = Do(n, runtime.GOMAXPROCS(0), func(i int) error {
		work(i)
		return nil
	})
}
