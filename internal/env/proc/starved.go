package proc

import (
	"runtime"
	"time"
)

// demand is what a tree of processes wants of the processors.
type demand struct {
	// ready counts the threads that are running or wait to, and used is all the processor time so far.
	ready int
	used  time.Duration
}

// starvation adds up the time that a tree has lost to a busy machine.
type starvation struct {
	lost   time.Duration
	lastAt time.Time
	used   time.Duration
}

// observe takes the tree to have wanted, since the last look, what it wants now. A tree that sleeps loses nothing.
func (s *starvation) observe(now time.Time, d demand) {
	if d.ready > 0 {
		alone := max(d.used-s.used, 0) / time.Duration(min(d.ready, runtime.GOMAXPROCS(0)))
		s.lost += max(now.Sub(s.lastAt)-alone, 0)
	}
	s.lastAt = now
	s.used = d.used
}
