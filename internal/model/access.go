package model

// Role is an account's place in a team. One that is not in the team has none.
type Role string

// The roles.
const (
	Member    Role = "member"
	TeamAdmin Role = "admin"
)

// Team is accounts that own tasks together.
type Team struct {
	ID, Name string
	Members  []Membership
}

// Membership is a role, with the name of the team or the user that it ties to.
type Membership struct {
	Name string
	Role Role
}

// Action is something that an account may or may not do with a task.
type Action int

// The actions.
const (
	// See includes entering.
	See Action = iota
	// SeeWithheld is for the runs and transcripts that have not been published.
	SeeWithheld
	// Manage is changing the task, and seeing what would tell of its hidden answers.
	Manage
	// Moderate is hiding rows.
	Moderate
	// Admit is letting the server run the task's judge. It does not show a private task.
	Admit
)

// May decides who may do what with a task. The store's lists have the same rule for See, in SQL.
func (a Account) May(do Action, t Task) bool {
	role := a.Teams[t.OwnerID]
	if a.SignedIn() && a.ID == t.OwnerID {
		role = TeamAdmin
	}
	switch do {
	case See:
		return role != "" || !t.Private
	case SeeWithheld:
		return role != ""
	case Manage:
		return role == TeamAdmin
	case Moderate:
		return role == TeamAdmin || a.Admin && a.May(See, t)
	default:
		return a.Admin
	}
}
