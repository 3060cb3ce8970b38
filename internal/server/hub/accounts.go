package hub

import (
	"cmp"
	"context"
	"errors"
	"net/mail"
	"strings"

	"trapstreet/internal/base/lazyregexp"
	"trapstreet/internal/model"
	"trapstreet/internal/server/store"
)

var (
	accountName = lazyregexp.New(`^[A-Za-z0-9][A-Za-z0-9._-]{0,38}$`)
	notInName   = lazyregexp.New(`[^A-Za-z0-9._-]+`)
)

// NewAccount is what someone gives to get an account.
type NewAccount struct {
	Name, Email, Password string
}

func (a NewAccount) account(needsPassword bool) (model.Account, error) {
	account := model.Account{ID: newID(), Name: strings.TrimSpace(a.Name), Email: strings.TrimSpace(a.Email)}
	if !accountName.MatchString(account.Name) {
		return account, Refuse(Invalid,
			"a name has up to 39 letters, digits, dots, dashes and underscores, and starts with a letter or digit")
	}
	if _, err := mail.ParseAddress(account.Email); account.Email != "" && (err != nil || len(account.Email) > 254) {
		return account, Refuse(Invalid, "that is not an email address; correct it, or leave it empty")
	}
	var err error
	if needsPassword || a.Password != "" {
		account.PasswordHash, err = hashPassword(a.Password)
	}
	return account, err
}

func addAccount(ctx context.Context, q store.Queries, account model.Account) error {
	err := q.AddAccount(ctx, account)
	if errors.Is(err, store.ErrExists) {
		return Refuse(Conflict, "the name %s is taken; choose another", account.Name)
	}
	return err
}

var errSignUpClosed = Refuse(Forbidden, "this server takes no new accounts; ask its operator for one")

// SignUp makes an account for someone at this network address.
func (h *Hub) SignUp(ctx context.Context, from string, wanted NewAccount) (model.Account, error) {
	if !h.OpenSignUp {
		return model.Account{}, errSignUpClosed
	}
	account, err := wanted.account(true)
	if err == nil {
		err = h.limits.allow(signingUp, from)
	}
	if err != nil {
		return account, err
	}
	return account, h.store.Write(ctx, func(q store.Queries) error { return addAccount(ctx, q, account) })
}

// Named finds a user or a team.
func (h *Hub) Named(ctx context.Context, name string) (model.Account, error) {
	account, err := h.store.AccountNamed(ctx, name)
	return account, orMissing(err, "user or team", name)
}

func (h *Hub) user(ctx context.Context, name string) (model.Account, error) {
	account, err := h.store.AccountNamed(ctx, name)
	if account.IsTeam {
		return model.Account{}, Refuse(Invalid, "%s is a team; name a user", account.Name)
	}
	return account, orMissing(err, "user", name)
}

// SetupSecret returns the secret of a link that makes the first administrator, or "" if there is one.
func (h *Hub) SetupSecret(ctx context.Context) (string, error) {
	if done, err := h.store.HasAdmin(ctx); done || err != nil {
		return "", err
	}
	return h.issue(ctx, "", store.Secret{Kind: store.SetupLink, Lifetime: setupLifetime})
}

var errSetUpAlready = Refuse(Forbidden, "this link has been used or has expired; sign in, or on the server run: tp admin user add NAME --admin")

// CheckSetupLink refuses a link that SetUp would.
func (h *Hub) CheckSetupLink(ctx context.Context, secret string) error {
	done, errAdmin := h.store.HasAdmin(ctx)
	live, err := h.store.IsLive(ctx, store.SetupLink, digest(secret))
	err = cmp.Or(errAdmin, err)
	if err == nil && (done || !live) {
		return errSetUpAlready
	}
	return err
}

// SetUp makes the first administrator.
func (h *Hub) SetUp(ctx context.Context, from, secret string, wanted NewAccount) (model.Account, error) {
	if err := h.limits.allow(signingIn, from); err != nil {
		return model.Account{}, err
	}
	account, err := wanted.account(true)
	if err != nil {
		return account, err
	}
	account.Admin = true
	return account, h.store.Write(ctx, func(q store.Queries) error {
		done, err := q.HasAdmin(ctx)
		if err == nil {
			err = q.UseSecret(ctx, store.SetupLink, digest(secret))
		}
		if done || errors.Is(err, store.ErrNotFound) {
			return errSetUpAlready
		}
		if err != nil {
			return err
		}
		return addAccount(ctx, q, account)
	})
}

// SignIn checks a name and password.
func (h *Hub) SignIn(ctx context.Context, from, name, password string) (model.Account, error) {
	if err := h.limits.allow(signingIn, from); err != nil {
		return model.Account{}, err
	}
	account, err := h.store.AccountNamed(ctx, strings.TrimSpace(name))
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return account, err
	}
	if !passwordMatches(account.PasswordHash, password) {
		return model.Account{}, Refuse(Unauthorized, "the name or the password is wrong")
	}
	if account.Disabled {
		return model.Account{}, ErrDisabled
	}
	return account, nil
}

// checkPassword has someone who is signed in prove it again, if the account has a password.
func (h *Hub) checkPassword(actor model.Account, password string) error {
	if err := h.limits.allow(signingIn, actor.ID); err != nil {
		return err
	}
	if actor.PasswordHash != "" && !passwordMatches(actor.PasswordHash, password) {
		return ErrWrongPassword
	}
	return nil
}

// ErrWrongPassword refuses a change to an account.
var ErrWrongPassword = Refuse(Forbidden, "the current password is wrong")

// ChangePassword also signs the account out everywhere.
func (h *Hub) ChangePassword(ctx context.Context, actor model.Account, current, wanted string, revokeTokens bool) error {
	if err := h.checkPassword(actor, current); err != nil {
		return err
	}
	return h.setPassword(ctx, actor, wanted, revokeTokens)
}

func (h *Hub) setPassword(ctx context.Context, account model.Account, password string, revokeTokens bool) error {
	hash, err := hashPassword(password)
	if err != nil {
		return err
	}
	return h.store.Write(ctx, func(q store.Queries) error {
		if err := q.SetPassword(ctx, account.ID, hash); err != nil || !revokeTokens {
			return err
		}
		return q.RevokeTokens(ctx, account.ID)
	})
}
