package proxy

import (
	"context"
	"net/http"
	"time"

	"trapstreet/internal/provider"
	"trapstreet/internal/provider/replies"
	"trapstreet/internal/report"
)

// A call is given up at the first limit on 429s that named a wait, or the second on all 429s. Some can never pass,
// such as one that is larger than a minute's allowance of tokens.
const (
	mostToldToWait = 8
	mostAttempts   = 20
)

// pacing holds calls while their provider is rate limiting, and sends refused ones again, so that
// a caller with few retries of its own, or none, never meets a limit that waiting gets past.
type pacing struct{ next http.RoundTripper }

func (p pacing) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.Method != http.MethodPost {
		return p.next.RoundTrip(r)
	}
	e := exchangeOf(r)
	for attempt := 1; ; attempt++ {
		sent, err := e.awaitTurn(r.Context())
		if err != nil {
			return nil, err
		}
		reply, err := p.next.RoundTrip(r)
		if err != nil {
			return nil, err
		}
		if reply.StatusCode != http.StatusTooManyRequests || e.outcome.Trouble != report.Outage {
			e.upstream.pacer.accepted(sent)
			return reply, nil
		}
		wait, told := e.failure.RetryAfter()
		if !e.upstream.pacer.refused(sent, wait, told) || r.GetBody == nil {
			return reply, nil
		}
		if attempt >= mostAttempts || told && attempt >= mostToldToWait {
			reply.Header.Set(replies.ShouldRetryHeader, "false")
			return reply, nil
		}
		_ = reply.Body.Close()
		r = r.Clone(r.Context())
		r.Body, _ = r.GetBody()
	}
}

// awaitTurn returns the time at which the call may go, once that has come.
func (e *exchange) awaitTurn(ctx context.Context) (time.Time, error) {
	pacer, proxy := e.upstream.pacer, e.session.routes.proxy
	if sent, free := pacer.tryTurn(); free {
		return sent, nil
	}
	pacer.firstWait.Do(func() { proxy.note(e.upstream.Name + " is rate limiting, so calls wait their turn") })
	proxy.waiting.Add(1)
	e.session.count(0, 1)
	e.inform(provider.StatusHeld)
	sent, err := pacer.awaitTurn(ctx)
	e.inform(provider.StatusSent)
	e.session.count(0, -1)
	proxy.waiting.Add(-1)
	if err != nil {
		e.ended(replies.Outage("was still rate limiting when the call was given up"))
	}
	return sent, err
}

// pacerOf returns the one pacer of a provider's host.
func (p *Proxy) pacerOf(name string) *pacer {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.pacers[name] == nil {
		p.pacers[name] = newPacer()
	}
	return p.pacers[name]
}
