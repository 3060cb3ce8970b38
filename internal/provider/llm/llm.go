// Package llm asks a model one question, for tp shape direct and tp judge llm. It speaks each family
// of APIs directly and finds its address in the same variables as the providers' own libraries, so its
// calls go through the proxy like any program's.
package llm

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"
	"github.com/tidwall/gjson"

	"trapstreet/internal/base/httpretry"
	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/lazyregexp"
	"trapstreet/internal/provider"
	"trapstreet/internal/report"
)

const maxReplyBytes = 32 << 20

// The ways of getting no answer, besides an error of the provider.
var (
	ErrRefused = errors.New("the model refused")
	ErrCutOff  = errors.New("the answer was cut off at the output limit\nraise it with --max-tokens")
	ErrSetup   = errors.New("cannot ask the model")
)

// ErrBadRequest matches a provider's refusal of the request as it was put.
var ErrBadRequest = errors.New("bad request")

type badRequest struct{ error }

func (badRequest) Is(target error) bool { return target == ErrBadRequest }

// Model is a model, and how to reach it.
type Model struct {
	ID string
	// Provider is inferred from the id when it is empty.
	Provider string
	// MaxTokens is left to the provider when it is 0, as far as the provider allows.
	MaxTokens int
	// Temperature and Effort, that of reasoning, are left to the provider unless they are set.
	Temperature *float64
	Effort      string
	// Schema, if set, is a JSON Schema that the provider is asked to hold the answer to.
	Schema jsonval.Value
	// Getenv gives addresses and keys.
	Getenv func(string) string
	// Retrying, if set, is told before a request is sent again.
	Retrying func(cause error, wait time.Duration)
}

var makers = []struct {
	provider string
	ids      lazyregexp.Regexp
}{
	{"openrouter", lazyregexp.New(`/`)},
	{"", lazyregexp.New(`^gpt-oss|:\w+$`)}, // open weights, and Ollama's name:tag
	{"anthropic", lazyregexp.New(`^claude`)},
	{"openai", lazyregexp.New(`^(gpt-|chatgpt|codex|o\d)`)},
	{"gemini", lazyregexp.New(`^gemini`)},
	{"deepseek", lazyregexp.New(`^deepseek`)},
	{"moonshot", lazyregexp.New(`^(kimi|moonshot)`)},
	{"mistral", lazyregexp.New(`^(open-)?(mistral|ministral|magistral|codestral|devstral|pixtral|mixtral)`)},
}

// MakerOf names the provider that a model's id points to, or returns "".
func MakerOf(id string) string {
	if tuned, isTuned := strings.CutPrefix(id, "ft:"); isTuned { // ft:BASE:OWNER:…
		base, _, _ := strings.Cut(tuned, ":")
		return cmp.Or(MakerOf(base), "openai")
	}
	for _, maker := range makers {
		if maker.ids.MatchString(strings.ToLower(id)) {
			return maker.provider
		}
	}
	return ""
}

// endpoint finds the provider's address and key. A model of no known maker is looked for at
// OPENAI_BASE_URL, where local servers usually need no key.
func (m Model) endpoint() (name, base, key string, err error) {
	name = cmp.Or(strings.ToLower(m.Provider), MakerOf(m.ID), "openai")
	p, known := provider.Named(name)
	if !known {
		return "", "", "", fmt.Errorf("%w: %q is not a provider\n"+
			"use anthropic, openai, gemini, openrouter, deepseek, moonshot or mistral", ErrSetup, name)
	}
	base, key = p.Endpoint(m.Getenv)
	elsewhere := base != p.Default && !slices.Contains(strings.Split(m.Getenv(provider.DefaultsVar), ","), name)
	switch local := name == "openai" && elsewhere && MakerOf(m.ID) != "openai"; {
	case m.ID == "":
		err = fmt.Errorf("%w: none is named\nadd --model ID", ErrSetup)
	case !local && m.Provider == "" && MakerOf(m.ID) == "":
		err = fmt.Errorf("%w: the provider of %q is not known\n"+
			"add --provider, or set OPENAI_BASE_URL for a local server", ErrSetup, m.ID)
	case !local && key == "":
		err = fmt.Errorf("%w: %s is not set\nset it, or give tp run an --env-file that does", ErrSetup, p.KeyVars[0])
	}
	return name, base, key, err
}

// Check says why the model could not be asked at all.
func (m Model) Check() error {
	_, _, _, err := m.endpoint()
	return err
}

// Ask returns the model's answer. With ErrRefused and ErrCutOff it also returns what there was of one.
func (m Model) Ask(ctx context.Context, system, prompt string, attachments ...Attachment) (string, error) {
	name, base, key, err := m.endpoint()
	if err != nil {
		return "", err
	}
	d := dialectOf(name)
	m.Provider = name
	path, headers, body := d.request(m, key, question{system, prompt, attachments})
	reply, err := httpretry.Do(ctx, m.Retrying, func() ([]byte, error) {
		return post(ctx, address(name, base, path), headers, jsonval.Of(body))
	})
	if err != nil {
		return "", fmt.Errorf("%s: %w", name, err)
	}
	return d.answer(reply)
}

func post(ctx context.Context, url string, headers map[string]string, body []byte) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(body))
	if err != nil {
		return nil, fmt.Errorf("%w: the provider's address is not a URL", ErrSetup)
	}
	request.Header.Set("Content-Type", "application/json")
	for name, value := range headers {
		request.Header.Set(name, value)
	}
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, httpretry.Later(errors.Unwrap(err))
	}
	defer reply.Body.Close()
	text, err := io.ReadAll(io.LimitReader(reply.Body, maxReplyBytes))
	if err != nil {
		return nil, httpretry.Later(err)
	}
	if reply.StatusCode != http.StatusOK {
		return nil, failed(reply.Status, provider.Failure{Status: reply.StatusCode, Header: reply.Header, Body: text})
	}
	// OpenRouter sends its 200 before it knows how the model will do.
	for _, path := range []string{"error", "choices.0.error"} {
		if inside := gjson.GetBytes(text, path); inside.IsObject() {
			return nil, failed("an error in the reply", provider.InsideSuccess([]byte(inside.Raw)))
		}
	}
	return text, nil
}

func failed(what string, f provider.Failure) error {
	err := fmt.Errorf("%s: %s", what, f.Words())
	if f.Kind() == "" && (f.Status == http.StatusBadRequest || f.Status == http.StatusUnprocessableEntity) {
		return badRequest{err}
	}
	if f.Kind() != report.Outage || f.Header.Get(provider.ShouldRetryHeader) == "false" {
		return err
	}
	wait, given := f.RetryAfter()
	return httpretry.After(err, wait, given)
}

// AddFlags adds the flags that choose a model.
func (m *Model) AddFlags(flags *pflag.FlagSet) {
	flags.StringVar(&m.ID, "model", "", "the model's `ID`; vendor/model means OpenRouter")
	flags.StringVar(&m.Provider, "provider", "", "the provider's `NAME`, when the id does not tell")
	flags.IntVar(&m.MaxTokens, "max-tokens", 0, "allow `N` tokens of output (default: the provider's, and 16000 for Anthropic)")
}

// address adds an API's path to the provider's address, with or without a version in that.
func address(name, base, path string) string {
	p, _ := provider.Named(name)
	parsed, err := url.Parse(base)
	if err != nil {
		return base
	}
	if name == "mistral" {
		path = p.Version + path
	}
	// LiteLLM lets the address be that of the route itself.
	root := strings.TrimSuffix(parsed.EscapedPath(), path)
	return strings.Replace(base, parsed.Host+parsed.EscapedPath(), parsed.Host+p.Path(root, path), 1)
}
