package store

import (
	"context"
	"strings"
	"time"

	"trapstreet/internal/model"
)

const accountColumns = `a.id, a.name, a.email, a.password_hash, a.admin, a.disabled, a.team,
	COALESCE((SELECT string_agg(team_id || ' ' || role, ' ') FROM members WHERE account_id = a.id), '')`

func accountFields(a *model.Account) []any {
	return []any{&a.ID, &a.Name, &a.Email, &a.PasswordHash, &a.Admin, &a.Disabled, &a.IsTeam, asRoles(&a.Teams)}
}

// AddAccount returns ErrExists when the name is taken, in any letter case.
func (q Queries) AddAccount(ctx context.Context, a model.Account) error {
	return q.insert(ctx, `
		INSERT INTO accounts (id, name, name_key, email, password_hash, admin, disabled, team, created)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)`,
		a.ID, a.Name, strings.ToLower(a.Name), a.Email, a.PasswordHash, a.Admin, a.Disabled, a.IsTeam, time.Now())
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

// SetAdmin says whether an account is an administrator's.
func (q Queries) SetAdmin(ctx context.Context, accountID string, admin bool) error {
	return q.exec(ctx, `UPDATE accounts SET admin = $2 WHERE id = $1`, accountID, admin)
}

// Users lists all accounts but the teams', by name.
func (q Queries) Users(ctx context.Context) ([]model.ListedUser, error) {
	return all(ctx, q, func(u *model.ListedUser) []any {
		return []any{&u.Name, &u.Email, &u.Admin, &u.Disabled, asTime(&u.Created), &u.Tasks, &u.Runs}
	}, `
		SELECT name, email, admin, disabled, created,
			(SELECT COUNT(*) FROM tasks WHERE owner_id = a.id), (SELECT COUNT(*) FROM runs WHERE account_id = a.id)
		FROM accounts a WHERE NOT team ORDER BY name_key`)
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
func (q Queries) AddIdentity(ctx context.Context, id model.Identity, accountID string) error {
	return q.insert(ctx, `INSERT INTO identities (provider, subject, label, account_id) VALUES ($1, $2, $3, $4)`,
		id.Provider, id.Subject, id.Name, accountID)
}

// Identities lists those that open an account.
func (q Queries) Identities(ctx context.Context, accountID string) ([]model.Identity, error) {
	return all(ctx, q, func(id *model.Identity) []any { return []any{&id.Provider, &id.Subject, &id.Name} },
		`SELECT provider, subject, label FROM identities WHERE account_id = $1 ORDER BY provider, subject`, accountID)
}

// RemoveIdentity returns ErrNotFound when the account has no such identity.
func (q Queries) RemoveIdentity(ctx context.Context, id model.Identity, accountID string) error {
	return q.change(ctx, ErrNotFound, `DELETE FROM identities WHERE provider = $1 AND subject = $2 AND account_id = $3`,
		id.Provider, id.Subject, accountID)
}

// LockAccount has the transactions that change an account, or a team, take turns.
func (q Queries) LockAccount(ctx context.Context, id string) error {
	return q.change(ctx, ErrNotFound, `UPDATE accounts SET disabled = disabled WHERE id = $1`, id)
}
