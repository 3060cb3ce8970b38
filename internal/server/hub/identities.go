package hub

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"trapstreet/internal/model"
	"trapstreet/internal/server/store"
)

// SignInWith finds the account of an identity. A new identity joins the actor's account, or
// gets its own. A matching name or email never opens an existing account.
func (h *Hub) SignInWith(ctx context.Context, actor model.Account, id model.Identity) (model.Account, error) {
	account, err := h.store.AccountOfIdentity(ctx, id.Provider, id.Subject)
	switch {
	case err == nil && actor.SignedIn() && account.ID != actor.ID:
		return model.Account{}, Refuse(Conflict, "that identity is connected to the account %s already; sign in as that one and disconnect it first", account.Name)
	case err == nil && account.Disabled:
		return model.Account{}, ErrDisabled
	case !errors.Is(err, store.ErrNotFound):
		return account, err
	case !actor.SignedIn() && !h.OpenSignUp:
		return account, errSignUpClosed
	}
	account = actor
	err = h.store.Write(ctx, func(q store.Queries) error {
		if !actor.SignedIn() {
			if account, err = addUnderFreeName(ctx, q, id); err != nil {
				return err
			}
		}
		return q.AddIdentity(ctx, id, account.ID)
	})
	return account, err
}

func addUnderFreeName(ctx context.Context, q store.Queries, id model.Identity) (model.Account, error) {
	base := cmp.Or(strings.Trim(notInName.ReplaceAllString(id.Name, "-"), "._-"), "user")
	account := model.Account{ID: newID(), Name: fmt.Sprintf("%.32s", base), Email: id.Email}
	for n := 2; ; n++ {
		if err := q.AddAccount(ctx, account); !errors.Is(err, store.ErrExists) {
			return account, err
		}
		account.Name = fmt.Sprintf("%.32s-%d", base, n)
	}
}

// Identities lists those that open the actor's account.
func (h *Hub) Identities(ctx context.Context, actor model.Account) ([]model.Identity, error) {
	return h.store.Identities(ctx, actor.ID)
}

// Disconnect takes an identity off the actor's account, unless no way to sign in would be left.
func (h *Hub) Disconnect(ctx context.Context, actor model.Account, id model.Identity) error {
	return h.store.Write(ctx, func(q store.Queries) error {
		if err := cmp.Or(q.LockAccount(ctx, actor.ID), q.RemoveIdentity(ctx, id, actor.ID)); err != nil {
			return orMissing(err, "connected identity", id.Subject)
		}
		left, err := q.Identities(ctx, actor.ID)
		if err == nil && len(left) == 0 && actor.PasswordHash == "" {
			return Refuse(Conflict, "this is your only way to sign in; set a password first")
		}
		return err
	})
}
