package api

import (
	"cmp"
	"context"

	"trapstreet/internal/model"
	"trapstreet/internal/wire"
)

func (a *api) addTeamRoutes() {
	route(a, "GET /api/teams", "List your teams", a.listTeams)
	route(a, "POST /api/teams", "Create a team", func(ctx context.Context, c caller, in *struct{ Body wire.NewTeam }) (wire.OneTeam, error) {
		return c.oneTeam(a.Hub.CreateTeam(ctx, c.Account, in.Body.Name))
	})
	route(a, "GET /api/teams/{name}", "Get a team", func(ctx context.Context, c caller, in *ByName) (wire.OneTeam, error) {
		return c.oneTeam(a.Hub.Team(ctx, c.Account, in.Name))
	})
	route(a, "DELETE /api/teams/{name}", "Delete a team", func(ctx context.Context, c caller, in *ByName) (wire.Deletion, error) {
		return wire.Deletion{Deleted: true}, a.Hub.DeleteTeam(ctx, c.Account, in.Name)
	})
	route(a, "PUT /api/teams/{name}/members/{user}", "Add a member", a.setMember)
	route(a, "DELETE /api/teams/{name}/members/{user}", "Remove a member", func(ctx context.Context, c caller, in *ByMember) (wire.OneTeam, error) {
		return c.oneTeam(a.Hub.RemoveMember(ctx, c.Account, in.Name, in.User))
	})
}

// ByName is the team in a route's path.
type ByName struct {
	Name string `path:"name"`
}

// ByMember is the team and the user in a route's path.
type ByMember struct {
	ByName
	User string `path:"user"`
}

func (a *api) listTeams(ctx context.Context, c caller, _ *struct{}) (wire.Teams, error) {
	memberships, err := a.Hub.Teams(ctx, c.Account)
	list := wire.Teams{Teams: []wire.Team{}}
	for _, m := range memberships {
		list.Teams = append(list.Teams, wire.Team{Name: m.Name, Role: string(m.Role), URL: c.base + "/teams/" + m.Name})
	}
	return list, err
}

func (a *api) setMember(ctx context.Context, c caller, in *struct {
	ByMember
	Body *wire.MemberChange
}) (wire.OneTeam, error) {
	return c.oneTeam(a.Hub.SetMember(ctx, c.Account, in.Name, in.User, model.Role(cmp.Or(in.Body, &wire.MemberChange{}).Role)))
}

func (c caller) oneTeam(t model.Team, err error) (wire.OneTeam, error) {
	team := wire.Team{Name: t.Name, URL: c.base + "/teams/" + t.Name}
	for _, m := range t.Members {
		team.Members = append(team.Members, wire.Member{Name: m.Name, Role: string(m.Role)})
		if m.Name == c.Name {
			team.Role = string(m.Role)
		}
	}
	return wire.OneTeam{Team: team}, err
}
