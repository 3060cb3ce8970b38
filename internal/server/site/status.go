package site

import (
	"net/http"

	"trapstreet/internal/server/hub"
)

var statuses = map[hub.Kind]int{
	hub.Invalid: http.StatusBadRequest, hub.Unauthorized: http.StatusUnauthorized, hub.Forbidden: http.StatusForbidden,
	hub.NotFound: http.StatusNotFound, hub.Conflict: http.StatusConflict, hub.TooLarge: http.StatusRequestEntityTooLarge,
	hub.NoCredit: http.StatusPaymentRequired, hub.OverQuota: http.StatusTooManyRequests, hub.Disabled: http.StatusUnauthorized,
	hub.RateLimited: http.StatusTooManyRequests, hub.Unavailable: http.StatusServiceUnavailable, hub.Internal: http.StatusInternalServerError,
}

// StatusOf is the HTTP status of a kind of refusal.
func StatusOf(kind hub.Kind) int { return statuses[kind] }

// KindOf is the kind that an HTTP status stands for.
func KindOf(status int) hub.Kind {
	for kind, its := range statuses {
		if its == status && kind != hub.OverQuota && kind != hub.Disabled {
			return kind
		}
	}
	return hub.Invalid
}
