package store

import (
	"cmp"
	"context"
	"errors"
	"sync"
)

// groupCommit is the small changes that wait for a transaction. Whoever has the turn makes them all.
type groupCommit struct {
	turn chan struct{}

	mu      sync.Mutex
	waiting []*pendingWrite
}

type pendingWrite struct {
	change func(context.Context, Queries) error
	done   chan error
}

// WriteTogether is Write for changes that are small and many. Those that arrive while one transaction goes
// to disk share the next. A change may return ErrNotFound before it has written anything; any other error fails them all.
func (s *Store) WriteTogether(ctx context.Context, change func(context.Context, Queries) error) error {
	c := &s.groupCommit
	mine := &pendingWrite{change, make(chan error, 1)}
	c.mu.Lock()
	c.waiting = append(c.waiting, mine)
	c.mu.Unlock()
	select {
	case err := <-mine.done:
		return err
	case c.turn <- struct{}{}:
	}
	defer func() { <-c.turn }()
	c.mu.Lock()
	all := c.waiting
	c.waiting = nil
	c.mu.Unlock()
	if len(all) > 0 { // or the last turn has just made this change
		s.writeAll(context.WithoutCancel(ctx), all)
	}
	return <-mine.done
}

func (s *Store) writeAll(ctx context.Context, all []*pendingWrite) {
	outcomes := make([]error, len(all))
	err := s.Write(ctx, func(q Queries) error {
		for i, each := range all {
			outcomes[i] = each.change(ctx, q)
			if outcomes[i] != nil && !errors.Is(outcomes[i], ErrNotFound) {
				return outcomes[i]
			}
		}
		return nil
	})
	for i, each := range all {
		each.done <- cmp.Or(err, outcomes[i])
	}
}
