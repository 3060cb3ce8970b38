package hub

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"trapstreet/internal/server/memory"
	"trapstreet/internal/server/store"
)

// Kind is a class of refusal, named as the API names it.
type Kind string

// The kinds.
const (
	Invalid      Kind = "INVALID_REQUEST"
	Unauthorized Kind = "UNAUTHORIZED"
	Disabled     Kind = "ACCOUNT_DISABLED"
	Forbidden    Kind = "FORBIDDEN"
	NotFound     Kind = "NOT_FOUND"
	Conflict     Kind = "CONFLICT"
	TooLarge     Kind = "TOO_LARGE"
	RateLimited  Kind = "RATE_LIMITED"
	OverQuota    Kind = "QUOTA_EXCEEDED"
	NoCredit     Kind = "NO_CREDIT"
	Unavailable  Kind = "UNAVAILABLE"
	Internal     Kind = "INTERNAL"
)

// Error is a refusal whose message is meant for the user.
type Error struct {
	Kind    Kind
	Message string
	// RetrySeconds says when to try again, if that could help.
	RetrySeconds int
}

func (e *Error) Error() string { return e.Message }

// Refuse makes an Error.
func Refuse(kind Kind, format string, args ...any) *Error {
	return &Error{Kind: kind, Message: fmt.Sprintf(format, args...)}
}

// Explain returns what a user may be told of an error. Any other detail goes to the log.
func Explain(ctx context.Context, err error) *Error {
	if refusal, ok := errors.AsType[*Error](err); ok {
		return refusal
	}
	if errors.Is(err, memory.ErrBusy) {
		return &Error{Unavailable, memory.ErrBusy.Error(), 5}
	}
	if ctx.Err() != nil || errors.Is(err, context.DeadlineExceeded) {
		return &Error{Unavailable, "the server took too long; try again", 1}
	}
	slog.ErrorContext(ctx, "request failed", "error", err)
	return Refuse(Internal, "something went wrong on the server; try again, and tell its operator if it goes on")
}

// orMissing turns the store's "not found" into a refusal that names the thing.
func orMissing(err error, what, id string) error {
	if errors.Is(err, store.ErrNotFound) {
		return missing(what, id)
	}
	return err
}

// IsMissing recognises the refusal of what does not exist, or is not for the actor to see.
func IsMissing(err error) bool {
	refusal, isRefusal := errors.AsType[*Error](err)
	return isRefusal && refusal.Kind == NotFound
}

func missing(what, id string) error { return Refuse(NotFound, "there is no %s %.100q", what, id) }

// ErrSignIn is the refusal of a stranger.
var ErrSignIn = Refuse(Unauthorized, "this needs an account; sign in, or send a valid API token (tp auth login)")

// ErrDisabled is for someone who has proved that a disabled account is theirs.
var ErrDisabled = Refuse(Disabled, "this account is disabled; ask the server's operator to enable it")
