package proxy

import (
	"cmp"
	"io"
	"net/http"
	"time"

	"trapstreet/internal/report"
)

// budgeting holds a call while those under way could use up the budget, and refuses it once they have.
// So near its end a budget lets one call go at a time, and is passed by that one at most.
type budgeting struct{ next http.RoundTripper }

func (b budgeting) RoundTrip(r *http.Request) (*http.Response, error) {
	e := exchangeOf(r)
	budget := e.session.routes.proxy.budget
	if budget.Limit == 0 || !e.paid {
		if err := budget.Check(); err != nil {
			return nil, err
		}
		return b.next.RoundTrip(r)
	}
	model := e.upstream.Name + " " + e.model
	release, changed, err := budget.reserve(model, len(e.body))
	if changed != nil {
		e.hold(func() {
			for changed != nil && err == nil {
				select {
				case <-changed:
					release, changed, err = budget.reserve(model, len(e.body))
				case <-r.Context().Done():
					err = r.Context().Err()
				}
			}
		})
	}
	if err != nil {
		return nil, err
	}
	reply, err := b.next.RoundTrip(r)
	if err != nil {
		release(e.settled)
		return nil, err
	}
	reply.Body = newTap(reply.Body, "", io.Discard, func(error) { release(e.settled) })
	return reply, nil
}

// costs are those of the calls to one model so far.
type costs struct {
	calls, largestRequest int
	dearest               float64
	longest               time.Duration
}

// reservation is the money that is set aside for a call.
type reservation struct {
	amount float64
	seen   *costs
	since  time.Time
}

// mostOverdue keeps a call that hangs from holding up a run whose budget is ample.
const mostOverdue = 100

// reserved is the sum for the calls under way. A call that outlasts all before it shows that any of them may be far dearer too.
func (b *Budget) reserved() (sum float64) {
	overdue := 1.0
	for r := range b.underWay {
		sum += r.amount
		if r.seen.longest > 0 {
			overdue = max(overdue, float64(time.Since(r.since))/float64(r.seen.longest))
		}
	}
	return sum * min(overdue*overdue*overdue, mostOverdue)
}

// most is what the next call is allowed for. The first could cost anything, and the margin narrows as more have been seen.
func (c *costs) most(requestBytes int, limit float64) float64 {
	if c.calls == 0 {
		return limit
	}
	margin := 2 + 30/float64(c.calls)
	return margin * c.dearest * max(float64(requestBytes)/float64(max(c.largestRequest, 1)), 1)
}

// reserve sets money aside for a call. If there is none left to, it returns a channel that says when to try again.
func (b *Budget) reserve(model string, requestBytes int) (release func([]report.Call), changed <-chan struct{}, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if err := b.check(); err != nil {
		return nil, nil, err
	}
	if b.costs == nil {
		b.costs = map[string]*costs{}
		b.changed = make(chan struct{})
		b.underWay = map[*reservation]bool{}
	}
	if len(b.underWay) > 0 && b.spent+b.reserved() >= b.Limit {
		return nil, b.changed, nil
	}
	seen := cmp.Or(b.costs[model], &costs{})
	b.costs[model] = seen
	own := &reservation{seen.most(requestBytes, b.Limit), seen, time.Now()}
	b.underWay[own] = true
	return func(calls []report.Call) {
		b.mu.Lock()
		defer b.mu.Unlock()
		delete(b.underWay, own)
		for _, call := range calls {
			seen.calls++
			seen.longest = max(seen.longest, time.Since(own.since))
			seen.dearest = max(seen.dearest, call.Budgeted())
			seen.largestRequest = max(seen.largestRequest, requestBytes)
		}
		close(b.changed)
		b.changed = make(chan struct{})
	}, nil, nil
}

// IsTight reports whether another call might have to wait for the budget. A case that is begun then could be left half paid for.
func (b *Budget) IsTight() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	var next float64
	for _, seen := range b.costs {
		next = max(next, seen.most(0, b.Limit))
	}
	return b.Limit > 0 && (len(b.costs) == 0 || b.spent+b.reserved()+next >= b.Limit)
}
