package hub

import (
	"context"
	"runtime/debug"
	"slices"
	"time"
)

// A request takes several times the memory of the text that it reads. Past SmallBytes of that, only a few
// requests go on at once, and past mediumBytes only one.
const (
	SmallBytes   = 1 << 20
	mediumBytes  = 4 << 20
	mediumAtOnce = 4
	longestWait  = 10 * time.Second
)

// ErrBusy is the refusal of a request that has waited too long for memory.
var ErrBusy = &Error{Unavailable, "the server is busy with other large requests; try again", 5}

// Hold is the memory of one request, which uses it from one goroutine.
type Hold struct {
	bytes  int64
	places []chan struct{}
}

type holdKey struct{}

// WithHold returns a context in which Reserve counts. Release the hold once all that was read is garbage.
func WithHold(ctx context.Context) (context.Context, *Hold) {
	hold := &Hold{}
	return context.WithValue(ctx, holdKey{}, hold), hold
}

// KeepsOthersWaiting reports whether the hold has a place.
func (hold *Hold) KeepsOthersWaiting() bool { return len(hold.places) > 0 }

// Release lets the next request go on.
func (hold *Hold) Release() {
	hold.shed()
	for _, place := range hold.places {
		<-place
	}
	*hold = Hold{}
}

// shed gives a large request's garbage back at once, or its next step's memory would come on top of that.
func (hold *Hold) shed() {
	if hold.isLarge() {
		debug.FreeOSMemory()
	}
}

func (hold *Hold) isLarge() bool { return hold != nil && hold.bytes > 4*mediumBytes }

func holdOf(ctx context.Context) *Hold {
	hold, _ := ctx.Value(holdKey{}).(*Hold)
	return hold
}

// Reserve waits until the request may read so many more bytes.
func (h *Hub) Reserve(ctx context.Context, bytes int64) error {
	hold := holdOf(ctx)
	if hold == nil {
		return nil
	}
	place := h.medium
	if hold.bytes+bytes > mediumBytes {
		place = h.large
	}
	if hold.bytes+bytes > SmallBytes && !slices.Contains(hold.places, place) {
		select {
		case place <- struct{}{}:
			hold.places = append(hold.places, place)
		case <-time.After(longestWait):
			return ErrBusy
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	hold.bytes += bytes
	return nil
}
