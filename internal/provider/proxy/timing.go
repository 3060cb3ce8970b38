package proxy

import (
	"cmp"
	"hash/maphash"
	"math"
	"net/http"
	"time"

	"trapstreet/internal/base/words"
	"trapstreet/internal/provider/transcript"
	"trapstreet/internal/report"
)

// timing sums a call up once it has ended, and adds it to its session's latency.
type timing struct{ next http.RoundTripper }

func (t timing) RoundTrip(r *http.Request) (*http.Response, error) {
	if !isPaid(r) {
		return t.next.RoundTrip(r)
	}
	e, started := exchangeOf(r), time.Now()
	e.session.begun.Add(1)
	reply, err := t.next.RoundTrip(r)
	if err != nil {
		e.sumUp(started, time.Time{}, 0, err)
		return nil, err
	}
	first := &firstByte{}
	reply.Body = newTap(reply.Body, "", first, func(end error) { e.sumUp(started, first.at, reply.StatusCode, end) })
	return reply, nil
}

type firstByte struct{ at time.Time }

func (f *firstByte) Write(piece []byte) (int, error) {
	if f.at.IsZero() && len(piece) > 0 {
		f.at = time.Now()
	}
	return len(piece), nil
}

func seconds(from, to time.Time) float64 { return math.Round(max(to.Sub(from).Seconds(), 0)*1e4) / 1e4 }

// sumUp sets the exchange's summary. End is the error with which the call or its body ended.
func (e *exchange) sumUp(started, firstByte time.Time, status int, end error) {
	now := time.Now()
	sent := now
	if e.replayed {
		sent = started
	} else if e.attempts > 0 {
		sent = e.sent
	}
	call := transcript.Call{
		Start: started.UTC().Truncate(time.Microsecond), Status: status, Provider: e.upstream.Name, Model: words.Short(e.model, 200),
		FirstByte: seconds(sent, cmp.Or(firstByte, now)), Duration: seconds(sent, now), Waiting: seconds(started, sent),
		RateLimited: e.rateLimited, Replayed: e.replayed, CostUSD: new(0.0),
	}
	if cost := report.SumCalls(nil, e.settled); cost != nil {
		call.Model, call.CostUSD = e.settled[0].Model, cost.USD
		if cost.UnmeteredCalls == 0 {
			call.Tokens = &transcript.Tokens{
				Prompt: cost.PromptTokens, Completion: cost.CompletionTokens, CacheRead: cost.CacheReadTokens, CacheWrite: cost.CacheWriteTokens,
			}
		}
	}
	switch {
	case status >= http.StatusMultipleChoices:
		call.Error = cmp.Or(e.failure.Words(), http.StatusText(status))
	case status == 0:
		call.Error = "no reply came: " + end.Error()
	case e.succeeded():
	case e.outcome.Abandoned:
		call.Error = report.CutShort
	default:
		call.Error = e.upstream.Name + " " + e.outcome.Words
	}
	e.summary = call
	e.session.time(e, call)
}

var requestSeed = maphash.MakeSeed()

// time adds a call to the session's latency. A caller's own retry is known by its being a request that has failed before.
func (s *Session) time(e *exchange, call transcript.Call) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.latency.RateLimited += e.rateLimited
	s.latency.Retries += max(e.attempts-1, 0)
	answered := call.Error == ""
	if !answered || len(s.failed) > 0 {
		request := maphash.Bytes(requestSeed, e.body)
		if s.failed[request] {
			s.latency.Retries++
		}
		delete(s.failed, request)
		if !answered {
			s.failed[request] = true
		}
	}
	if answered && !e.replayed {
		s.latency.Add(call.FirstByte, call.Duration)
	}
}

// Latency is that of the session's calls, or nil if none reached a provider. It is whole once the session is closed.
func (s *Session) Latency() *report.Latency {
	if s.latency.Calls == nil && s.latency.RateLimited+s.latency.Retries == 0 {
		return nil
	}
	return new(s.latency)
}
