package proxy

import (
	"fmt"
	"io"
	"net/http"
	"sync"
	"time"

	"trapstreet/internal/base/words"
	"trapstreet/internal/provider/prices"
	"trapstreet/internal/report"
)

// lastWords is how long a step may go on after the reply that took it over a limit. That reply is paid
// for, and may be its answer.
const lastWords = time.Second

// limiting holds back the call of a step that has passed a limit, until the step has been stopped.
// A refusal would only have the program try again, or print that in place of its answer.
type limiting struct{ next http.RoundTripper }

func (l limiting) RoundTrip(r *http.Request) (*http.Response, error) {
	used := &exchangeOf(r).session.used
	if !isPaid(r) || used.limits == (report.Limits{}) {
		return l.next.RoundTrip(r)
	}
	if !used.admit() {
		<-r.Context().Done()
		return nil, r.Context().Err()
	}
	reply, err := l.next.RoundTrip(r)
	if err != nil {
		used.forgive()
		return nil, err
	}
	e := exchangeOf(r)
	// A failure's status is known by now, and the rest only once the body has ended.
	if e.metOutage() {
		used.forgive()
		return reply, nil
	}
	reply.Body = newTap(reply.Body, "", io.Discard, func(error) {
		if e.metOutage() {
			used.forgive()
		}
	})
	return reply, nil
}

// metOutage leaves out a call that the step gave up or put off, as it could do that without end.
func (e *exchange) metOutage() bool {
	return e.outcome != nil && e.outcome.Trouble == report.Outage && !e.outcome.Abandoned && !e.outcome.Deferred
}

// tally is what a step has used of its limits. Replayed calls count, so that a replay stops where its run did.
type tally struct {
	limits report.Limits

	mu    sync.Mutex
	calls int
	// latest is each call's share of the sums, as a call is recorded again while its reply grows.
	latest map[string]share
	sum    share
	// passed names the limit, and stopAt is when the step is to be stopped for it.
	passed string
	stopAt time.Time
}

type share struct {
	tokens int64
	usd    float64
}

func (t *tally) admit() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.passed == "" && t.limits.Calls > 0 && t.calls >= t.limits.Calls {
		t.passed = words.Count(t.limits.Calls, "call")
	}
	if t.passed != "" {
		t.stopAt = time.Now()
		return false
	}
	t.calls++
	return true
}

// forgive takes back a call that the provider failed, as an outage is not the step's doing.
func (t *tally) forgive() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.calls--
}

// count takes the latest record of a call. It fails when the limit on cost cannot be kept.
func (t *tally) count(call report.Call, ended bool) error {
	if t.limits.Tokens == 0 && t.limits.CostUSD == 0 {
		return nil
	}
	if t.limits.CostUSD > 0 && ended && call.USD == nil && call.Estimate == 0 && call.Partial != report.CutShort {
		return fmt.Errorf("the limit on a case's cost cannot be kept: the %s model %q has no known price\n"+
			"run tp prices update, or add it to %s", call.Seller, call.Model, prices.OwnPath())
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.latest == nil {
		t.latest = map[string]share{}
	}
	now := share{max(call.Total(), call.Delivered.Total()), call.Budgeted()}
	before := t.latest[call.ID]
	t.latest[call.ID] = now
	t.sum = share{t.sum.tokens + now.tokens - before.tokens, t.sum.usd + now.usd - before.usd}
	switch {
	case t.passed != "":
		return nil
	case t.limits.Tokens > 0 && t.sum.tokens > t.limits.Tokens:
		t.passed = words.Count(int(t.limits.Tokens), "token")
	case t.limits.CostUSD > 0 && t.sum.usd > t.limits.CostUSD*(1+1e-9):
		t.passed = words.Dollars(t.limits.CostUSD)
	}
	t.stopAt = time.Now().Add(lastWords)
	return nil
}

// PassedLimit names the limit that the step has passed, or returns "".
func (s *Session) PassedLimit() string {
	s.used.mu.Lock()
	defer s.used.mu.Unlock()
	return s.used.passed
}

// Halted is PassedLimit, once the step is to be stopped.
func (s *Session) Halted() string {
	s.used.mu.Lock()
	defer s.used.mu.Unlock()
	if time.Now().Before(s.used.stopAt) {
		return ""
	}
	return s.used.passed
}
