package proxy

import (
	"cmp"
	"context"
	"io"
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
	e := exchangeOf(r)
	if r.Method != http.MethodPost && !e.paid {
		return p.next.RoundTrip(r)
	}
	for attempt := 1; ; attempt++ {
		sent, err := e.awaitTurn(r.Context())
		if err != nil {
			return nil, err
		}
		reply, err := p.next.RoundTrip(r)
		if err != nil {
			e.flight.land(0)
			return nil, err
		}
		e.upstream.pacer.hasAnswered.Store(true)
		if reply.StatusCode != http.StatusTooManyRequests || e.outcome.Trouble != report.Outage {
			e.upstream.pacer.accepted(sent)
			e.landAfter(reply)
			return reply, nil
		}
		if e.flight != nil {
			e.flight.window.refused(e.flight)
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
func (e *exchange) awaitTurn(ctx context.Context) (sent time.Time, err error) {
	pacer := e.upstream.pacer
	if err = e.enterWindow(ctx); err != nil {
		return sent, err
	}
	sent, isFree := pacer.tryTurn()
	if !isFree {
		pacer.firstWait.Do(func() { e.session.routes.proxy.note(e.upstream.Name + " is rate limiting, so calls wait their turn") })
		e.hold(func() { sent, err = pacer.awaitTurn(ctx) })
	}
	if err != nil {
		e.flight.land(0)
		e.ended(replies.Outage("was still rate limiting when the call was given up"))
	} else if e.flight.send(sent) {
		e.inform(provider.StatusHeld) // for good, as the server does not say when its queue has moved
	}
	return sent, err
}

// enterWindow does nothing for a caller that has a number of jobs.
func (e *exchange) enterWindow(ctx context.Context) (err error) {
	routes := e.session.routes
	if !routes.caller.AutoJobs || !e.paid {
		return nil
	}
	w := e.upstream.pacer.windowOf(e.model, e.upstream.mayBeSmall(e.model), routes.proxy.budget.Limit > 0)
	routes.proxy.noteWindow(w, routes.caller.Judge)
	e.flight = w.tryEnter()
	if e.flight == nil {
		e.hold(func() { e.flight, err = w.enter(ctx) })
	}
	if err == nil {
		e.session.addFlight(e.flight)
	}
	return err
}

// hold keeps a wait out of the step's time.
func (e *exchange) hold(wait func()) {
	proxy := e.session.routes.proxy
	proxy.waiting.Add(1)
	e.session.count(0, 1)
	e.inform(provider.StatusHeld)
	wait()
	e.inform(provider.StatusSent)
	e.session.count(0, -1)
	proxy.waiting.Add(-1)
}

// hearFirstWord takes any time in the server's own queue out of the call's and the step's.
func (e *exchange) hearFirstWord() {
	if queued := e.flight.hear(); queued > 0 {
		e.sent = e.sent.Add(queued)
		e.session.addWait(queued)
	}
}

// landAfter gives up the call's place in its window once the reply has ended.
func (e *exchange) landAfter(reply *http.Response) {
	if e.flight == nil {
		return
	}
	reply.Body = newTap(reply.Body, "", io.Discard, func(error) {
		var tokens int64
		if e.succeeded() {
			usage, _ := e.reply.Usage()
			tokens = max(usage.Output, e.reply.TextTokens(), 1)
		}
		e.flight.land(tokens)
	})
}

func (p *Proxy) noteWindow(w *window, byJudge bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.windows[windowUse{w, byJudge}] = true
}

type windowUse struct {
	*window
	byJudge bool
}

// Width is how many calls at once the models can take that judges, or else solutions, have asked under -j auto.
func (p *Proxy) Width(ofJudges bool) (width int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for use := range p.windows {
		if use.byJudge == ofJudges {
			width += use.size()
		}
	}
	return min(cmp.Or(width, FirstWindow), MostWindow)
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
