package proc

import (
	"context"
	"sync"
	"syscall"
	"time"
)

const (
	// grace is how long a stopped process has between TERM and KILL.
	grace = 2 * time.Second
	// leftoverGrace is the same for children that outlive a process which ended by itself.
	leftoverGrace = 100 * time.Millisecond
	// checkEvery is how often output is measured against its limit.
	checkEvery = 50 * time.Millisecond
)

type stopReason int

const (
	notStopped stopReason = iota
	timedOut
	printedTooMuch
	overLimit
	halted
	interrupted
)

// watch stops a tree of processes that runs too long, takes too much or is no longer wanted.
// It is driven by a timer, so a quick process never wakes another thread.
type watch struct {
	signal   func(syscall.Signal)
	tree     mark
	spec     Spec
	streams  streams
	deadline time.Time
	release  func() bool

	mu        sync.Mutex
	timer     *time.Timer
	finished  bool
	reason    stopReason
	killAt    time.Time
	checks    int
	overLimit error
	starved   starvation
}

func startWatch(ctx context.Context, signal func(syscall.Signal), tree mark, spec Spec, streams streams) *watch {
	w := &watch{signal: signal, tree: tree, spec: spec, streams: streams, deadline: time.Now().Add(spec.Timeout)}
	w.starved.lastAt = time.Now()
	w.mu.Lock()
	defer w.mu.Unlock()
	w.timer = time.AfterFunc(min(checkEvery, spec.Timeout), w.check)
	w.release = context.AfterFunc(ctx, func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.stop(interrupted)
	})
	return w
}

func (w *watch) check() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.checks++
	if w.spec.AsIfAlone && w.checks%2 == 0 && !w.finished {
		w.starved.observe(time.Now(), w.tree.demand())
	}
	left := time.Until(w.deadline) + w.starved.lost
	if w.spec.Paused != nil {
		left += w.spec.Paused()
	}
	switch {
	case w.finished:
	case w.reason != notStopped && time.Now().Before(w.killAt):
		w.timer.Reset(time.Until(w.killAt))
	case w.reason != notStopped:
		w.signal(syscall.SIGKILL)
	case w.spec.Halted != nil && w.spec.Halted() != "":
		w.stop(halted)
	case left <= 0:
		w.stop(timedOut)
	case w.streams.overLimit(w.spec):
		w.stop(printedTooMuch)
	case w.passedLimit():
		w.stop(overLimit)
	default:
		w.timer.Reset(min(checkEvery, left))
	}
}

func (w *watch) stop(reason stopReason) {
	if w.finished || w.reason != notStopped {
		return
	}
	wait := grace
	if reason == printedTooMuch || reason == overLimit {
		wait = leftoverGrace // it would go on filling the disk, or the memory
	}
	w.reason = reason
	w.killAt = time.Now().Add(wait)
	w.signal(syscall.SIGTERM)
	w.timer.Reset(wait)
}

func (w *watch) passedLimit() bool {
	if w.spec.Limits.isSet() && w.checks%2 == 0 {
		w.overLimit = w.spec.Limits.check(w.tree, w.checks%40 == 0)
	}
	return w.overLimit != nil
}

// finish ends the watch. It returns why the group was stopped and when its time is up.
func (w *watch) finish() (stopReason, time.Time) {
	w.release()
	w.mu.Lock()
	defer w.mu.Unlock()
	w.finished = true
	w.timer.Stop()
	if w.reason == notStopped {
		w.killAt = time.Now().Add(leftoverGrace)
	}
	return w.reason, w.killAt
}

// endGroup ends what is left of a group whose leader has exited.
func endGroup(group int, alreadyTold bool, killAt time.Time) {
	if !alreadyTold && syscall.Kill(-group, syscall.SIGTERM) != nil {
		return
	}
	if !awaitGroup(group, killAt) {
		_ = syscall.Kill(-group, syscall.SIGKILL)
		awaitGroup(group, time.Now().Add(leftoverGrace))
	}
}

// awaitGroup collects the members that became our children, and reports whether all are gone.
func awaitGroup(group int, until time.Time) bool {
	for {
		if pid, _ := syscall.Wait4(-group, nil, syscall.WNOHANG, nil); pid > 0 {
			continue
		}
		if syscall.Kill(-group, 0) != nil {
			return true
		}
		if time.Now().After(until) {
			return false
		}
		time.Sleep(time.Millisecond)
	}
}
