package term

import (
	"strconv"
	"strings"
	"time"

	"trapstreet/internal/model"
	"trapstreet/internal/ui"
	"trapstreet/internal/wire"
)

// Teams lists the user's.
func (p *Printer) Teams(teams []wire.Team) {
	if len(teams) == 0 {
		p.line("you are in no team; create one with: tp team create TEAM")
		return
	}
	rows := make([][]ui.Cell, len(teams))
	for i, team := range teams {
		rows[i] = ui.Cells(team.Name, team.Role)
	}
	p.table([]ui.Column{{Title: "team", Shrinks: true}, {Title: "your role"}}, rows)
}

// Team lists a team's members.
func (p *Printer) Team(team wire.Team) {
	p.line("%s\n", p.paint(ui.Bold, ui.Clip(team.Name, p.width)))
	rows := make([][]ui.Cell, len(team.Members))
	for i, member := range team.Members {
		rows[i] = ui.Cells(member.Name, member.Role)
	}
	p.table([]ui.Column{{Title: "member", Shrinks: true}, {Title: "role"}}, rows)
}

// Users lists a server's accounts.
func (p *Printer) Users(users []model.ListedUser) {
	rows := make([][]ui.Cell, len(users))
	for i, u := range users {
		var states []string
		if u.Admin {
			states = append(states, "admin")
		}
		if u.Disabled {
			states = append(states, "disabled")
		}
		rows[i] = ui.Cells(u.Name, u.Email, u.Created.Format(time.DateOnly), strconv.Itoa(u.Tasks), strconv.Itoa(u.Runs), strings.Join(states, ", "))
	}
	p.table([]ui.Column{
		{Title: "name"}, {Title: "email", Shrinks: true}, {Title: "since"}, {Title: "tasks", Right: true}, {Title: "runs", Right: true}, {},
	}, rows)
}
