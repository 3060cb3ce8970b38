package web

import (
	"cmp"
	"slices"

	"github.com/a-h/templ"

	"trapstreet/internal/model"
	"trapstreet/internal/server/hub"
	"trapstreet/internal/ui/pages"
)

func (w *web) addTeamRoutes() {
	w.route("GET /teams/{id}", readers, func(v *visit) error { return v.team(nil) })
	w.route("POST /teams", members, (*visit).createTeam)
	w.route("POST /teams/{id}/members", members, func(v *visit) error { return v.afterTeamChange(v.setMember(), "/teams/"+v.id()) })
	w.route("POST /teams/{id}/members/remove", members, func(v *visit) error {
		_, err := v.Hub.RemoveMember(v.ctx, v.actor, v.id(), v.form("user"))
		return v.afterTeamChange(err, "/teams/"+v.id())
	})
	w.route("POST /teams/{id}/delete", members, func(v *visit) error {
		return v.afterTeamChange(v.Hub.DeleteTeam(v.ctx, v.actor, v.id()), "/settings")
	})
}

func (v *visit) createTeam() error {
	team, err := v.Hub.CreateTeam(v.ctx, v.actor, v.form("name"))
	if err != nil {
		var errOwn error
		if team, errOwn = v.Hub.Team(v.ctx, v.actor, v.form("name")); errOwn != nil { // or else this was a double click
			return v.settings(pages.SettingsView{}, err)
		}
	}
	return v.redirect("/teams/" + team.Name)
}

// setMember does not let a role's button on an old page bring back someone who has been removed.
func (v *visit) setMember() error {
	team, err := v.Hub.Team(v.ctx, v.actor, v.id())
	if err != nil {
		return err
	}
	isMember := slices.ContainsFunc(team.Members, func(m model.Membership) bool { return m.Name == v.form("user") })
	if v.form("listed") != "" && !isMember {
		return hub.Refuse(hub.Conflict, "that page was out of date, so nothing was done: %.100s is no longer in the team", v.form("user"))
	}
	_, err = v.Hub.SetMember(v.ctx, v.actor, v.id(), v.form("user"), model.Role(v.form("role")))
	return err
}

func (v *visit) afterTeamChange(refusal error, next string) error {
	if refusal != nil {
		return v.team(refusal)
	}
	return v.redirect(next)
}

// team shows anyone the team's tasks that they may see, and its members who they are.
func (v *visit) team(refusal error) error {
	account, err := v.Hub.Named(v.ctx, v.id())
	if err != nil {
		return err
	}
	if !account.IsTeam {
		return v.redirect("/users/" + account.Name)
	}
	team := model.Team{ID: account.ID, Name: account.Name}
	if v.actor.Teams[team.ID] != "" {
		team, err = v.Hub.Team(v.ctx, v.actor, team.Name)
	}
	tasks, errTasks := v.Hub.Tasks(v.ctx, v.actor, "", "", team.Name, v.frame().WindowAndOne())
	if err = cmp.Or(err, errTasks); err != nil {
		return err
	}
	return v.showOrAgain(refusal, func(problem string) templ.Component { return pages.Team(v.frame(), team, tasks, problem) })
}
