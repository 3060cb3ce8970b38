package proxy

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/lazyregexp"
	"trapstreet/internal/base/redact"
	"trapstreet/internal/provider"
	"trapstreet/internal/provider/cache"
	"trapstreet/internal/provider/llm"
	"trapstreet/internal/provider/replies"
	"trapstreet/internal/provider/transcript"
)

// Miss is the error for a call that may only be replayed, and that the cache lacks.
type Miss string

func (m Miss) Error() string { return string(m) }

var (
	// countingPath is free, but an agent that cannot count its tokens does not behave as it did.
	countingPath = lazyregexp.New(`(?i)(count_?tokens|/input_tokens|/moderations)/?$`)
)

// caching answers a call that was made before from the cache, and keeps the replies to the others.
type caching struct{ next http.RoundTripper }

func (c caching) RoundTrip(r *http.Request) (*http.Response, error) {
	e := exchangeOf(r)
	caller := e.session.routes.caller
	canBeKept := r.Method == http.MethodPost && e.body != nil && (generationPath.MatchString(r.URL.Path) || countingPath.MatchString(r.URL.Path))
	switch {
	case caller.Cache == nil, !canBeKept && !caller.CacheOnly:
		return c.next.RoundTrip(r)
	case !canBeKept && !isPaid(r): // such as a list of models, which programs can do without
		return replyWith(r, http.StatusNotFound, "application/json", refusal("with --cache=only, nothing is sent to a provider")), nil
	case !canBeKept:
		return nil, Miss(fmt.Sprintf("%s called %s, whose replies are never cached\nrun it without --cache=only", e.session.step.who(caller), r.URL.Path))
	}
	request := e.requestToCache()
	key, giveBack := e.session.nextKey(e.cacheKey(r, request))
	release, err := caller.Cache.Claim(r.Context(), key)
	if err != nil {
		giveBack()
		return nil, err
	}
	if reply := e.replay(r, key); reply != nil {
		release()
		return reply, nil
	}
	if caller.CacheOnly {
		defer release()
		return nil, Miss(fmt.Sprintf("%s made a call that is not in the cache\n%s",
			e.session.step.who(caller), caller.Cache.Explain(key, e.session.step.Case, e.session.routes.proxy.maskedRequest(request))))
	}
	reply, err := c.next.RoundTrip(r)
	if err != nil {
		giveBack()
		release()
		return nil, err
	}
	body := &boundedBuffer{}
	reply.Body = newTap(reply.Body, reply.Header.Get("Content-Encoding"), body, func(end error) {
		defer release()
		isWhole := errors.Is(end, io.EOF) || e.reply.IsOver()
		switch {
		case reply.StatusCode != http.StatusOK || !isWhole || !e.succeeded():
			giveBack() // so that the caller's retry is the call that a replay will look for
		case !body.overflowed:
			e.keep(cache.Entry{Key: key, ContentType: reply.Header.Get("Content-Type"), Reply: body.Bytes()}, request)
		}
	})
	return reply, nil
}

// requestToCache leaves out whether tp's own client asked for a stream, as it reads either kind of reply.
func (e *exchange) requestToCache() []byte {
	if e.ownClient == nil {
		return e.body
	}
	request, _ := sjson.DeleteBytes(e.body, "stream")
	request, _ = sjson.DeleteBytes(request, "stream_options")
	// Stored entries have this number for a limit that the user did not set.
	if limit := gjson.GetBytes(request, "max_tokens"); limit.Int() == int64(llm.MostOutput(e.model)) && e.upstream.API == provider.Messages {
		request, _ = sjson.SetBytes(request, "max_tokens", 16000)
	}
	return request
}

func (e *exchange) cacheKey(r *http.Request, request []byte) cache.Key {
	path, query := r.URL.Path, r.URL.Query()
	for name := range query {
		if plain := strings.ToLower(name); strings.Contains(plain, "key") || strings.Contains(plain, "token") || plain == "sig" {
			query.Del(name)
		}
	}
	if e.ownClient != nil {
		path = strings.Replace(path, ":streamGenerateContent", ":generateContent", 1)
		query.Del("alt")
	}
	return cache.Key{
		Provider: e.upstream.Name,
		Upstream: r.URL.Scheme + "://" + r.URL.Host,
		Path:     e.session.routes.proxy.keys.Text(redact.Answer, strings.TrimSuffix(path+"?"+query.Encode(), "?")),
		Request:  cache.Digest(request),
		Repeat:   max(e.session.step.Repeat, 1),
		Detail:   cache.Detail{Order: cache.PropertyOrder(request), Betas: cache.Betas(r.Header), OwnClient: e.ownClient != nil},
	}
}

// nextKey numbers a call among those in which the step has asked the same.
func (s *Session) nextKey(key cache.Key) (_ cache.Key, giveBack func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	asked := key
	if free := s.givenBack[asked]; len(free) > 0 {
		key.Nth, s.givenBack[asked] = free[0], free[1:]
	} else {
		s.asked[asked]++
		key.Nth = s.asked[asked]
	}
	return key, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.givenBack[asked] = append(s.givenBack[asked], key.Nth)
	}
}

// keep stores the reply to a call that succeeded, unless it holds a key. Masked, it would be another answer.
func (e *exchange) keep(entry cache.Entry, request []byte) {
	proxy, store := e.session.routes.proxy, e.session.routes.caller.Cache
	if e.holdsKey(entry.Reply) {
		proxy.cacheSkipped.Do(func() { proxy.note("a reply that holds the value of a key is not cached") })
		return
	}
	put := store.Add
	if e.session.step.AsksAgain {
		put = store.Replace
	}
	entry.Case = e.session.step.Case
	entry.Calls = e.settled
	if err := put(entry, proxy.maskedRequest(request)); err != nil {
		proxy.cacheFailed.Do(func() { proxy.note("replies cannot be cached: " + err.Error()) })
	}
}

// holdsKey also finds one that a stream has split, or that JSON has escaped.
func (e *exchange) holdsKey(reply []byte) bool {
	keys := e.session.routes.proxy.keys
	said := transcript.NewReply(e.path)
	_, _ = said.Write(reply)
	_, asSent := keys.Find(redact.Answer, reply)
	_, asWritten := keys.Find(redact.Answer, []byte(said.Written()))
	return asSent || asWritten
}

// replay answers from the cache, or returns nil. The call counts at what it cost then, and no budget pays for it.
func (e *exchange) replay(r *http.Request, key cache.Key) *http.Response {
	caller := e.session.routes.caller
	if e.session.step.AsksAgain && !caller.CacheOnly {
		return nil
	}
	entry := caller.Cache.Get(key)
	if entry == nil {
		return nil
	}
	stored := replies.NewReader(r.URL.Path)
	_, _ = stored.Write(entry.Reply)
	outcome := stored.Outcome(replies.Closed)
	if !outcome.Succeeded() { // which an entry of an earlier format may be
		return nil
	}
	e.replayed = true
	for _, call := range entry.Calls {
		call.ID = rand.Text()[:12]
		call.Replayed = true
		caller.Book.Price(&call)
		e.record(call, true)
	}
	e.ended(outcome)
	return replyWith(r, http.StatusOK, entry.ContentType, entry.Reply)
}

func replyWith(r *http.Request, status int, contentType string, body []byte) *http.Response {
	header := http.Header{}
	if contentType != "" {
		header.Set("Content-Type", contentType)
	}
	return &http.Response{StatusCode: status, Header: header, Body: io.NopCloser(bytes.NewReader(body)), ContentLength: -1, Request: r}
}

// boundedBuffer holds a reply for the cache, unless it proves too large.
type boundedBuffer struct {
	buffer     bytes.Buffer
	overflowed bool
}

func (b *boundedBuffer) Bytes() []byte { return b.buffer.Bytes() }

func (b *boundedBuffer) Write(piece []byte) (int, error) {
	b.overflowed = b.overflowed || b.buffer.Len()+len(piece) > cache.MaxReplyBytes
	if b.overflowed {
		return len(piece), nil
	}
	return b.buffer.Write(piece)
}

// maskedRequest is a request as it may be stored and shown.
func (p *Proxy) maskedRequest(request []byte) []byte {
	var value jsonval.Value
	if value.UnmarshalJSON(request) != nil {
		return p.keys.Masked(redact.Report, request)
	}
	return p.keys.JSON(redact.Report, value)
}
