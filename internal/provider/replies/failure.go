package replies

import (
	"bytes"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"trapstreet/internal/base/httpretry"
	"trapstreet/internal/base/lazyregexp"
	"trapstreet/internal/base/words"
	"trapstreet/internal/report"
)

// ShouldRetryHeader is "false" on a failure that the providers' libraries, and ours, are not to retry.
const ShouldRetryHeader = "X-Should-Retry"

// LongestWait is the most that a rate limit is waited out at once. A longer wait is for a daily quota.
const LongestWait = 5 * time.Minute

// Failure is a reply in which a provider reports an error.
type Failure struct {
	// Status is the HTTP status. It is 0 for an error inside a 200 that names none.
	Status int
	Header http.Header
	Body   []byte
}

// insideSuccess reads the value of an "error" key in a reply whose status was 200.
func insideSuccess(value []byte) Failure {
	f := Failure{Body: fmt.Appendf(nil, `{"error":%s}`, value)}
	code := int(gjson.GetBytes(value, "code").Int())
	switch {
	case code >= http.StatusBadRequest && code < 600:
		f.Status = code
	case bytes.Contains(value, []byte("invalid_request")):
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
	noCredit = lazyregexp.New(`(?i)insufficient[_ ](quota|balance|credits|funds)|credit balance is too low|credits are depleted|` +
		`exceeded_current_quota|key limit exceeded|billing_(hard_limit|not_active|error)|specified (workspace )?API usage limits|` +
		`spending cap|"quotaId"\s*:\s*"\w*PerDay|models-per-day`)
	badKey   = lazyregexp.New(`(?i)api[ _-]?key|authenticat|unauthori[sz]ed|permission[_ ](denied|error)`)
	badModel = lazyregexp.New(`(?i)model_not_found|(invalid|unknown|no such)[_ ]model|not a valid model|model not exist|` +
		`model.{0,100}(does not exist|not found|no access)|access to model|supported api model names`)
	// badSetting speaks of a limit too, but of one that no question could fit.
	badSetting = lazyregexp.New(`(?i)max_(completion_|new_)?tokens\W* is too large|tokens per (min|day)`)
)

// ownErrors are those by which a provider says that the model would not or could not answer this very question.
var ownErrors = []struct {
	means report.Unanswered
	text  lazyregexp.Regexp
}{
	{report.Refused, lazyregexp.New(`(?i)invalid_prompt|(bio|cyber)_policy|policy_violation|content[_ ]filter|moderation_blocked|` +
		`(input|prompt|request) was flagged|flagged by moderation|content exists risk|data_inspection_failed|considered high risk`)},
	{report.TooLong, lazyregexp.New(`(?i)context_length|maximum (context|prompt|model) length|exceed\w*[_ ].{0,30}context|` +
		`(prompt|input) (is )?too long|input token count.{0,30}exceeds|exceeded model token limit|` +
		`request_too_large|string_above_max_length|image_(file_)?too_large`)},
	{report.CutOff, lazyregexp.New(`(?i)model output limit was reached`)},
	{report.Empty, lazyregexp.New(`tool_use_failed|json_validate_failed`)},
}

// Outcome is Reader.Outcome for a reply whose status is not 2xx.
func (f Failure) Outcome() Outcome {
	return f.outcome(strings.TrimSpace(fmt.Sprint("answered ", f.Status, " ", http.StatusText(f.Status))))
}

func (f Failure) outcome(what string) Outcome {
	if unanswered := f.ownEnding(); unanswered != "" {
		return Outcome{Unanswered: unanswered, Words: f.Words()}
	}
	kind := f.kind()
	return Outcome{
		Trouble: kind,
		Words:   strings.TrimSuffix(what+": "+f.Words(), ": "),
		MayPass: kind == report.Outage && f.Header.Get(ShouldRetryHeader) != "false",
	}
}

func (f Failure) ownEnding() report.Unanswered {
	if f.isAboutTheAccount() || f.isTransient() || badSetting.Match(f.Body) || f.reservesTheContext() {
		return ""
	}
	for _, own := range ownErrors {
		if own.text.Match(f.Body) {
			return own.means
		}
	}
	if f.Status == http.StatusRequestEntityTooLarge {
		return report.TooLong
	}
	return ""
}

var reservation = lazyregexp.New(`(?i)context length is (\d+).*?(\d+) (?:(?:in|for) the (?:completion|output)|output tokens)`)

// reservesTheContext reports whether it is the room kept for the answer, more than the question, that does not fit.
func (f Failure) reservesTheContext() bool {
	match := reservation.FindStringSubmatch(string(f.Body))
	if match == nil {
		return false
	}
	limit, _ := strconv.Atoi(match[1])
	reserved, _ := strconv.Atoi(match[2])
	return reserved > limit/2
}

func (f Failure) isAboutTheAccount() bool {
	wait, _ := f.RetryAfter()
	isDailyQuota := f.Status == http.StatusTooManyRequests && wait > LongestWait
	return f.Status == http.StatusUnauthorized || f.Status == http.StatusPaymentRequired || isDailyQuota || noCredit.Match(f.Body)
}

func (f Failure) isTransient() bool {
	return f.Status == http.StatusRequestTimeout || f.Status == http.StatusTooManyRequests || f.Status >= http.StatusInternalServerError
}

func (f Failure) kind() report.CallErrorKind {
	switch {
	case f.isAboutTheAccount():
		return report.Denied
	case f.isTransient(), f.Status == 0:
		return report.Outage
	case f.Status == http.StatusForbidden, badModel.Match(f.Body),
		f.Status == http.StatusNotFound && bytes.Contains(bytes.ToLower(f.Body), []byte("model")),
		f.Status == http.StatusBadRequest && badKey.Match(f.Body):
		return report.Denied
	default:
		return report.Rejected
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
