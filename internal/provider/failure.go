package provider

import (
	"bytes"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"trapstreet/internal/base/httpretry"
	"trapstreet/internal/base/lazyregexp"
	"trapstreet/internal/base/words"
	"trapstreet/internal/report"
)

// Failure is a reply in which a provider reports an error.
type Failure struct {
	// Status is the HTTP status, or the one that an error inside a 200 stands for.
	Status int
	Header http.Header
	Body   []byte
}

// InsideSuccess reads the value of an "error" key in a reply whose status was 200.
func InsideSuccess(value []byte) Failure {
	f := Failure{Status: http.StatusBadGateway, Body: fmt.Appendf(nil, `{"error":%s}`, value)}
	if code := int(gjson.GetBytes(value, "code").Int()); code >= http.StatusBadRequest && code < 600 {
		f.Status = code
	} else if bytes.Contains(value, []byte("invalid_request")) || bytes.Contains(value, []byte("context_length")) {
		f.Status = http.StatusBadRequest
	}
	return f
}

// Words returns the provider's own message.
func (f Failure) Words() string {
	text := string(f.Body)
	for _, path := range []string{"error.message", "0.error.message", "message", "detail", "error"} {
		if found := gjson.GetBytes(f.Body, path); found.Type == gjson.String {
			text = found.Str
			break
		}
	}
	return words.Short(strings.TrimSpace(text), 500)
}

var (
	// Gemini's ordinary rate limit also speaks of quota and billing, so those words are not here.
	noCredit = lazyregexp.New(`(?i)insufficient[_ ](quota|balance|credits|funds)|credit balance is too low|` +
		`exceeded_current_quota|key limit exceeded|billing_(hard_limit|not_active)|specified (workspace )?API usage limits`)
	badKey   = lazyregexp.New(`(?i)api[ _-]?key|authenticat|unauthori[sz]ed|permission[_ ](denied|error)`)
	badModel = lazyregexp.New(`(?i)model_not_found|(invalid|unknown|no such)[_ ]model|not a valid model|model not exist|` +
		`model.{0,100}(does not exist|not found|no access)|access to model|supported api model names`)
)

// Kind says whose fault the failure is. It is empty for the caller's own, such as a prompt that is too long.
func (f Failure) Kind() report.CallErrorKind {
	switch status := f.Status; {
	case status == http.StatusUnauthorized, status == http.StatusPaymentRequired, noCredit.Match(f.Body):
		return report.Denied
	case status == http.StatusRequestTimeout, status == http.StatusTooManyRequests, status >= http.StatusInternalServerError:
		return report.Outage
	case status == http.StatusNotFound && bytes.Contains(bytes.ToLower(f.Body), []byte("model")), badModel.Match(f.Body),
		(status == http.StatusBadRequest || status == http.StatusForbidden) && badKey.Match(f.Body):
		return report.Denied
	default:
		return ""
	}
}

// RetryAfter reads how long the provider asks to be left alone. Gemini says so in the body.
func (f Failure) RetryAfter() (wait time.Duration, given bool) {
	if wait, err := time.ParseDuration(f.Header.Get("Retry-After-Ms") + "ms"); err == nil && wait >= 0 {
		return wait, true
	}
	if wait, given := httpretry.RetryAfter(f.Header); given {
		return wait, true
	}
	if match := retryDelay.FindSubmatch(f.Body); match != nil {
		wait, err := time.ParseDuration(string(match[1]))
		return wait, err == nil
	}
	return 0, false
}

var retryDelay = lazyregexp.New(`"retryDelay"\s*:\s*"([\d.]+s)"`)

// ShouldRetryHeader is "false" on a failure that the providers' libraries, and ours, are not to retry.
const ShouldRetryHeader = "X-Should-Retry"
