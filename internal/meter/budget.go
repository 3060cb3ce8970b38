package meter

import (
	"fmt"
	"sync"

	"trapstreet/internal/prices"
	"trapstreet/internal/words"
)

// Budget counts what has been spent, and says when no more may be.
type Budget struct {
	// Limit is in dollars; 0 is none.
	Limit float64

	mu       sync.Mutex
	spent    float64
	unpriced string
}

// Exhausted is why a budget allows no more.
type Exhausted string

func (e Exhausted) Error() string { return string(e) }

// Add counts dollars that were spent before.
func (b *Budget) Add(usd float64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.spent += usd
}

// Count counts a call.
func (b *Budget) Count(call prices.Call) {
	if call.USD != nil {
		b.Add(*call.USD)
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if !call.Unmetered {
		b.unpriced = fmt.Sprintf("%s model %q", call.Seller, call.Model)
	}
}

// Spent returns the dollars so far.
func (b *Budget) Spent() float64 {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.spent
}

// Check returns an Exhausted once nothing more may be spent.
func (b *Budget) Check() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch {
	case b.Limit == 0:
		return nil
	case b.unpriced != "":
		return Exhausted(fmt.Sprintf("the budget cannot be kept: the %s has no known price\n"+
			"run tp prices update, or add it to %s", b.unpriced, prices.OwnPath()))
	case b.spent >= b.Limit*(1-1e-9):
		return Exhausted(fmt.Sprintf("the budget of %s has run out: %s is spent", words.Dollars(b.Limit), words.Dollars(b.spent)))
	default:
		return nil
	}
}
