package hub

import (
	"cmp"
	"context"

	"trapstreet/internal/model"
	"trapstreet/internal/server/store"
)

// Operator is the hub for someone who has the database itself, and so needs no account.
type Operator struct{ h *Hub }

// Operator returns what tp admin can do.
func (h *Hub) Operator() Operator { return Operator{h} }

// AddUser makes an account, whose password may be empty, and returns an API token for it.
func (o Operator) AddUser(ctx context.Context, wanted NewAccount, admin bool) (string, error) {
	account, err := wanted.account(false)
	if err != nil {
		return "", err
	}
	account.Admin = admin
	if err := o.h.store.Write(ctx, func(q store.Queries) error { return addAccount(ctx, q, account) }); err != nil {
		return "", err
	}
	return o.h.CreateToken(ctx, account, "tp admin")
}

// SetPassword replaces an account's password.
func (o Operator) SetPassword(ctx context.Context, name, password string, revokeTokens bool) error {
	account, err := o.h.user(ctx, name)
	if err != nil {
		return err
	}
	return o.h.setPassword(ctx, account, password, revokeTokens)
}

// Tokens lists a user's API tokens.
func (o Operator) Tokens(ctx context.Context, name string) ([]model.Token, error) {
	account, err := o.h.user(ctx, name)
	if err != nil {
		return nil, err
	}
	return o.h.Tokens(ctx, account)
}

// Users lists all accounts but the teams', by name.
func (o Operator) Users(ctx context.Context) ([]model.ListedUser, error) { return o.h.store.Users(ctx) }

// SetAdmin makes a user an administrator, or an ordinary user again.
func (o Operator) SetAdmin(ctx context.Context, name string, admin bool) error {
	account, err := o.h.user(ctx, name)
	if err != nil {
		return err
	}
	return o.h.store.Write(ctx, func(q store.Queries) error { return q.SetAdmin(ctx, account.ID, admin) })
}

// SetDisabled locks an account out, or lets it in again. Its runs stay.
func (o Operator) SetDisabled(ctx context.Context, name string, disabled bool) error {
	account, err := o.h.user(ctx, name)
	if err != nil {
		return err
	}
	return o.h.store.Write(ctx, func(q store.Queries) error { return q.SetDisabled(ctx, account.ID, disabled) })
}

// DeleteUser removes an account, and says what becomes of its rows, tasks and teams.
func (o Operator) DeleteUser(ctx context.Context, name string, consent model.Consent) (model.Review, error) {
	account, err := o.h.user(ctx, name)
	if err != nil {
		return model.Review{}, err
	}
	return o.h.deleteAccount(ctx, account.ID, consent)
}

// AppointAdmin makes a user an admin of a team, as one that has lost its own needs.
func (o Operator) AppointAdmin(ctx context.Context, teamName, name string) error {
	team, errTeam := o.h.Named(ctx, teamName)
	user, err := o.h.user(ctx, name)
	switch {
	case cmp.Or(errTeam, err) != nil:
		return cmp.Or(errTeam, err)
	case !team.IsTeam:
		return Refuse(Invalid, "%s is a user; name a team", team.Name)
	default:
		return o.h.store.Write(ctx, func(q store.Queries) error { return q.SetRole(ctx, team.ID, user.ID, model.TeamAdmin) })
	}
}

// TransferTask gives a task to another user, or to a team, and says who gains and loses it.
func (o Operator) TransferTask(ctx context.Context, id, name string) (review model.Review, _ error) {
	account, err := o.h.Named(ctx, name)
	if err != nil {
		return review, err
	}
	err = o.h.store.Write(ctx, func(q store.Queries) error {
		task, err := q.LockTask(ctx, id)
		if err != nil {
			return err
		}
		former, err := q.AccountNamed(ctx, task.Owner)
		if err != nil {
			return err
		}
		e := edit{before: TaskAt{Task: task}, task: task, isTeams: former.IsTeam}
		e.task.OwnerID, e.task.Owner = account.ID, account.Name
		return withConsent(model.Consent{}, &review, e.plan(ctx))(q)
	})
	return review, orMissing(err, "task", id)
}

// DeleteTask removes a task and all its runs.
func (o Operator) DeleteTask(ctx context.Context, id string) error {
	return orMissing(o.h.store.Write(ctx, func(q store.Queries) error { return q.DeleteTask(ctx, id) }), "task", id)
}

// Version finds a task's version by the start of its commit, or the default.
func (o Operator) Version(ctx context.Context, id, commit string) (model.Version, error) {
	task, err := o.h.store.Task(ctx, id)
	if err != nil {
		return model.Version{}, orMissing(err, "task", id)
	}
	at, err := o.h.Task(ctx, model.Account{ID: task.OwnerID}, id, commit)
	return at.Version, err
}

// Backup copies the database to a new file.
func (o Operator) Backup(ctx context.Context, path string) error { return o.h.store.Backup(ctx, path) }
