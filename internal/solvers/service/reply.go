package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"trapstreet/internal/base/httpretry"
	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/lazyregexp"
	"trapstreet/internal/base/words"
	"trapstreet/internal/provider"
	"trapstreet/internal/provider/replies"
	"trapstreet/internal/report"
)

// Reply is what a service has answered.
type Reply struct {
	Answer string
	// Data is all of a reply that is an object.
	Data jsonval.Value
	// SessionID is set where the service gives one.
	SessionID string
}

// wholeReply is the path of all of it.
const wholeReply = "$"

const maxReplyBytes = 32 << 20

// Client follows no redirect.
func Client(transport http.RoundTripper, cookies http.CookieJar) *http.Client {
	return &http.Client{Transport: transport, Jar: cookies, CheckRedirect: provider.NoRedirect}
}

// Ask sends a request again only after a 429. After any other failure, the service may have acted on it.
func (e *Endpoint) Ask(ctx context.Context, client *http.Client, q Question, getenv func(string) string) (Reply, error) {
	return httpretry.Do(ctx, nil, func() (Reply, error) {
		request, err := e.Request(ctx, q, getenv)
		if err != nil {
			return Reply{}, err
		}
		response, err := client.Do(request)
		if err != nil { // whose text has the whole URL
			return Reply{}, fmt.Errorf("%s: %w", unreached, errors.Unwrap(err))
		}
		defer response.Body.Close()
		body, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, maxReplyBytes))
		if err != nil {
			return Reply{}, fmt.Errorf("%s to its reply's end, or that is larger than 32 MiB: %w", unreached, err)
		}
		if response.StatusCode >= http.StatusMultipleChoices {
			return Reply{}, failure(response, body)
		}
		return e.read(response.Header.Get("Content-Type"), body)
	})
}

const unreached = "the service could not be heard"

func failure(response *http.Response, body []byte) error {
	said := cmp.Or(response.Header.Get("Location"), replies.Failure{Body: body}.Words())
	said = words.Short(strings.Join(strings.Fields(said), " "), 300)
	err := errors.New(strings.TrimSuffix("the service answered "+response.Status+": "+said, ": "))
	if slices.Contains([]int{http.StatusBadRequest, http.StatusUnsupportedMediaType, http.StatusUnprocessableEntity}, response.StatusCode) {
		return fmt.Errorf("%w\nif it takes another form of request, give that with --body", err)
	}
	if response.StatusCode == http.StatusTooManyRequests && response.Header.Get(replies.ShouldRetryHeader) != "false" {
		return httpretry.ByStatus(err, response)
	}
	return err
}

var (
	mayPass = lazyregexp.New(`^(?:the service answered (?:5|408|429)|the service's reply has an error|` + unreached + `)`)
	denied  = lazyregexp.New(`^the service answered (?:3|40[1-5])|connection refused`)
)

// KindOf says of the message of one of Ask's errors whether later cases would meet it too.
func KindOf(message string) report.CallErrorKind {
	switch {
	case denied.MatchString(message):
		return report.Denied
	case mayPass.MatchString(message):
		return report.Outage
	default:
		return report.Rejected
	}
}

func (e *Endpoint) read(contentType string, body []byte) (Reply, error) {
	if strings.Contains(contentType, "event-stream") || strings.Contains(contentType, "ndjson") {
		return e.readStream(body)
	}
	value, errJSON := jsonval.Clean(body, jsonval.MaxDepth)
	switch {
	case e.answer == wholeReply && errJSON != nil, e.answer == "" && (errJSON != nil || !value.IsObject() && !value.IsString()):
		return Reply{Answer: string(body)}, nil
	case errJSON != nil:
		return Reply{}, fmt.Errorf("the service's reply is not JSON: %s\nfor all of it as the answer, leave out --answer", words.Short(string(body), 200))
	}
	if said := e.errorIn(value); said != "" {
		return Reply{}, errors.New("the service's reply has an error: " + said)
	}
	_, answer := e.answerIn(value)
	if answer.IsNull() {
		return Reply{}, e.noAnswer(value)
	}
	reply := Reply{Answer: answer.Text(), SessionID: e.sessionIn(value)}
	if value.IsObject() {
		reply.Data = value
	}
	return reply, nil
}

// usualPaths are where services put their answer.
var usualPaths = strings.Fields(`answer output response reply result text content completion message message.content
	choices.0.message.content choices.0.delta.content`)

// answerIn never guesses between two.
func (e *Endpoint) answerIn(value jsonval.Value) (path string, answer jsonval.Value) {
	if e.answer != "" || value.IsString() {
		return e.answer, value.At(e.answer)
	}
	for _, usual := range usualPaths {
		switch found := value.At(usual); {
		case !found.IsString():
		case answer != nil:
			return "", nil
		default:
			path, answer = usual, found
		}
	}
	return path, answer
}

// errorIn is what a reply says under "error", unless that is empty or a part of the answer.
func (e *Endpoint) errorIn(value jsonval.Value) string {
	said := value.Get("error")
	isNone := said.IsNull() || slices.Contains([]string{"false", "0", `""`, "{}", "[]"}, string(said))
	if isNone || e.answer == wholeReply || strings.HasPrefix(e.answer, "error") {
		return ""
	}
	return words.Short(said.Text(), 300)
}

func (e *Endpoint) sessionIn(value jsonval.Value) string {
	if e.session == "" || e.session == cookieSession {
		return ""
	}
	return value.At(e.session).TextOrEmpty()
}

func (e *Endpoint) noAnswer(value jsonval.Value) error {
	if e.answer == "" {
		return fmt.Errorf("it is not clear where the answer is in the service's reply: %s\nname its place with --answer PATH", words.Short(string(value), 200))
	}
	return fmt.Errorf("the service's reply has nothing at %s: %s\ncorrect --answer", e.answer, words.Short(string(value), 200))
}
