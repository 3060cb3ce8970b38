package hub

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"time"

	"trapstreet/internal/base/words"
	"trapstreet/internal/model"
	"trapstreet/internal/server/store"
)

const (
	tokenPrefix = "tp_live_"
	// shownPrefix is enough of a token to tell it from an account's others.
	shownPrefix = len(tokenPrefix) + 4
	// SessionLifetime is how long a browser stays signed in.
	SessionLifetime = 30 * 24 * time.Hour
	setupLifetime   = 24 * time.Hour
)

// issue makes a secret and stores its hash. It is random enough that a quick hash will do.
func (h *Hub) issue(ctx context.Context, prefix string, s store.Secret) (string, error) {
	secret := prefix + strings.ToLower(rand.Text()+rand.Text()[:14])
	s.ID = cmp.Or(s.ID, newID())
	s.Hash = digest(secret)
	if s.Kind == store.APIToken {
		s.Prefix = secret[:shownPrefix]
	}
	return secret, h.store.Write(ctx, func(q store.Queries) error { return q.AddSecret(ctx, s) })
}

func (h *Hub) holderOf(ctx context.Context, kind store.SecretKind, secret string) (model.Account, error) {
	if secret == "" {
		return model.Account{}, nil
	}
	account, err := h.store.AccountOfSecret(ctx, kind, digest(secret))
	switch {
	case errors.Is(err, store.ErrNotFound):
		return model.Account{}, nil
	case account.Disabled:
		return model.Account{}, ErrDisabled
	default:
		return account, err
	}
}

// TokenHolder returns the account of an API token, or a stranger.
func (h *Hub) TokenHolder(ctx context.Context, token string) (model.Account, error) {
	account, err := h.holderOf(ctx, store.APIToken, token)
	if account.SignedIn() && h.isDue("use of "+digest(token), time.Minute) {
		// A full disk must not keep anyone from reading.
		_ = h.store.Write(ctx, func(q store.Queries) error {
			return q.NoteUse(ctx, digest(token), token[:min(len(token), shownPrefix)])
		})
	}
	return account, err
}

// SessionHolder returns the account of a sign-in cookie, or a stranger.
func (h *Hub) SessionHolder(ctx context.Context, cookie string) (model.Account, error) {
	return h.holderOf(ctx, store.SignInCookie, cookie)
}

// StartSession returns a sign-in cookie's value.
func (h *Hub) StartSession(ctx context.Context, account model.Account) (string, error) {
	return h.issue(ctx, "", store.Secret{Kind: store.SignInCookie, AccountID: account.ID, Lifetime: SessionLifetime})
}

// EndSession makes a sign-in cookie worthless.
func (h *Hub) EndSession(ctx context.Context, cookie string) error {
	err := h.store.Write(ctx, func(q store.Queries) error { return q.UseSecret(ctx, store.SignInCookie, digest(cookie)) })
	if errors.Is(err, store.ErrNotFound) {
		return nil
	}
	return err
}

// CreateToken returns a new API token, which cannot be shown again.
func (h *Hub) CreateToken(ctx context.Context, actor model.Account, label string) (string, error) {
	return h.CreateTokenOnce(ctx, actor, label, newID())
}

// CreateTokenOnce makes one token for a form, however often that is sent.
func (h *Hub) CreateTokenOnce(ctx context.Context, actor model.Account, label, formID string) (string, error) {
	label = cmp.Or(words.Short(oneLine(label), 60), "unnamed")
	token, err := h.issue(ctx, tokenPrefix, store.Secret{ID: digest(formID)[:16], Kind: store.APIToken, AccountID: actor.ID, Label: label})
	if errors.Is(err, store.ErrExists) {
		return "", Refuse(Conflict, "that token has been created already, and cannot be shown again; if you have not got it, revoke it and create another")
	}
	return token, err
}

// Tokens lists the actor's API tokens.
func (h *Hub) Tokens(ctx context.Context, actor model.Account) ([]model.Token, error) {
	return h.store.Tokens(ctx, actor.ID)
}

// RevokeToken ends one of the actor's API tokens.
func (h *Hub) RevokeToken(ctx context.Context, actor model.Account, id string) error {
	return orMissing(h.store.Write(ctx, func(q store.Queries) error { return q.RevokeToken(ctx, actor.ID, id) }), "token", id)
}
