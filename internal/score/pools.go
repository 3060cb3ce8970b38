package score

import (
	"runtime"
	"sync"

	"trapstreet/internal/base/parallel"
	"trapstreet/internal/score/judges"
)

// Jobs is how many cases a loop has under way. Both numbers may change as it goes.
type Jobs struct {
	Cases func() int
	// Asking, if set, is how many more may be with a judge that asks a model. While it is 0, such a case keeps its place.
	Asking func() int
}

// FixedJobs is a number for all.
func FixedJobs(jobs int) Jobs { return Jobs{Cases: parallel.Fixed(jobs)} }

// pool bounds the judges of one sort that are at work. Waiting for it comes before a judge's clocks are started.
type pool struct {
	size func() int

	mu    sync.Mutex
	freed sync.Cond
	used  int
}

func newPool(size func() int) *pool {
	p := &pool{size: size}
	p.freed.L = &p.mu
	return p
}

// enter need not heed a context, as those who are in the pool do.
func (p *pool) enter() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for p.used >= max(p.size(), 1) {
		p.freed.Wait()
	}
	p.used++
}

func (p *pool) leave() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.used--
	p.freed.Broadcast()
}

// processors is for judges that run code. Tests that ran as wide as the calls to a model would starve each other.
// There is one for all runs of the process, as they share the cores.
var processors = newPool(func() int { return runtime.GOMAXPROCS(0) })

// lane is a case's place among the jobs of a loop.
type lane struct {
	// asking is nil where a judge that asks a model keeps the place.
	asking   *pool
	makeRoom func()
}

func (j Jobs) askingPool() *pool {
	if j.Asking == nil {
		return nil
	}
	return newPool(j.Asking)
}

// toJudge moves the case to the pool that its judge needs, if any, and lets the next case begin.
func (l lane) toJudge(needs judges.Needs) (leave func()) {
	var into *pool
	switch {
	case needs.Processor:
		into = processors
	case needs.Model && l.asking != nil && l.asking.size() > 0:
		into = l.asking
	default:
		return func() {}
	}
	into.enter()
	if !needs.Environment { // the jobs are also how many of those the machine has room for
		l.makeRoom()
	}
	return into.leave
}
