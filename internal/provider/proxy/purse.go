package proxy

import (
	"context"
	"errors"
	"sync"
)

// Purse is money that cannot be overspent: a call takes out its worst case before it is sent, and gives back what it did not use.
type Purse struct {
	mu   sync.Mutex
	left float64
	// out counts the calls that have yet to give back. Returned is closed when one does.
	out      int
	returned chan struct{}
}

// NewPurse returns one that holds this sum in dollars.
func NewPurse(usd float64) *Purse { return &Purse{left: usd, returned: make(chan struct{})} }

var errTooDear = errors.New("too dear")

// take waits while other calls may yet give back enough.
func (p *Purse) take(ctx context.Context, usd float64) error {
	for {
		returned, err := p.tryToTake(usd)
		if returned == nil {
			return err
		}
		select {
		case <-returned:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (p *Purse) tryToTake(usd float64) (tryAgain <-chan struct{}, _ error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case usd <= max(p.left, 0):
		p.left -= usd
		p.out++
		return nil, nil
	case p.out == 0:
		return nil, errTooDear
	default:
		return p.returned, nil
	}
}

func (p *Purse) giveBack(usd float64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.left += usd
	p.out--
	close(p.returned)
	p.returned = make(chan struct{})
}
