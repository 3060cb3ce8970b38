package proxy

import (
	"cmp"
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
	// unreadStream is set when the last of those was a stream, estimated when spent is partly a guess.
	unreadStream, estimated bool

	// underWay has what is set aside for each call. Changed is closed when one of them ends.
	underWay map[*reservation]bool
	changed  chan struct{}
	costs    map[string]*costs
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

// Count counts a call that has ended.
func (b *Budget) Count(call report.Call) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.spent += call.Budgeted()
	b.estimated = b.estimated || call.Budgeted() > *cmp.Or(call.USD, new(0.0))
	if call.USD == nil && !call.Unmetered {
		b.unpriced = fmt.Sprintf("%s model %q", call.Seller, call.Model)
	}
}

// countReply notes whether a reply that came whole had its usage.
func (b *Budget) countReply(hadUsage, isStream bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !hadUsage {
		b.unread, b.unreadStream = b.unread+1, isStream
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
	return b.check()
}

func (b *Budget) check() error {
	switch {
	case b.Limit == 0:
		return nil
	case b.unpriced != "":
		return Exhausted(fmt.Sprintf("the budget cannot be kept: the %s has no known price\n"+
			"run tp prices update, or add it to %s", b.unpriced, prices.OwnPath()))
	case b.unread >= mostUnread:
		remedy := "start a run without --budget"
		if b.unreadStream {
			remedy = "have the solution set stream_options.include_usage, or " + remedy
		}
		return Exhausted("the budget cannot be kept: the provider's replies do not say what they used\n" + remedy)
	case b.spent >= b.Limit*(1-1e-9):
		text := fmt.Sprintf("the budget of %s has run out: %s is spent", words.Dollars(b.Limit), words.Dollars(b.spent))
		if b.estimated {
			text += ", by an estimate of what was not reported in full"
		}
		return Exhausted(text)
	default:
		return nil
	}
}
