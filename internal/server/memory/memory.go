// Package memory bounds the server's memory, by letting only a few large requests go on at once.
package memory

import (
	"context"
	"errors"
	"runtime/debug"
	"slices"
	"time"
)

// A request takes several times the memory of the text that it reads. Past SmallBytes of that, only a few
// requests go on at once, and past MediumBytes only one.
const (
	SmallBytes   = 1 << 20
	MediumBytes  = 4 << 20
	mediumAtOnce = 4
	longestWait  = 10 * time.Second
)

// ErrBusy is the refusal of a request that has waited too long for memory.
var ErrBusy = errors.New("the server is busy with other large requests; try again")

// Gate has the places that large requests take.
type Gate struct{ medium, large chan struct{} }

// NewGate makes the gate of one server.
func NewGate() *Gate {
	return &Gate{medium: make(chan struct{}, mediumAtOnce), large: make(chan struct{}, 1)}
}

// Hold is the memory of one request, which uses it from one goroutine.
type Hold struct {
	gate   *Gate
	bytes  int64
	places []chan struct{}
}

type holdKey struct{}

// Hold returns a context in which Reserve counts. Release the hold once all that was read is garbage.
func (g *Gate) Hold(ctx context.Context) (context.Context, *Hold) {
	hold := &Hold{gate: g}
	return context.WithValue(ctx, holdKey{}, hold), hold
}

// Release lets the next request go on.
func (h *Hold) Release() {
	h.collect()
	for _, place := range h.places {
		<-place
	}
	*h = Hold{gate: h.gate}
}

func (h *Hold) collect() {
	if h.isLarge() {
		debug.FreeOSMemory()
	}
}

func (h *Hold) isLarge() bool { return h != nil && h.bytes > 4*MediumBytes }

func holdOf(ctx context.Context) *Hold {
	hold, _ := ctx.Value(holdKey{}).(*Hold)
	return hold
}

// Reserve waits until the request may read this many more bytes. Without a hold, it does nothing.
func Reserve(ctx context.Context, bytes int64) error {
	hold := holdOf(ctx)
	if hold == nil {
		return nil
	}
	total := hold.bytes + bytes
	place := hold.gate.medium
	if total > MediumBytes {
		place = hold.gate.large
	}
	if total > SmallBytes && !slices.Contains(hold.places, place) {
		select {
		case place <- struct{}{}:
			hold.places = append(hold.places, place)
		case <-time.After(longestWait):
			return ErrBusy
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	hold.bytes = total
	return nil
}

// Await is Reserve for work that no request waits for. It waits until ctx ends.
func Await(ctx context.Context, bytes int64) error {
	for {
		err := Reserve(ctx, bytes)
		if !errors.Is(err, ErrBusy) {
			return err
		}
	}
}

// KeepsOthersWaiting reports whether the request has a place.
func KeepsOthersWaiting(ctx context.Context) bool {
	hold := holdOf(ctx)
	return hold != nil && len(hold.places) > 0
}

// IsLarge reports whether the request holds enough that its garbage matters.
func IsLarge(ctx context.Context) bool { return holdOf(ctx).isLarge() }

// Collect gives a large request's garbage back at once, or its next step's memory would come on top of that.
func Collect(ctx context.Context) { holdOf(ctx).collect() }
