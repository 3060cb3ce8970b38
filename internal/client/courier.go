package client

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"

	"trapstreet/internal/base/httpretry"
)

const (
	// sendEvery gathers the cases of a quick run into few requests.
	sendEvery        = 500 * time.Millisecond
	besideARunWithin = 30 * time.Second
)

// courier keeps sending beside a run. Its outcome can be read once it is done.
type courier struct {
	done    chan struct{}
	outcome error
}

// startCourier calls flush until that fails for good, and once more after ended is closed.
func startCourier(ctx context.Context, ended <-chan struct{}, flush func(context.Context) error) *courier {
	c := &courier{done: make(chan struct{})}
	go func() {
		defer close(c.done)
		waits := &backoff.ExponentialBackOff{InitialInterval: time.Second, RandomizationFactor: 0.3, Multiplier: 2, MaxInterval: 30 * time.Second}
		for {
			isLast := isClosed(ended)
			c.outcome = flush(ctx)
			pause := sendEvery
			switch {
			case isLast || ctx.Err() != nil || c.outcome != nil && !httpretry.MayPass(c.outcome):
				return
			case c.outcome != nil:
				pause = max(waits.NextBackOff(), httpretry.Wait(c.outcome))
			default:
				waits.Reset()
			}
			select {
			case <-ended:
			case <-ctx.Done():
			case <-time.After(pause):
			}
		}
	}()
	return c
}

func isClosed(signal <-chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}

// silence is how long a server has left its clients without any reply.
type silence struct{ since atomic.Pointer[time.Time] }

func (s *silence) begin() { s.since.CompareAndSwap(nil, new(time.Now())) }
func (s *silence) end()   { s.since.Store(nil) }

func (s *silence) length() time.Duration {
	if since := s.since.Load(); since != nil {
		return time.Since(*since)
	}
	return 0
}
