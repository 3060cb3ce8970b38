// Package llm asks a model one question, for tp shape direct and tp judge llm. It speaks each family
// of APIs directly and finds its address in the same variables as the providers' own libraries, so its
// calls go through the proxy like any program's.
package llm

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/pflag"

	"trapstreet/internal/base/httpretry"
	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/lazyregexp"
	"trapstreet/internal/config"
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
	// ID may end in @ENDPOINT. Otherwise Provider names that, or else it is inferred from the id.
	ID       string
	Provider string
	// MaxTokens is left to the provider when it is 0, as far as the provider allows.
	MaxTokens int
	// Temperature and Effort, that of reasoning, are left to the provider unless they are set.
	Temperature *float64
	Effort      string
	// Schema, if set, is a JSON Schema that the provider is asked to hold the answer to.
	Schema jsonval.Value
	// Params are other fields of the request.
	Params []Param
	// Getenv gives addresses and keys, and the time that the step may take.
	Getenv func(string) string
	// Retrying, if set, is told before a request is sent again.
	Retrying func(cause error, wait time.Duration)
}

// Ask returns the model's answer. With an error it also returns what there was of one, unless the provider failed.
func (m Model) Ask(ctx context.Context, system, prompt string, attachments ...Attachment) (string, error) {
	return m.Reply(ctx, system, []config.Message{{Role: config.User, Content: prompt}}, attachments...)
}

// Reply is Ask for the next message of a conversation. Its system messages follow the given one.
func (m Model) Reply(ctx context.Context, system string, messages []config.Message, attachments ...Attachment) (string, error) {
	q := question{system: system, attachments: attachments, streamed: true}
	for _, message := range messages {
		if message.Role != config.System {
			q.history = append(q.history, message)
		} else if q.system != "" {
			q.system += "\n\n" + message.Content
		} else {
			q.system = message.Content
		}
	}
	if last := len(q.history) - 1; last >= 0 && q.history[last].Role == config.User {
		q.prompt = q.history[last].Content
		q.history = q.history[:last]
	} else {
		return "", fmt.Errorf("%w: the messages do not end with one of the user's", ErrSetup)
	}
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
	to, err := m.target(ctx)
	if err != nil {
		return "", fmt.Errorf("%w: %w", ErrSetup, err)
	}
	path, body := to.write(q)
	c := call{client: provider.Client(m.Getenv), provider: to.Name, url: to.url(path), header: to.header(), body: body, patience: m.patience(ctx)}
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
	flags.StringVar(&m.ID, "model", "", "the model's `ID`, or ID@ENDPOINT with a provider's name or a URL")
	flags.StringVar(&m.Provider, "provider", "", "the provider's `NAME`, when the id does not tell")
	flags.IntVar(&m.MaxTokens, "max-tokens", 0, "allow `N` tokens of output (default: as many as the model can write)")
	flags.Func("param", "set another field of the request, as `KEY=JSON`; repeatable", func(text string) error {
		param, err := ParseParam(text)
		m.Params = append(m.Params, param)
		return err
	})
}
