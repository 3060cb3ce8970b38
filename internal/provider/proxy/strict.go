package proxy

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"trapstreet/internal/base/lazyregexp"
	"trapstreet/internal/base/words"
	"trapstreet/internal/provider"
	"trapstreet/internal/provider/llm"
	"trapstreet/internal/provider/replies"
	"trapstreet/internal/provider/strict"
	"trapstreet/internal/report"
)

const (
	largestStrict = 20 << 20
	// usualOutput is the limit of a paid call that has none of its own, as it must have a worst case.
	usualOutput = 8192
)

var generation = lazyregexp.New(`/(chat/completions|messages|responses|models/([^/:]+):(?:generate|streamGenerate)Content)$`)

// serveStrictly sends a request of the proxy's own making, with nothing of the caller's but a body that has been vetted.
func (s *Session) serveStrictly(w http.ResponseWriter, r *http.Request) {
	e, request, err := s.vet(w, r)
	if err != nil {
		refuse(w, http.StatusForbidden, err.Error())
		return
	}
	to, purse := e.upstream, s.purse
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	defer context.AfterFunc(s.open, cancel)()
	if err := purse.take(ctx, e.worstCase); err != nil {
		refuse(w, http.StatusPaymentRequired, fmt.Sprintf("this call could cost %s, which is more than is left of the run's budget; "+
			"it allows %s, and a lower limit might fit", words.Dollars(e.worstCase), words.Count(int(request.OutputTokens), "output token")))
		return
	}
	defer func() { purse.giveBack(e.worstCase - e.cost()) }()

	own := r.Clone(r.Context())
	own.Body, own.ContentLength, own.Trailer = io.NopCloser(bytes.NewReader(request.Body)), int64(len(request.Body)), nil
	own.Header = http.Header{"Content-Type": {"application/json"}}
	own.URL.RawQuery = ""
	if r.URL.Query().Get("alt") == "sse" {
		own.URL.RawQuery = "alt=sse"
	}
	if to.API == provider.Messages {
		own.Header.Set("Anthropic-Version", "2023-06-01")
	}
	key, _ := to.Key(ctx, s.routes.caller.Getenv) // without one, the provider refuses
	to.Authorize(own.Header, key)
	s.routes.proxy.noteKeys(own)
	e.forward(w, own)
}

func (s *Session) vet(w http.ResponseWriter, r *http.Request) (*exchange, *strict.Request, error) {
	route := generation.FindStringSubmatch(r.URL.Path)
	switch {
	case route == nil || r.Method != http.MethodPost:
		return nil, nil, errors.New("a run on site can only have a model generate; files, batches, stored conversations and all other routes are refused")
	case r.Header.Get("Anthropic-Beta") != "":
		return nil, nil, errors.New("beta features are refused in a run on site, as they are not known to be safe")
	}
	api := cmp.Or(map[string]provider.API{"chat/completions": provider.Chat, "messages": provider.Messages, "responses": provider.Responses}[route[1]], provider.Gemini)
	control := http.NewResponseController(w)
	stop := context.AfterFunc(s.open, func() { _ = control.SetReadDeadline(time.Now()) })
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, largestStrict))
	stop()
	if err != nil {
		return nil, nil, errors.New("the request is cut short, or larger than the limit of 20 MiB")
	}
	request, err := strict.Vet(api, body)
	if err != nil {
		return nil, nil, err
	}
	model := cmp.Or(route[2], request.Model)
	to := s.routes.upstreams[model]
	if to == nil {
		return nil, nil, fmt.Errorf("the model %.100q is refused: this task allows only %s", model, strings.Join(slices.Sorted(maps.Keys(s.routes.upstreams)), ", "))
	}
	if speaks := cmp.Or(to.API, provider.Chat); isOpenAIs(api) != isOpenAIs(speaks) || !isOpenAIs(api) && api != speaks {
		return nil, nil, fmt.Errorf("%s is served here by the %s API, and this request is for the %s API; use its provider's own SDK", model, speaks, api)
	}
	isUnlimited := request.OutputTokens == 0 || r.UserAgent() == provider.UserAgent && api == provider.Messages && request.OutputTokens == int64(llm.MostOutput(model))
	if price, _ := s.routes.priceOf(to, model, report.Usage{Output: 1}); isUnlimited && price > 0 {
		request.LimitOutput(min(cmp.Or(request.OutputTokens, usualOutput), usualOutput))
	}
	version := cmp.Or(map[provider.API]string{provider.Gemini: "/v1beta", provider.Messages: "/v1"}[api], to.Version)
	path := url.URL{Path: version + "/" + route[1]}
	e := &exchange{session: s, upstream: to, path: to.Route(to.basePath(), path.EscapedPath())}
	e.worstCase, _ = s.routes.priceOf(to, model, report.Usage{Input: request.InputTokens, Output: request.OutputTokens * request.Choices})
	return e, request, nil
}

func isOpenAIs(api provider.API) bool { return api == provider.Chat || api == provider.Responses }

// cost is what the call has come to.
func (e *exchange) cost() (usd float64) {
	for _, call := range e.settled {
		usd += call.Budgeted()
	}
	return usd
}

// priceInFull gives a strict caller's call one price, which is both what it is charged and what its report says.
// A call whose usage is not known counts at its worst case, or hanging up would make it free.
func (c *call) priceInFull(known *report.Call) {
	isWhole := known.Partial == "" && !known.Unmetered
	if isWhole && known.USD != nil {
		return
	}
	usd, isKnown := c.session.routes.priceOf(c.upstream, c.model, known.Usage) // the reply may name the model otherwise
	if !isWhole || !isKnown {
		usd = max(known.Budgeted(), c.worstCase)
	}
	known.USD, known.Estimate = &usd, 0
	known.Partial, known.Unmetered = "", false
}

// discreet keeps from a strict caller what a reply tells of the payer's account, and through its rate limits of other callers.
type discreet struct{ next http.RoundTripper }

func (d discreet) RoundTrip(r *http.Request) (*http.Response, error) {
	reply, err := d.next.RoundTrip(r)
	if err != nil {
		return nil, err
	}
	maps.DeleteFunc(reply.Header, func(name string, _ []string) bool {
		return !slices.Contains([]string{"Content-Type", "Content-Encoding", "Content-Length", http.CanonicalHeaderKey(replies.ShouldRetryHeader)}, name)
	})
	if outcome := exchangeOf(r).outcome; reply.StatusCode >= http.StatusMultipleChoices && outcome != nil && outcome.Trouble != "" && outcome.Trouble != report.Rejected {
		_ = reply.Body.Close()
		reply.Body = io.NopCloser(bytes.NewReader(refusal("the provider failed, or refused the host's account")))
		reply.ContentLength = -1
		reply.Header = http.Header{"Content-Type": {"application/json"}}
	}
	return reply, nil
}
