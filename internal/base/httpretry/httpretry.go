// Package httpretry says which HTTP failures are worth another attempt, and when. The waiting
// itself is the backoff library's.
package httpretry

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"strings"
	"time"

	"trapstreet/internal/base/words"

	"github.com/cenkalti/backoff/v5"
)

const longestWait = 2 * time.Minute

// transient is a failure that may pass. After is set when the server said how long to wait.
type transient struct {
	error
	after *backoff.RetryAfterError
}

func (t transient) Unwrap() []error {
	if t.after == nil {
		return []error{t.error}
	}
	return []error{t.error, t.after}
}

// RetryAfter reads how long a reply asks its client to wait.
func RetryAfter(headers http.Header) (wait time.Duration, given bool) {
	value := headers.Get("Retry-After")
	if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds >= 0 {
		return time.Duration(min(seconds, 1e9) * float64(time.Second)), true
	}
	when, err := http.ParseTime(value)
	return max(time.Until(when), 0), err == nil
}

// Later marks an error as worth another attempt.
func Later(err error) error { return transient{err, nil} }

// After is Later with the wait that a server has asked for, if it has.
func After(err error, wait time.Duration, given bool) error {
	if !given {
		return Later(err)
	}
	return transient{err, &backoff.RetryAfterError{Duration: min(wait, longestWait)}}
}

// ByStatus marks the error of a 408, 429 or 5xx reply as worth another attempt.
func ByStatus(err error, reply *http.Response) error {
	if reply.StatusCode == http.StatusRequestTimeout || reply.StatusCode == http.StatusTooManyRequests || reply.StatusCode >= http.StatusInternalServerError {
		wait, given := RetryAfter(reply.Header)
		return After(err, wait, given)
	}
	return err
}

// MayPass reports whether an error has been marked as worth another attempt.
func MayPass(err error) bool {
	_, isMarked := errors.AsType[transient](err)
	return isMarked
}

// Wait is how long the server of an error has asked its client to wait, or 0.
func Wait(err error) time.Duration {
	if asked, isAsked := errors.AsType[*backoff.RetryAfterError](err); isAsked {
		return asked.Duration
	}
	return 0
}

// Do tries up to five times, while the error is a marked one. Notify may be nil.
func Do[T any](ctx context.Context, notify backoff.Notify, try func() (T, error)) (T, error) {
	waits := &backoff.ExponentialBackOff{
		InitialInterval: 500 * time.Millisecond, RandomizationFactor: 0.25, Multiplier: 2, MaxInterval: longestWait,
	}
	return backoff.Retry(ctx, func() (T, error) {
		result, err := try()
		if !MayPass(err) {
			err = backoff.Permanent(err)
		}
		return result, err
	}, backoff.WithBackOff(waits), backoff.WithMaxTries(5), backoff.WithMaxElapsedTime(0), backoff.WithNotify(notify))
}

// Describe tells a person that a request is to be sent again.
func Describe(cause error, wait time.Duration) string {
	first, _, _ := strings.Cut(cause.Error(), "\n")
	return first + "; trying again in " + words.Seconds(wait.Seconds())
}
