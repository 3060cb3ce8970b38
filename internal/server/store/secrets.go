package store

import (
	"context"
	"time"

	"trapstreet/internal/model"
)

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
	ID, Hash, AccountID, Label, Prefix string
	Kind                               SecretKind
	Lifetime                           time.Duration
}

// AddSecret stores a secret, and drops its account's expired ones. It returns ErrExists when the id is in use.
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
		INSERT INTO secrets (hash, id, kind, account_id, label, prefix, created, expires)
		VALUES ($1, $2, $3, NULLIF($4, ''), $5, $6, $7, $8)`, s.Hash, s.ID, string(s.Kind), s.AccountID, s.Label, s.Prefix, now, expires)
}

// AccountOfSecret finds the account that a live secret opens.
func (q Queries) AccountOfSecret(ctx context.Context, kind SecretKind, hash string) (model.Account, error) {
	return one(ctx, q, accountFields, `
		SELECT `+accountColumns+` FROM secrets s JOIN accounts a ON a.id = s.account_id
		WHERE hash = $1 AND kind = $2 AND (expires IS NULL OR expires > $3)`, hash, string(kind), time.Now())
}

// IsLive reports whether a secret that expires would still work.
func (q Queries) IsLive(ctx context.Context, kind SecretKind, hash string) (bool, error) {
	return one(ctx, q, column[bool], `SELECT EXISTS (SELECT 1 FROM secrets WHERE hash = $1 AND kind = $2 AND expires > $3)`, hash, string(kind), time.Now())
}

// NoteUse records that a token has just been used. One from before prefixes were kept gets its own now.
func (q Queries) NoteUse(ctx context.Context, hash, prefix string) error {
	return q.exec(ctx, `UPDATE secrets SET used = $2, prefix = $3 WHERE hash = $1`, hash, time.Now(), prefix)
}

// UseSecret removes a live secret, or returns ErrNotFound.
func (q Queries) UseSecret(ctx context.Context, kind SecretKind, hash string) error {
	return q.change(ctx, ErrNotFound, `DELETE FROM secrets WHERE hash = $1 AND kind = $2 AND expires > $3`, hash,
		string(kind), time.Now())
}

// Tokens lists an account's API tokens, newest first.
func (q Queries) Tokens(ctx context.Context, accountID string) ([]model.Token, error) {
	return all(ctx, q, func(t *model.Token) []any {
		return []any{&t.ID, &t.Label, &t.Prefix, asTime(&t.Created), asTime(&t.Used)}
	},
		`SELECT id, label, prefix, created, used FROM secrets WHERE account_id = $1 AND kind = $2 ORDER BY created DESC`, accountID, string(APIToken))
}

// RevokeTokens removes all of an account's API tokens.
func (q Queries) RevokeTokens(ctx context.Context, accountID string) error {
	return q.exec(ctx, `DELETE FROM secrets WHERE account_id = $1 AND kind = $2`, accountID, string(APIToken))
}

// RevokeToken removes one of an account's API tokens.
func (q Queries) RevokeToken(ctx context.Context, accountID, id string) error {
	return q.change(ctx, ErrNotFound, `DELETE FROM secrets WHERE account_id = $1 AND id = $2`, accountID, id)
}
