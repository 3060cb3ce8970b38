package proxy

import (
	"fmt"
	"sync"

	"trapstreet/internal/base/words"
	"trapstreet/internal/provider/prices"
	"trapstreet/internal/report"
)

// Budget counts what has been spent, and says when no more may be.
type Budget struct {
	// Limit is in dollars; 0 is none.
	Limit float64

	mu       sync.Mutex
	spent    float64
	unpriced string
	// unread counts the latest replies in a row that came whole and without usage.
	unread int
}

// mostUnread lets an odd reply pass, but not a provider that never says what it used.
const mostUnread = 3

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
func (b *Budget) Count(call report.Call) {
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

// countReply notes whether a reply that came whole had its usage.
func (b *Budget) countReply(hadUsage bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !hadUsage {
		b.unread++
	} else if b.unread < mostUnread {
		b.unread = 0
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
	case b.unread >= mostUnread:
		return Exhausted("the budget cannot be kept: the provider's replies do not say what they used\n" +
			"for a stream, have the solution set stream_options.include_usage; or start a run without --budget")
	case b.spent >= b.Limit*(1-1e-9):
		return Exhausted(fmt.Sprintf("the budget of %s has run out: %s is spent", words.Dollars(b.Limit), words.Dollars(b.spent)))
	default:
		return nil
	}
}
