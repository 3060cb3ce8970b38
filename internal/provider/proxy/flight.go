package proxy

import (
	"cmp"
	"slices"
	"time"
)

// sameBurst is the time within which calls may reach a server in any order.
const sameBurst = 50 * time.Millisecond

// flight is a call that has a place in a window. A nil one is that of a call which goes by none.
type flight struct {
	window *window
	stage  *stage
	// load counts the calls that were at the server when it was sent, with itself.
	load                  int
	sent, firstWord, done time.Time
	// mayQueue is set when the load was more than the server is known to take. Reached is when enough of those before it had ended.
	mayQueue bool
	reached  time.Time
	// isFirst is set for one that was sent before any answer had come.
	isFirst bool
	// queued is how long it is taken to have stood in the server's queue, which is known with its first word.
	queued time.Duration
}

// send reports whether the call may be about to stand in a queue.
func (f *flight) send(at time.Time) bool {
	if f == nil {
		return false
	}
	w := f.window
	w.mu.Lock()
	defer w.mu.Unlock()
	f.stage, f.sent = w.now, at
	for _, other := range w.flights {
		if !other.sent.IsZero() {
			f.load++
		}
	}
	f.isFirst = w.proven == 0
	f.mayQueue = len(w.flights) > max(w.proven, 1) // those that are about to be sent may overtake it
	for _, other := range w.flights {              // which this one may overtake on the way
		other.mayQueue = other.mayQueue || f.mayQueue && at.Sub(other.sent) < sameBurst/10
	}
	return f.mayQueue && !f.isFirst
}

// noteQueueMoved marks the calls that a server with the proven number of slots would now be working on.
func (w *window) noteQueueMoved() {
	slots := max(w.proven, 1)
	for _, f := range w.flights {
		if f.sent.IsZero() || slots == 0 {
			continue
		}
		slots--
		if f.mayQueue && f.reached.IsZero() {
			f.reached = time.Now()
		}
	}
}

// hear notes the reply's first word, and returns how long the call clearly stood in a queue.
func (f *flight) hear() time.Duration {
	if f == nil {
		return 0
	}
	w := f.window
	w.mu.Lock()
	defer w.mu.Unlock()
	if !f.firstWord.IsZero() {
		return 0
	}
	f.firstWord = time.Now()
	wait, own := f.firstWord.Sub(f.sent), f.firstWord.Sub(f.reached)
	if w.quickest == 0 || wait < w.quickest {
		w.quickest = max(wait, 1)
	}
	wasServedAtOnce := f.reached.IsZero() || own < w.quickest/2
	if wasServedAtOnce && !f.isFirst && f.load <= w.proven {
		w.slowest = max(w.slowest, wait)
	}
	if w.proven == 1 && len(w.landed) >= FirstWindow { // one slot, where every call so far may have queued
		w.slowest = max(w.slowest, w.quickest)
	}
	if wasServedAtOnce {
		return 0
	}
	f.queued = wait - own
	if w.slowest > 0 && wait > w.slowest*3/2 && own < w.slowest*3/2 {
		f.queued = 0
		return wait - own
	}
	return 0
}

// excused is the time that the call may have stood in a queue, beyond what hear has returned. It counts towards no time limit.
func (f *flight) excused() time.Duration {
	w := f.window
	w.mu.Lock()
	defer w.mu.Unlock()
	switch {
	case !f.mayQueue || w.quickest == 0: // a server that has never answered is not excused
		return 0
	case !f.firstWord.IsZero() || !f.done.IsZero():
		return f.queued
	default:
		return cmp.Or(f.reached, time.Now()).Sub(f.sent)
	}
}

// land gives up the place. Tokens are those of the answer, or 0 for a call that got none.
func (f *flight) land(tokens int64) {
	if f == nil {
		return
	}
	w := f.window
	w.mu.Lock()
	defer w.mu.Unlock()
	defer w.remove(f)
	f.done = time.Now()
	if tokens == 0 || f.firstWord.IsZero() {
		return
	}
	served := w.servedBeside(f)
	w.proven = max(w.proven, served)
	w.landed = append(w.landed[max(len(w.landed)-MostWindow, 0):], f)

	s := w.now
	s.served = max(s.served, served)
	if f.stage != s {
		return
	}
	s.answered++
	s.took += f.done.Sub(f.sent)
	s.tokens += tokens
	if f.load > w.before.size {
		s.beyond++
	}
	w.weigh()
}

// servedBeside counts the calls that the server was certainly working on at a moment when it worked on this one. Those
// are the ones that were about to answer or were answering, and, as queues are served in order, those sent well before it.
func (w *window) servedBeside(f *flight) (most int) {
	since := func(f *flight) time.Time { return f.firstWord.Add(-w.quickest * 85 / 100) }
	half := f.done.Sub(since(f)) / 2
	for _, moment := range []time.Time{since(f).Add(min(half, sameBurst)), since(f).Add(half)} {
		count := 0
		for _, other := range slices.Concat(w.flights, w.landed) {
			isThere := !other.sent.IsZero() && (other.done.IsZero() || !other.done.Before(moment))
			isAnswering := !other.firstWord.IsZero() && !since(other).After(moment)
			if isThere && (isAnswering || f.sent.Sub(other.sent) > sameBurst) {
				count++
			}
		}
		most = max(most, count)
	}
	return most
}
