package store

import (
	"context"
	"strings"
	"time"

	"trapstreet/internal/model"
)

const accountColumns = `a.id, a.name, a.email, a.password_hash, a.admin, a.disabled`

func accountFields(a *model.Account) []any {
	return []any{&a.ID, &a.Name, &a.Email, &a.PasswordHash, &a.Admin, &a.Disabled}
}

// AddAccount returns ErrExists when the name is taken, in any letter case.
func (q Queries) AddAccount(ctx context.Context, a model.Account) error {
	return q.insert(ctx, `
		INSERT INTO accounts (id, name, name_key, email, password_hash, admin, disabled, created)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`,
		a.ID, a.Name, strings.ToLower(a.Name), a.Email, a.PasswordHash, a.Admin, a.Disabled, time.Now())
}

// SetPassword also signs the account out everywhere.
func (q Queries) SetPassword(ctx context.Context, accountID, hash string) error {
	if err := q.exec(ctx, `UPDATE accounts SET password_hash = $2 WHERE id = $1`, accountID, hash); err != nil {
		return err
	}
	return q.exec(ctx, `DELETE FROM secrets WHERE account_id = $1 AND kind = $2`, accountID, string(SignInCookie))
}

// SetDisabled stops an account's secrets from working, or lets them work again.
func (q Queries) SetDisabled(ctx context.Context, accountID string, disabled bool) error {
	return q.exec(ctx, `UPDATE accounts SET disabled = $2 WHERE id = $1`, accountID, disabled)
}

// AccountNamed ignores letter case.
func (q Queries) AccountNamed(ctx context.Context, name string) (model.Account, error) {
	return one(ctx, q, accountFields, `SELECT `+accountColumns+` FROM accounts a WHERE name_key = $1`, strings.ToLower(name))
}

// HasAdmin reports whether any account is an administrator's.
func (q Queries) HasAdmin(ctx context.Context) (bool, error) {
	return one(ctx, q, column[bool], `SELECT EXISTS (SELECT 1 FROM accounts WHERE admin)`)
}

// AccountOfIdentity finds the account that a user of a sign-in provider has.
func (q Queries) AccountOfIdentity(ctx context.Context, provider, subject string) (model.Account, error) {
	return one(ctx, q, accountFields, `
		SELECT `+accountColumns+` FROM identities i JOIN accounts a ON a.id = i.account_id
		WHERE provider = $1 AND subject = $2`, provider, subject)
}

// AddIdentity lets a user of a sign-in provider into an account.
func (q Queries) AddIdentity(ctx context.Context, provider, subject, accountID string) error {
	return q.insert(ctx, `INSERT INTO identities (provider, subject, account_id) VALUES ($1, $2, $3)`,
		provider, subject, accountID)
}

// SecretKind says what a secret opens.
type SecretKind string

// The kinds of secret.
const (
	APIToken     SecretKind = "token"
	SignInCookie SecretKind = "cookie"
	SetupLink    SecretKind = "setup"
)

// Secret is what is stored of one. With no Lifetime it lasts until it is revoked.
type Secret struct {
	ID, Hash, AccountID, Label string
	Kind                       SecretKind
	Lifetime                   time.Duration
}

// AddSecret stores a secret, and drops its account's expired ones.
func (q Queries) AddSecret(ctx context.Context, s Secret) error {
	now := time.Now()
	var expires any
	if s.Lifetime != 0 {
		expires = now.Add(s.Lifetime)
	}
	if err := q.exec(ctx, `DELETE FROM secrets WHERE account_id = $1 AND expires < $2`, s.AccountID, now); err != nil {
		return err
	}
	return q.insert(ctx, `
		INSERT INTO secrets (hash, id, kind, account_id, label, created, expires)
		VALUES ($1, $2, $3, NULLIF($4, ''), $5, $6, $7)`, s.Hash, s.ID, string(s.Kind), s.AccountID, s.Label, now, expires)
}

// AccountOfSecret finds the enabled account that a live secret opens.
func (q Queries) AccountOfSecret(ctx context.Context, kind SecretKind, hash string) (model.Account, error) {
	return one(ctx, q, accountFields, `
		SELECT `+accountColumns+` FROM secrets s JOIN accounts a ON a.id = s.account_id
		WHERE hash = $1 AND kind = $2 AND NOT disabled AND (expires IS NULL OR expires > $3)`, hash, string(kind), time.Now())
}

// UseSecret removes a live secret, or returns ErrNotFound.
func (q Queries) UseSecret(ctx context.Context, kind SecretKind, hash string) error {
	return q.change(ctx, ErrNotFound, `DELETE FROM secrets WHERE hash = $1 AND kind = $2 AND expires > $3`, hash,
		string(kind), time.Now())
}

// Tokens lists an account's API tokens, newest first.
func (q Queries) Tokens(ctx context.Context, accountID string) ([]model.Token, error) {
	return all(ctx, q, func(t *model.Token) []any { return []any{&t.ID, &t.Label, asTime(&t.Created)} },
		`SELECT id, label, created FROM secrets WHERE account_id = $1 AND kind = $2 ORDER BY created DESC`, accountID, string(APIToken))
}

// RevokeToken removes one of an account's API tokens.
func (q Queries) RevokeToken(ctx context.Context, accountID, id string) error {
	return q.change(ctx, ErrNotFound, `DELETE FROM secrets WHERE account_id = $1 AND id = $2`, accountID, id)
}
