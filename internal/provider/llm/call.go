package llm

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"net/textproto"
	"strings"
	"time"

	"trapstreet/internal/base/httpretry"
	"trapstreet/internal/base/machine"
	"trapstreet/internal/base/words"
	"trapstreet/internal/provider"
	"trapstreet/internal/provider/replies"
	"trapstreet/internal/provider/transcript"
	"trapstreet/internal/report"
)

const maxFailureBytes = 64 << 10

// call is a request that can be sent several times.
type call struct {
	client        *http.Client
	provider, url string
	header        http.Header
	body          []byte
	// patience is how long the provider may send nothing at all.
	patience time.Duration
}

var errSilent = errors.New("silent")

// attempt sends the request once. Its error is marked if another attempt is worth making.
func (c call) attempt(ctx context.Context) (string, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	silence := watchdog{time.AfterFunc(c.patience, func() { cancel(errSilent) }), c.patience}
	defer silence.timer.Stop()
	traced := httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{Got1xxResponse: silence.interim})
	reply, err := c.send(traced)
	if err != nil {
		return "", err
	}
	defer reply.Body.Close()
	return c.read(ctx, reply.Body, reply.Request.URL.Path, silence)
}

// send returns a reply only if its status is one of success.
func (c call) send(ctx context.Context) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.url, bytes.NewReader(c.body))
	if err != nil {
		return nil, fmt.Errorf("%w: the provider's address is not a URL", ErrSetup)
	}
	request.Header = c.header.Clone()
	reply, err := c.client.Do(request)
	if err != nil {
		return nil, c.noReply(ctx, errors.Unwrap(err))
	}
	if reply.StatusCode < http.StatusMultipleChoices {
		return reply, nil
	}
	defer reply.Body.Close()
	text, _ := io.ReadAll(io.LimitReader(reply.Body, maxFailureBytes))
	failure := replies.Failure{Status: reply.StatusCode, Header: reply.Header, Body: text}
	return nil, c.errorOf(failure.Outcome(), failure)
}

func (c call) read(ctx context.Context, body io.Reader, path string, silence watchdog) (string, error) {
	reader := replies.NewReader(path)
	said := transcript.NewReply(path)
	_, errBody := io.Copy(io.MultiWriter(reader, said, silence), body)
	answer, err := said.Answer()
	end := replies.Closed
	switch {
	case err != nil:
		return "", err
	case errBody == nil:
	case ctx.Err() == nil:
		end = replies.Broken
	case reader.IsOver():
		end = replies.Left
	case errors.Is(context.Cause(ctx), errSilent):
		return "", c.noReply(ctx, errBody)
	default:
		return answer, ctx.Err()
	}
	outcome := reader.Outcome(end)
	if !outcome.Succeeded() {
		answer = ""
	}
	return answer, c.errorOf(outcome, replies.Failure{})
}

func (c call) noReply(ctx context.Context, cause error) error {
	switch {
	case errors.Is(context.Cause(ctx), errSilent):
		return c.errorOf(replies.Outage("sent nothing for "+words.Seconds(c.patience.Seconds())), replies.Failure{})
	case ctx.Err() != nil:
		return ctx.Err()
	case machine.IsOutOfFiles(cause):
		return httpretry.Later(cause)
	default:
		return c.errorOf(replies.Outage("could not be reached: "+cause.Error()), replies.Failure{})
	}
}

// errorOf is nil for a call that has its answer, even an empty one.
func (c call) errorOf(outcome replies.Outcome, failure replies.Failure) error {
	explained := func(err error) error { return fmt.Errorf("%w%s", err, strings.TrimSuffix(": "+outcome.Words, ": ")) }
	trouble := Trouble{report.CallError{Kind: outcome.Trouble, Message: c.provider + " " + outcome.Words}}
	switch {
	case outcome.MayPass:
		wait, given := failure.RetryAfter()
		return httpretry.After(trouble, wait, given)
	case !outcome.Succeeded():
		return trouble
	case outcome.Unanswered == report.Refused:
		return explained(ErrRefused)
	case outcome.Unanswered == report.TooLong:
		return explained(ErrTooLong)
	case outcome.Unanswered == report.CutOff:
		return ErrCutOff
	default:
		return nil
	}
}

// watchdog ends a call that has gone silent. Each piece of the reply that is written to it starts its time anew.
type watchdog struct {
	timer    *time.Timer
	patience time.Duration
}

func (w watchdog) Write(piece []byte) (int, error) {
	w.timer.Reset(w.patience)
	return len(piece), nil
}

func (w watchdog) interim(status int, _ textproto.MIMEHeader) error {
	if status == provider.StatusHeld {
		w.timer.Stop()
	} else {
		w.timer.Reset(w.patience)
	}
	return nil
}
