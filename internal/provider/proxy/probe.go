package proxy

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/provider"
	"trapstreet/internal/report"
)

// Probe asks each model of strict routes for a word, at the payer's cost. The caller has no say in it, so an error is the provider's own.
func (r *Routes) Probe(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	for model, to := range r.upstreams {
		session := r.Open(Step{purse: NewPurse(1)}, Observer{Record: func(report.Call) {}, Void: func(report.Call) {}, Abort: func(error) {}})
		status, err := probe(ctx, r.proxy.address+"/"+session.secrets[0], model, to.API)
		session.Close()
		if trouble := session.Trouble(Ending{}); err == nil && trouble != nil && status != http.StatusOK {
			err = errors.New(trouble.Message)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", model, err)
		}
	}
	return nil
}

func probe(ctx context.Context, base, model string, api provider.API) (status int, _ error) {
	route, body := "/chat/completions", `{"model": %s, "max_tokens": 16, "messages": [{"role": "user", "content": "Say OK."}]}`
	switch api {
	case provider.Messages:
		route = "/messages"
	case provider.Responses:
		route, body = "/responses", `{"model": %s, "max_output_tokens": 16, "input": "Say OK."}`
	case provider.Gemini:
		route, body = "/models/"+model+":generateContent", `{"contents": [{"parts": [{"text": "Say OK."}]}], "generationConfig": {"maxOutputTokens": 16}}`
	}
	body = strings.Replace(body, "%s", string(jsonval.Of(model)), 1)
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, base+route, strings.NewReader(body))
	if err != nil {
		return 0, err
	}
	reply, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return 0, errors.New("it did not answer")
	}
	defer reply.Body.Close()
	_, _ = io.Copy(io.Discard, reply.Body) // how it ends is the session's to say
	return reply.StatusCode, nil
}
