package score

import (
	"context"
	"sync"

	"trapstreet/internal/base/parallel"
	"trapstreet/internal/task"
)

// LoopUntil is Loop for sets that have the same cases, and may not need them all. It takes the cases in
// the given order, and asks enough about each in that order, once all sets have done it, however they
// finish. After a yes no case is begun; one that any set has begun is done by all.
func LoopUntil(ctx context.Context, jobs Jobs, order []task.Case, enough func(caseID string) (bool, error), sets ...Set) error {
	f := &front{order: order, enough: enough, sets: len(sets), done: make([]int, len(order))}
	f.moved.L = &f.mu
	for place, c := range order { // before the runs were stopped and resumed
		for _, s := range sets {
			if _, solved := s.result(c); solved || s.Journal.Progress().Solving[c.ID] != nil {
				f.begun = place + 1
			}
		}
	}
	asking := jobs.askingPool()
	err := parallel.Relay(len(order)*len(sets), jobs.Cases, func(i int, makeRoom func()) error {
		place := i / len(sets)
		if !f.admit(place) {
			return nil
		}
		return f.finished(place, sets[i%len(sets)].advance(ctx, order[place], lane{asking, makeRoom}))
	})
	for i := 0; i < len(sets) && err == nil; i++ {
		err = sets[i].finish(ctx)
	}
	return err
}

// front is how far LoopUntil has come in its order.
type front struct {
	order  []task.Case
	enough func(caseID string) (bool, error)
	sets   int

	mu    sync.Mutex
	moved sync.Cond
	// done counts the sets that have done each case. begun and asked count the cases that have been started, and asked about.
	done            []int
	begun, asked    int
	stopped, failed bool
}

// lead is how many cases may be begun beyond those that have been asked about. The next of them could be the
// last that is needed, so this is what may be paid for in vain.
func (f *front) lead() int { return 8 + f.asked*3/10 }

func (f *front) admit(place int) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	for place >= f.asked+f.lead() && !f.stopped && !f.failed {
		f.moved.Wait()
	}
	if !f.stopped && !f.failed {
		f.begun = max(f.begun, place+1)
	}
	return place < f.begun && !f.failed
}

func (f *front) finished(place int, err error) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	defer f.moved.Broadcast()
	for f.done[place]++; err == nil && !f.stopped && !f.failed && f.asked < len(f.order) && f.done[f.asked] == f.sets; f.asked++ {
		f.stopped, err = f.enough(f.order[f.asked].ID)
	}
	f.failed = f.failed || err != nil
	return err
}
