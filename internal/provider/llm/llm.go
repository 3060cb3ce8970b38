// Package llm asks a model one question, for tp shape direct and tp judge llm. It speaks each family
// of APIs directly and finds its address in the same variables as the providers' own libraries, so its
// calls go through the proxy like any program's.
package llm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"trapstreet/internal/base/httpretry"
	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/lazyregexp"
	"trapstreet/internal/provider"
	"trapstreet/internal/report"
)

// The ways of getting no answer, besides an error of the provider.
var (
	ErrRefused = errors.New("the model refused")
	ErrCutOff  = errors.New("the answer was cut off at the output limit\nraise it with --max-tokens")
	ErrTooLong = errors.New("the question is too long for the model")
	ErrSetup   = errors.New("cannot ask the model")
)

// Trouble is the error of a call that did not succeed.
type Trouble struct{ report.CallError }

func (t Trouble) Error() string { return t.Message }

// IsRejected reports whether the provider refused a request as it was put.
func IsRejected(err error) bool {
	trouble, _ := errors.AsType[Trouble](err)
	return trouble.Kind == report.Rejected
}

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
	// Getenv gives addresses and keys, and the time that the step may take.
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

// Ask returns the model's answer. With an error it also returns what there was of one, unless the provider failed.
func (m Model) Ask(ctx context.Context, system, prompt string, attachments ...Attachment) (string, error) {
	q := question{system: system, prompt: prompt, attachments: attachments, streamed: true}
	answer, err := m.ask(ctx, q)
	// Some models stream only to some accounts, and some servers know no option for it.
	if trouble, failed := errors.AsType[Trouble](err); failed && trouble.Kind != report.Outage && aboutStreams.MatchString(trouble.Message) {
		q.streamed = false
		return m.ask(ctx, q)
	}
	return answer, err
}

var aboutStreams = lazyregexp.New(`(?i)\bstream`)

func (m Model) ask(ctx context.Context, q question) (string, error) {
	name, base, key, err := m.endpoint()
	if err != nil {
		return "", err
	}
	m.Provider = name
	path, headers, body := dialectOf(name)(m, key, q)
	c := call{
		client: provider.Client(m.Getenv), provider: name, url: address(name, base, path), headers: headers, body: jsonval.Of(body), patience: m.patience(ctx),
	}
	return httpretry.Do(ctx, m.Retrying, func() (string, error) { return c.attempt(ctx) })
}

// patience is half of the step's time. A model may think in silence for minutes, and asking again
// sooner would throw that away; asking later would leave no time for the answer.
func (m Model) patience(ctx context.Context) time.Duration {
	limit := 10 * time.Minute
	if given, err := time.ParseDuration(m.Getenv(provider.TimeoutVar) + "s"); err == nil && given > 0 {
		limit = given
	}
	if deadline, has := ctx.Deadline(); has {
		limit = min(limit, time.Until(deadline))
	}
	return limit / 2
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
	path, query, _ := strings.Cut(path, "?")
	// LiteLLM lets the address be that of the route itself.
	root := strings.TrimSuffix(parsed.EscapedPath(), path)
	parsed.RawPath = p.Path(root, path)
	parsed.Path, _ = url.PathUnescape(parsed.RawPath)
	parsed.RawQuery = strings.Trim(parsed.RawQuery+"&"+query, "&")
	return parsed.String()
}
