package hub

import (
	"trapstreet/internal/model"
	"trapstreet/internal/server/store"
)

// ErrChangedSince refuses a change that would do something else than its author has confirmed.
var ErrChangedSince = Refuse(Conflict, "things have changed since you were asked, so nothing was done; read it again")

// A plan says what a change does to things as they are in a transaction, and gives the function that makes it.
// What the sentences leave open goes into the review's Confirmation.
type plan func(store.Queries) (review model.Review, apply func() error, err error)

// withConsent turns a plan into a transaction that does what was confirmed, or nothing. It leaves the review in told.
func withConsent(consent model.Consent, told *model.Review, work plan) func(store.Queries) error {
	return func(q store.Queries) error {
		review, apply, err := work(q)
		review.Confirmation = digest(review)[:20]
		*told = review
		switch {
		case err != nil || consent.DryRun:
			return err
		case consent.Confirmation != "" && consent.Confirmation != review.Confirmation:
			return ErrChangedSince
		default:
			return apply()
		}
	}
}
