package proxy

import (
	"context"
	"math"
	"slices"
	"sync"
	"time"
)

const (
	// FirstWindow is a size that any server bears, and at which a wrong key costs little.
	FirstWindow = 4
	// MostWindow bounds the size, and with it the cases under way.
	MostWindow = 256
)

// window finds how many calls to one model a server really works on at once.
//
// It tries a larger size, and keeps that if the calls are seen to be served side by side and their pace holds. A server that
// only queues them shows its number of slots, and the window settles on that. It then tries a little more, ever more rarely.
type window struct {
	// isCautious halves each step up, where too wide a step would cost more than a 429.
	isCautious bool

	mu      sync.Mutex
	waiting []chan *flight
	// flights have a place in the window. Landed are the latest that were answered.
	flights, landed []*flight
	now, before     *stage
	// proven is the most calls that were seen to be served at once.
	proven int
	// rest is how many windows' worth of calls go by between trials. It is 0 before the first.
	rest int
	// quickest and slowest are the waits for a first word, of calls that cannot have been in a queue.
	quickest, slowest time.Duration
}

// stage is the time for which the window has one size.
type stage struct {
	size    int
	isTrial bool
	// keptPace is set once its calls have been seen to be about as quick as those before.
	keptPace bool
	// The rest is about the calls that were both sent and answered in it.
	answered, beyond, served int
	took                     time.Duration
	tokens                   int64
}

func (s *stage) pace() float64 { return float64(s.took) / float64(max(s.tokens, 1)) }

// newWindow lets a small server answer one call alone first, which shows how long a call takes that has not queued.
func newWindow(mayBeSmall, hasBudget bool) *window {
	w := &window{isCautious: mayBeSmall || hasBudget, now: &stage{size: FirstWindow, isTrial: true}, before: &stage{size: 1}, rest: 2}
	if mayBeSmall {
		w.now = &stage{size: 1}
		w.rest = 0
	}
	return w
}

func (w *window) size() int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.now.size
}

// tryEnter takes a place if that needs no waiting.
func (w *window) tryEnter() *flight {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.waiting) > 0 || len(w.flights) >= w.now.size {
		return nil
	}
	return w.admit()
}

func (w *window) admit() *flight {
	f := &flight{window: w}
	w.flights = append(w.flights, f)
	return f
}

// enter waits for a place, in the order of coming.
func (w *window) enter(ctx context.Context) (*flight, error) {
	turn := make(chan *flight, 1)
	w.mu.Lock()
	w.waiting = append(w.waiting, turn)
	w.admitWaiting()
	w.mu.Unlock()
	select {
	case f := <-turn:
		return f, nil
	case <-ctx.Done():
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.waiting = slices.DeleteFunc(w.waiting, func(other chan *flight) bool { return other == turn })
	if len(turn) > 0 {
		w.remove(<-turn)
	}
	return nil, ctx.Err()
}

func (w *window) admitWaiting() {
	for len(w.waiting) > 0 && len(w.flights) < w.now.size {
		w.waiting[0] <- w.admit()
		w.waiting = w.waiting[1:]
	}
}

func (w *window) remove(f *flight) {
	w.flights = slices.DeleteFunc(w.flights, func(other *flight) bool { return other == f })
	w.noteQueueMoved()
	w.admitWaiting()
}

// weigh decides on the size, after an answer to a call of the present stage.
func (w *window) weigh() {
	now, before := w.now, w.before
	if w.rest == 0 {
		w.rest = 2
		w.try(FirstWindow)
		return
	}
	if !now.isTrial {
		if now.answered >= w.rest*now.size && now.size < MostWindow {
			w.try(now.size + max(now.size/4, 1))
		}
		return
	}
	// A model on a GPU slows a little with each call that it takes on, and still gets more done.
	step := float64(now.size) / float64(before.size)
	allowed := 1.1 * math.Sqrt(min(step, 2))
	if now.size <= FirstWindow { // where any clear gain is worth having
		allowed = step / 1.15
	}
	if now.answered >= FirstWindow && (before.answered == 0 || now.pace() <= allowed*before.pace()) {
		now.keptPace = true
	}
	isServed := now.served > before.size && 4*now.served >= 3*now.size
	switch {
	case now.keptPace && isServed && now.size < MostWindow:
		w.rest = 2
		w.try(now.size * w.growth())
	case now.beyond < now.size+FirstWindow:
	case now.pace() <= 1.03*before.pace(): // so nothing has queued
		w.settle(now.size)
	case now.keptPace:
		w.settle(now.served)
	default:
		// By Little's law, this many calls at the earlier pace would get as much done.
		enough := int(float64(now.size) * before.pace() / now.pace())
		w.settle(min(now.served, max(enough, before.size)))
	}
}

// growth is the factor for the next trial. It is lower among the sizes that a server on one machine has.
func (w *window) growth() int {
	factor := 8
	if w.now.size < 16 {
		factor /= 2
	}
	if w.isCautious {
		factor /= 2
	}
	return factor
}

func (w *window) try(size int) {
	w.before = w.now
	w.now = &stage{size: min(size, MostWindow), isTrial: true}
}

func (w *window) settle(size int) {
	w.now = &stage{size: max(size, 1)}
	w.proven = min(w.proven, w.now.size)
	w.rest = min(4*w.rest, 1<<10)
}

// refused takes the window down to the calls that are still under way. As the limit may be on
// their rate, which the pacer keeps to, it stays wide enough for as many as were served before.
func (w *window) refused(f *flight) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if size := max(len(w.flights)-1, w.proven, 1); size < w.now.size {
		w.now = &stage{size: size}
		w.rest = 2
	}
	w.remove(f)
}
