package hub

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"trapstreet/internal/model"
	"trapstreet/internal/server/store"
)

// CreateTeam makes a team whose admin is the actor.
func (h *Hub) CreateTeam(ctx context.Context, actor model.Account, name string) (model.Team, error) {
	team, err := NewAccount{Name: name}.account(false)
	if err == nil {
		err = h.limits.allow(makingTeams, actor.ID)
	}
	if err != nil {
		return model.Team{}, err
	}
	team.IsTeam = true
	err = h.store.Write(ctx, func(q store.Queries) error {
		if err := addAccount(ctx, q, team); err != nil {
			return err
		}
		return q.SetRole(ctx, team.ID, actor.ID, model.TeamAdmin)
	})
	return model.Team{ID: team.ID, Name: team.Name, Members: []model.Membership{{Name: actor.Name, Role: model.TeamAdmin}}}, err
}

// Teams lists those that the actor is in.
func (h *Hub) Teams(ctx context.Context, actor model.Account) ([]model.Membership, error) {
	if !actor.SignedIn() {
		return nil, ErrSignIn
	}
	return h.store.TeamsOf(ctx, actor.ID)
}

// Team finds one that the actor is in. Who is in a team is its own business.
func (h *Hub) Team(ctx context.Context, actor model.Account, name string) (model.Team, error) {
	account, err := h.store.AccountNamed(ctx, name)
	if errors.Is(err, store.ErrNotFound) || err == nil && actor.Teams[account.ID] == "" {
		return model.Team{}, Refuse(NotFound, "you are in no team %.100q", name)
	}
	team := model.Team{ID: account.ID, Name: account.Name}
	if err == nil {
		team.Members, err = h.store.Members(ctx, team.ID)
	}
	return team, err
}

// managedTeam is Team for an actor who must be its admin.
func (h *Hub) managedTeam(ctx context.Context, actor model.Account, name string) (model.Team, error) {
	team, err := h.Team(ctx, actor, name)
	if err == nil && !actor.May(model.Manage, model.Task{OwnerID: team.ID}) {
		err = Refuse(Forbidden, "only an admin of %s can do this", team.Name)
	}
	return team, err
}

// SetMember puts a user in the actor's team. With no role, one who is in it already keeps theirs.
func (h *Hub) SetMember(ctx context.Context, actor model.Account, name, userName string, role model.Role) (model.Team, error) {
	team, err := h.managedTeam(ctx, actor, name)
	if err != nil {
		return team, err
	}
	if !slices.Contains([]model.Role{"", model.Member, model.TeamAdmin}, role) {
		return team, Refuse(Invalid, "a role is member or admin")
	}
	user, err := h.user(ctx, strings.TrimSpace(userName))
	if err != nil {
		return team, err
	}
	return h.setRole(ctx, team, user, cmp.Or(role, user.Teams[team.ID], model.Member))
}

// RemoveMember takes a user out of the actor's team. Anyone may leave. Their runs stay.
func (h *Hub) RemoveMember(ctx context.Context, actor model.Account, name, userName string) (model.Team, error) {
	find := h.managedTeam
	if strings.EqualFold(userName, actor.Name) {
		find = h.Team
	}
	team, err := find(ctx, actor, name)
	if err != nil {
		return team, err
	}
	user, err := h.user(ctx, userName)
	if err != nil {
		return team, err
	}
	return h.setRole(ctx, team, user, "")
}

func (h *Hub) setRole(ctx context.Context, team model.Team, user model.Account, role model.Role) (model.Team, error) {
	err := h.store.Write(ctx, func(q store.Queries) (err error) {
		if err := cmp.Or(q.LockAccount(ctx, team.ID), q.SetRole(ctx, team.ID, user.ID, role)); err != nil {
			return orMissing(err, "member", user.Name)
		}
		team.Members, err = q.Members(ctx, team.ID)
		if err == nil && !slices.ContainsFunc(team.Members, func(m model.Membership) bool { return m.Role == model.TeamAdmin }) {
			return Refuse(Conflict, "%s is the last admin of %s; make another member one first, or delete the team", user.Name, team.Name)
		}
		return err
	})
	return team, err
}

// DeleteTeam removes the actor's team, once it owns no task.
func (h *Hub) DeleteTeam(ctx context.Context, actor model.Account, name string) error {
	team, err := h.managedTeam(ctx, actor, name)
	if err != nil {
		return err
	}
	keeps, err := hasReservedRepos(ctx, h.store.Queries, team.Name)
	if keeps {
		err = Refuse(Conflict, "the server keeps repositories to %s, and they would go to whoever takes that name next; ask its operator to change --allow-repo first", team.Name)
	}
	if err == nil {
		err = h.store.Write(ctx, func(q store.Queries) error { return q.DeleteTeam(ctx, team.ID) })
	}
	if errors.Is(err, store.ErrExists) {
		return Refuse(Conflict, "%s still owns tasks; delete them, or give them to another owner", team.Name)
	}
	return err
}
