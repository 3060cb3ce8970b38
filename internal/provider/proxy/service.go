package proxy

import (
	"context"
	"net/http"

	"trapstreet/internal/provider"
	"trapstreet/internal/provider/replies"
)

// Paced returns a transport that paces the session's requests to a service of the user's, as it would calls to a model.
// They are neither metered nor recorded.
func (s *Session) Paced(next http.RoundTripper) http.RoundTripper {
	return toService{s, pacing{serviceReply{next}}}
}

type toService struct {
	session *Session
	next    http.RoundTripper
}

func (t toService) RoundTrip(r *http.Request) (*http.Response, error) {
	proxy := t.session.routes.proxy
	to := &upstream{Provider: provider.Provider{Name: "the service"}, url: r.URL, pacer: proxy.pacerOf(r.URL.Host)}
	e := &exchange{session: t.session, upstream: to, paid: true, reply: replies.NewReader("")}
	proxy.noteKeys(r)
	t.session.count(1, 0)
	defer t.session.count(-1, 0)
	return t.next.RoundTrip(r.WithContext(context.WithValue(r.Context(), exchangeKey{}, e)))
}

// serviceReply tells pacing what the meter would.
type serviceReply struct{ next http.RoundTripper }

func (s serviceReply) RoundTrip(r *http.Request) (*http.Response, error) {
	reply, err := s.next.RoundTrip(r)
	if err != nil {
		return nil, err
	}
	e := exchangeOf(r)
	e.outcome = &replies.Outcome{}
	if reply.StatusCode >= http.StatusMultipleChoices {
		e.failure = replies.Failure{Status: reply.StatusCode, Header: reply.Header}
		e.outcome = new(e.failure.Outcome())
	} else {
		e.hearFirstWord()
	}
	return reply, nil
}
