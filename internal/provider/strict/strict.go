// Package strict vets the requests of a program that is not trusted, and that someone else pays for.
//
// A request may have only the fields that are listed in apis.go. None of those reaches the web, or leaves
// anything at the provider. So a field that a provider adds is refused until someone has looked at it.
package strict

import (
	"encoding/json"
	"fmt"

	"github.com/tidwall/sjson"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/provider"
)

// Request is one that has passed, with the most that it can use.
type Request struct {
	Body jsonval.Value
	// Model is empty where the API has it in the path.
	Model string
	// InputTokens is an upper bound. OutputTokens is its own limit on each of its Choices, or 0.
	InputTokens, OutputTokens, Choices int64

	api provider.API
}

// A text has at most one token for each byte. The rest are allowances, as a small file can hold a large picture or many pages.
const (
	framingTokens = 100
	toolsTokens   = 1000
	imageTokens   = 50_000
	fileTokens    = 200_000
)

const deepest = 64

// Vet reads the body of a request to an API. Its error is meant for the program's author.
func Vet(api provider.API, body []byte) (*Request, error) {
	value, err := jsonval.Clean(body, deepest)
	if err != nil || !json.Valid(body) || !value.IsObject() {
		return nil, fmt.Errorf("the request must be one JSON object, at most %d levels deep", deepest)
	}
	r := &Request{Body: value, Model: value.Get("model").TextOrEmpty(), InputTokens: int64(len(value)) + framingTokens, Choices: 1, api: api}
	if err := requests[api](r, "", value); err != nil {
		return nil, err
	}
	if api == provider.Chat && r.OutputTokens > 0 { // a server may know only one of the two names
		for _, name := range []string{"max_tokens", "max_completion_tokens"} {
			r.Body, _ = sjson.DeleteBytes(r.Body, name)
		}
		r.LimitOutput(r.OutputTokens)
	}
	if api == provider.Responses { // which keeps them unless it is told not to
		r.Body = r.Body.With("store", jsonval.Of(false))
	}
	return r, nil
}

// LimitOutput sets the request's limit on output.
func (r *Request) LimitOutput(tokens int64) {
	r.OutputTokens = tokens
	limit := jsonval.Of(tokens)
	switch {
	case r.api == provider.Gemini:
		name := "generationConfig"
		if len(r.Body.Get("generation_config")) > 0 {
			name = "generation_config"
		}
		r.Body = r.Body.With(name, r.Body.Get(name).With("maxOutputTokens", limit))
	case r.api == provider.Responses:
		r.Body = r.Body.With("max_output_tokens", limit)
	case r.api == provider.Chat && provider.MakerOf(r.Model) == provider.Fallback:
		r.Body = r.Body.With("max_completion_tokens", limit)
	default:
		r.Body = r.Body.With("max_tokens", limit)
	}
}
