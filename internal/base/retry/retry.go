// Package retry sends HTTP requests again when the other side says that may help.
package retry

import (
	"context"
	"errors"
	"math/rand/v2"
	"net/http"
	"strconv"
	"time"
)

const (
	firstWait   = 500 * time.Millisecond
	longestWait = 2 * time.Minute
)

type temporary struct {
	error
	// wait is what the server asked for, if it did.
	wait *time.Duration
}

func (t temporary) Unwrap() error { return t.error }

// Later marks an error as worth another attempt, after the Retry-After in the headers, if any.
func Later(err error, headers http.Header) error {
	value := headers.Get("Retry-After")
	if seconds, parseErr := strconv.ParseFloat(value, 64); parseErr == nil && seconds >= 0 {
		return temporary{err, new(time.Duration(min(seconds, longestWait.Seconds()) * float64(time.Second)))}
	}
	if when, parseErr := http.ParseTime(value); parseErr == nil {
		return temporary{err, new(min(time.Until(when), longestWait))}
	}
	return temporary{err, nil}
}

// ByStatus marks the error of a 429 or 5xx reply as worth another attempt.
func ByStatus(err error, reply *http.Response) error {
	if reply.StatusCode == http.StatusTooManyRequests || reply.StatusCode >= http.StatusInternalServerError {
		return Later(err, reply.Header)
	}
	return err
}

// Do tries until there is no marked error, with waits that double. Notify may be nil.
func Do(ctx context.Context, attempts int, notify func(cause error, wait time.Duration), try func() error) error {
	for attempt := 1; ; attempt++ {
		err := try()
		again, worthIt := errors.AsType[temporary](err)
		if !worthIt || attempt == attempts || ctx.Err() != nil {
			return err
		}
		wait := firstWait<<(attempt-1) + rand.N(firstWait/2)
		if again.wait != nil {
			wait = *again.wait
		}
		if notify != nil {
			notify(err, wait)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(wait):
		}
	}
}
