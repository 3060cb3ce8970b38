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
	"trapstreet/internal/provider/replies"
	"trapstreet/internal/report"
)

var (
	// generationPath are the routes whose replies hold their usage.
	generationPath = lazyregexp.New(`(/messages|/completions|/responses|/embeddings|/generations|` +
		`/speech|/transcriptions|:(stream)?[gG]enerateContent|:(streamR|r)awPredict)/?$`)
	// freePath are those that no provider charges for. Any other is taken to be paid.
	freePath = lazyregexp.New(`(?i)(count[_-]?tokens(:rawPredict)?|/input_tokens|/(de)?tokenize|/moderations|/files|/uploads(/.*)?|[/:]cancel|` +
		`/conversations(/.*)?|/traces/ingest|/event_logging(/.*)?|/oauth/token|/api/(hello|show))/?$`)
	// deferredPath are paid for later, or for more than their reply says.
	deferredPath = lazyregexp.New(`(?i)(/batches|/jobs|:(async)?batch\w*generate\w+|/interactions|/cachedContents)/?$`)
	// backgroundPath fetches the answer to a request that was made with "background": true.
	backgroundPath = lazyregexp.New(`/responses/resp[^/]*$`)
	modelInPath    = lazyregexp.New(`/models/([^/:]+):`)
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
		if err == nil {
			c.readSideCall(reply)
		}
		return reply, err
	}
	// Should tp be killed from here on, this record is what says that the cost is not whole.
	observer := c.session.observer
	observer.Record(c.cutShort())
	c.attempts++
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

// call is one attempt at a request.
type call struct {
	*exchange
	report.Call
	path string
	ctx  context.Context
	// recorded is the output that the latest record estimated.
	recorded      int64
	isFromGateway bool
}

func newCall(e *exchange, r *http.Request) *call {
	e.sent = time.Now()
	e.outcome = nil
	e.reply = replies.NewReader(r.URL.Path)
	return &call{exchange: e, path: r.URL.Path, ctx: r.Context(), Call: report.Call{
		ID: rand.Text()[:12], Provider: e.upstream.Name, Seller: e.upstream.seller().Name, Model: e.model, At: e.sent,
	}}
}

// readSideCall notes how a request ended that asks no model anything.
func (c *call) readSideCall(reply *http.Response) {
	switch {
	case reply.StatusCode == http.StatusSwitchingProtocols:
		c.settle(c.soFar())
	case c.readFailure(reply):
	default:
		reply.Body = newTap(reply.Body, reply.Header.Get("Content-Encoding"), c.reply, c.finishSideCall)
	}
}

func (c *call) finishSideCall(err error) {
	outcome := c.reply.Outcome(c.endOf(err))
	if backgroundPath.MatchString(c.path) {
		c.session.ledger.addFetched(outcome)
	}
	// What the other routes should answer is not known.
	if countingPath.MatchString(c.path) {
		c.ended(outcome)
	} else {
		c.ended(replies.Outcome{})
	}
}

// readFailure reports whether the reply is no answer to the request.
func (c *call) readFailure(reply *http.Response) bool {
	if reply.StatusCode < http.StatusMultipleChoices {
		return false
	}
	c.failure = replies.Failure{Status: reply.StatusCode, Header: reply.Header, Body: peek(reply)}
	c.ended(c.failure.Outcome())
	return true
}

func (c *call) watch(reply *http.Response) {
	c.isFromGateway = reply.Header.Get("X-Litellm-Version") != ""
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
	if len(piece) > 0 {
		c.lastByte = time.Now()
	}
	before := c.reply.TextBytes()
	_, _ = c.reply.Write(piece)
	if c.reply.TextBytes() > before {
		c.session.ledger.hear()
		c.hearFirstWord()
	}
	output := c.reply.TextTokens() + 1
	if c.reply.IsStream() && !c.reply.HasStopped() && output > c.recorded+c.recorded/10 {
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
	known.Model = words.Short(cmp.Or(c.reply.Model, c.Model), 200)
	known.Tier = c.reply.Tier(c.request)
	var seen bool
	known.Usage, seen = c.reply.Usage()
	known.Unmetered = !seen || deferredPath.MatchString(c.path)
	if c.reply.PaidTool {
		known.Partial = "the provider's own tools are charged apart"
	}
	return known
}

// estimated adds what the request's text and the reply's suggest that the call used.
func (c *call) estimated(known report.Call) report.Call {
	known.Delivered = known.Usage
	if known.Unmetered {
		known.Delivered.Input = c.request.TextTokens()
	}
	known.Delivered.Output = max(known.Output, c.reply.TextTokens())
	return known
}

func (c *call) cutShort() report.Call {
	known := c.estimated(c.soFar())
	known.Partial = report.CutShort
	return known
}

// endOf reads the error with which a reply's body ended.
func (c *call) endOf(err error) replies.End {
	switch {
	case errors.Is(err, io.EOF):
		return replies.Closed
	case c.ctx.Err() != nil || errors.Is(err, context.Canceled):
		return replies.Left
	default:
		return replies.Broken
	}
}

// finish settles a call whose reply has ended.
func (c *call) finish(err error) {
	end := c.endOf(err)
	c.ended(c.reply.Outcome(end))
	known := c.soFar()
	failedInside := c.reply.ReportsError() && known.Unmetered
	if failedInside && c.reply.TextTokens() == 0 {
		c.session.observer.Void(known)
		return
	}
	cut := failedInside || !c.reply.UsageIsFinal(end)
	switch usd := c.reply.Charged(); {
	case cut:
		known = c.cutShort()
	case known.Unmetered:
		known = c.estimated(known)
	case c.upstream.seller().StatesCost && usd != nil:
		known.USD = usd
		known.List = "reported by " + c.Seller
		known.Partial = ""
	}
	routes := c.session.routes
	mayLackUsage := cut || c.outcome.Trouble != "" && !c.outcome.Deferred
	if !mayLackUsage && !c.isLocal() && generationPath.MatchString(c.path) {
		routes.proxy.budget.countReply(!known.Unmetered, c.reply.IsStream())
	}
	c.settle(known)
	for i, advisor := range c.reply.Advisors() {
		advisor.ID = fmt.Sprint(c.ID, "-", i)
		advisor.Provider = c.Provider
		advisor.Seller = c.Seller
		advisor.At = c.At
		c.settle(advisor)
	}
}

// isLocal also goes by the reply, which may show a gateway.
func (c *call) isLocal() bool {
	return c.upstream.isLocal(c.model) && c.upstream.isLocal(cmp.Or(c.reply.Model, c.model)) && !c.isFromGateway
}

// settle prices a call that has ended, and records it for the last time.
func (c *call) settle(known report.Call) {
	caller := c.session.routes.caller
	caller.Book.Price(&known)
	if known.USD == nil && c.isLocal() {
		known.USD, known.Local = new(0.0), true
	}
	if c.session.purse != nil {
		c.priceInFull(&known)
	}
	c.session.routes.proxy.budget.Count(known)
	c.record(known, true)
}
