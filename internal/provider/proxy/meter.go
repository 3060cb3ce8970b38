package proxy

import (
	"bufio"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"trapstreet/internal/base/lazyregexp"
	"trapstreet/internal/base/words"
	"trapstreet/internal/provider"
	"trapstreet/internal/report"
)

var (
	// generationPath are the routes whose replies hold their usage.
	generationPath = lazyregexp.New(`(/messages|/completions|/responses|/embeddings|/generations|` +
		`/speech|/transcriptions|:(stream)?[gG]enerateContent)/?$`)
	// freePath are those that no provider charges for. Any other is taken to be paid.
	freePath = lazyregexp.New(`(?i)(count_?tokens|/input_tokens|/(de)?tokenize|/moderations|/files|/uploads(/.*)?|[/:]cancel|` +
		`/conversations(/.*)?|/traces/ingest|/event_logging(/.*)?|/oauth/token|/api/(hello|show))/?$`)
	// deferredPath are paid for later, or for more than their reply says.
	deferredPath = lazyregexp.New(`(?i)(/batches|/jobs|:(async)?batch\w*generate\w+|/interactions|/cachedContents)/?$`)
	modelInPath  = lazyregexp.New(`/models/([^/:]+):`)
)

// isPaid reports whether a request is a call to a model.
func isPaid(r *http.Request) bool { return exchangeOf(r).paid }

// meter records what calls use, and notes how they end. It reads the replies to POSTs alone:
// fetching a stored response repeats its usage.
type meter struct{ next http.RoundTripper }

func (m meter) RoundTrip(r *http.Request) (*http.Response, error) {
	c := newCall(exchangeOf(r), r)
	if !isPaid(r) {
		reply, err := m.next.RoundTrip(r)
		if err == nil && reply.StatusCode == http.StatusSwitchingProtocols {
			c.settle(c.soFar())
		} else if err == nil && r.Method == http.MethodPost {
			c.readFailure(reply)
		}
		return reply, err
	}
	// Should tp be killed from here on, this record is what says that the cost is not whole.
	observer := c.session.observer
	observer.Record(c.cutShort())
	c.sent, c.attempts = time.Now(), c.attempts+1
	reply, err := m.next.RoundTrip(r)
	if err == nil && reply.StatusCode == http.StatusTooManyRequests {
		c.rateLimited++
	}
	switch {
	case err != nil && r.Context().Err() != nil: // the provider may go on, and charge for it
		c.settle(c.cutShort())
	case err != nil, c.readFailure(reply):
		observer.Void(c.Call)
	default:
		c.watch(reply)
	}
	return reply, err
}

// call is one attempt at a paid request.
type call struct {
	*exchange
	report.Call
	path  string
	ctx   context.Context
	reply *reading
	// recorded is the output that the latest record estimated.
	recorded int64
}

func newCall(e *exchange, r *http.Request) *call {
	c := &call{exchange: e, path: r.URL.Path, ctx: r.Context(), reply: newReading(), Call: report.Call{
		ID: rand.Text()[:12], Provider: e.upstream.Name, Seller: cmp.Or(e.upstream.owner, e.upstream.Name),
		Model: e.request.model, At: time.Now(),
	}}
	if match := modelInPath.FindStringSubmatch(r.URL.Path); match != nil {
		c.Model = match[1]
	}
	return c
}

// readFailure reports whether the reply is no answer to the request.
func (c *call) readFailure(reply *http.Response) bool {
	if reply.StatusCode >= http.StatusBadRequest {
		c.failure = provider.Failure{Status: reply.StatusCode, Header: reply.Header, Body: peek(reply)}
		c.session.ended(c.failure.Kind(), fmt.Sprintf("%s answered %s: %s", c.Provider, reply.Status, c.failure.Words()))
	}
	return reply.StatusCode >= http.StatusMultipleChoices
}

func (c *call) watch(reply *http.Response) {
	encoding := reply.Header.Get("Content-Encoding")
	reply.Body = newTap(reply.Body, encoding, c, c.finish)
	if c.addedUsage && encoding == "" {
		reply.Body = readCloser{&withoutUsageChunk{lines: bufio.NewReaderSize(reply.Body, 16<<10)}, reply.Body}
		reply.ContentLength = -1
		reply.Header.Del("Content-Length")
	}
}

// Write takes the next piece of the reply. A stream is recorded each time that it has grown by a
// tenth, so that little of it is unknown if tp is killed.
func (c *call) Write(piece []byte) (int, error) {
	_, _ = c.reply.Write(piece)
	if output := c.reply.textTokens() + 1; !c.reply.isJSON && !c.reply.stopped && output > c.recorded+c.recorded/10 {
		c.recorded = output
		known := c.cutShort()
		c.session.routes.caller.Book.Price(&known)
		c.record(known, false)
	}
	return len(piece), nil
}

// soFar is the call as far as its reply has reported it.
func (c *call) soFar() report.Call {
	known := c.Call
	known.Model = words.Short(cmp.Or(c.reply.model, c.Model), 200)
	known.Tier = c.reply.tier(c.request)
	var seen bool
	known.Usage, seen = c.reply.usage()
	if known.Unmetered = !seen || deferredPath.MatchString(c.path); c.reply.paidTool {
		known.Partial = "the provider's own tools are charged apart"
	}
	return known
}

// estimated adds what the request's text and the reply's suggest that the call used.
func (c *call) estimated(known report.Call) report.Call {
	if known.Delivered = known.Usage; known.Unmetered {
		known.Delivered.Input = c.request.textTokens()
	}
	known.Delivered.Output = max(known.Output, c.reply.textTokens())
	return known
}

func (c *call) cutShort() report.Call {
	known := c.estimated(c.soFar())
	known.Partial = report.CutShort
	return known
}

// finish settles a call whose reply has ended, with io.EOF or some other error.
func (c *call) finish(end error) {
	known, cut := c.soFar(), c.reply.wasCut(errors.Is(end, io.EOF))
	callerLeft := !errors.Is(end, io.EOF) && (c.ctx.Err() != nil || errors.Is(end, context.Canceled))
	switch {
	case c.reply.failure != nil:
		failure := provider.InsideSuccess(c.reply.failure)
		c.failure, c.failedInside = failure, true
		c.session.ended(failure.Kind(), c.Provider+" reported an error: "+failure.Words())
		if known.Unmetered && c.reply.textTokens() == 0 {
			c.session.observer.Void(known)
			return
		}
		cut = cut || known.Unmetered
	case cut && !callerLeft:
		c.session.ended(report.Outage, "the connection to "+c.Provider+" was lost during a reply")
	default:
		c.whole = !cut
		c.session.ended("", "")
	}
	switch usd := c.reply.charged(); {
	case cut:
		known = c.cutShort()
	case known.Unmetered:
		known = c.estimated(known)
	case c.Seller == "openrouter" && usd != nil:
		known.USD, known.List, known.Partial = usd, "reported by OpenRouter", ""
	}
	if routes := c.session.routes; !cut && !routes.caller.Judge && generationPath.MatchString(c.path) {
		routes.proxy.budget.countReply(!known.Unmetered, !c.reply.isJSON)
	}
	c.settle(known)
	for i, advisor := range c.reply.advisors() {
		advisor.ID, advisor.Provider, advisor.Seller, advisor.At = fmt.Sprint(c.ID, "-", i), c.Provider, c.Seller, c.At
		c.settle(advisor)
	}
}

// settle prices a call that has ended, and records it for the last time.
func (c *call) settle(known report.Call) {
	caller := c.session.routes.caller
	caller.Book.Price(&known)
	c.session.routes.proxy.budget.Count(known, caller.Judge)
	c.record(known, true)
}
