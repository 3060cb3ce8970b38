// Package model holds the things that a server stores. They are plain data, below the server, so that
// the store, the hub, the API and the pages can pass them around without importing each other.
package model

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"trapstreet/internal/report"
)

// Account is a user. The zero Account is a stranger.
type Account struct {
	ID, Name, Email string
	PasswordHash    string
	Admin, Disabled bool
	// IsTeam is set for a team's, which only owns tasks. Teams are a user's roles, by the teams' ids.
	IsTeam bool
	Teams  map[string]Role
}

// SignedIn tells a user from a stranger.
func (a Account) SignedIn() bool { return a.ID != "" }

// ListedUser is an account as its server's operator sees it.
type ListedUser struct {
	Name     string    `json:"name"`
	Email    string    `json:"email"`
	Admin    bool      `json:"admin"`
	Disabled bool      `json:"disabled"`
	Tasks    int       `json:"tasks"`
	Runs     int       `json:"runs"`
	Created  time.Time `json:"created_at"`
}

// Token is an API token, without its secret.
type Token struct {
	ID, Label, Prefix string
	// Used is the zero time until it has been.
	Created, Used time.Time
}

// Identity is a user as a sign-in provider vouches for them.
type Identity struct {
	Provider, Subject, Name, Email string
}

// The ways a task is ranked.
const (
	ByScore   = "score"
	NoRanking = "none"
)

// Task is a registered task.
type Task struct {
	ID, Title, Summary string
	Tags               []string
	OwnerID, Owner     string
	// An archived task can be read, and takes no runs.
	Private, Archived bool
	Metric            string
	Created           time.Time
}

// Listed is a task in a list, with its default version and how that one's board stands.
type Listed struct {
	Task
	Default Version
	Best    *float64
	Runs    int
}

// Version is a task's folder at one commit. Each version has its own board.
type Version struct {
	ID, TaskID         string
	Repo, Commit, Path string
	// AboutCommit, if set, is a later commit of the same task, whose README and images are shown.
	AboutCommit, AboutTree string
	// Tree is the git tree of the folder. It is empty when the task uses files outside it.
	Tree       string
	CasesTotal int
	Direction  report.Direction
	// The version that was Promoted last is its task's default.
	Created, Promoted time.Time
	// Sequence counts the changes to the version's board.
	Sequence int64
	// Overlay is the hash of its hidden answers. AwaitsAnswers is set until it has those that it is meant to have.
	Overlay       string
	AwaitsAnswers bool
	Admission     Admission
	// SiteRuns is nil unless it had those terms when it was last admitted.
	SiteRuns *SiteRuns
	// Epoch counts the changes after which a run is taken, graded or ranked in another way.
	Epoch int64
}

// Content is what the server read of a version.
type Content struct {
	Readme string     `json:"readme"`
	Cases  []CaseInfo `json:"cases"`
	Inputs string     `json:"inputs"`
	// InlineHash hashes what the cases in its traptask.yaml ask.
	InlineHash string `json:"inline_hash,omitempty"`
	// HasJudge and ExpectedFiles say what the repository itself holds, which hidden answers cannot hide.
	HasJudge      bool `json:"has_judge,omitempty"`
	ExpectedFiles int  `json:"expected_files,omitempty"`
	// Submodules and InLFS are the first few parts of the task that the repository does not hold.
	Submodules []string `json:"submodules,omitempty"`
	InLFS      []string `json:"in_lfs,omitempty"`
	// LeftOut tell of the first few folders that look like cases and are left out, each with its remedy on a second line.
	LeftOut []string `json:"left_out,omitempty"`
}

// CaseIDs lists the ids of the version's cases.
func (c Content) CaseIDs() []string {
	ids := make([]string, len(c.Cases))
	for i, each := range c.Cases {
		ids[i] = each.ID
	}
	return ids
}

// CaseInfo is one of a version's unskipped cases.
type CaseInfo struct {
	ID          string   `json:"id"`
	Description string   `json:"description,omitempty"`
	Tags        []string `json:"tags,omitempty"`
}

// Draft is a task as its owner describes it, before it is registered.
type Draft struct {
	// Ref is a git source.
	Ref                string
	ID, Title, Summary string
	Tags               []string
	Visibility         string
	Metric, Direction  string
	// HasSummary is set when it stands even if it is empty.
	HasSummary bool
	// Owner is a team, or empty for whoever registers it.
	Owner string
	// HiddenAnswers is set when those are to follow.
	HiddenAnswers bool
}

// The values of Draft.Visibility.
const (
	Public  = "public"
	Private = "private"
)

// Visibility puts Private into a word.
func (t Task) Visibility() string {
	if t.Private {
		return Private
	}
	return Public
}

// Versions are a task's, newest first.
type Versions []Version

// Default is the one that a task's page and lists show.
func (all Versions) Default() Version {
	return slices.MaxFunc(all, func(a, b Version) int { return a.Promoted.Compare(b.Promoted) })
}

// NotDefault tells an entrant of a version that their run is not on the board which the task's page shows. It is "" for the default.
func (all Versions) NotDefault(v Version) string {
	current := all.Default()
	if v.ID == current.ID {
		return ""
	}
	age := "an earlier"
	if v.Created.After(current.Created) {
		age = "a later"
	}
	return fmt.Sprintf("this is %s version of %s, with a board of its own\n"+
		"to enter the current one, give the task this source in trap.yaml, and run again: %s", age, v.TaskID, current.Source())
}

// Label names one of them so that it differs from the others.
func (all Versions) Label(v Version) string {
	label := fmt.Sprintf("%.7s", v.Commit)
	if slices.ContainsFunc(all, func(other Version) bool { return other.Commit == v.Commit && other.Repo != v.Repo }) {
		label += " of " + v.Repo
	}
	if slices.ContainsFunc(all, func(other Version) bool { return other.Path != v.Path }) {
		label += " in " + cmp.Or(v.Path, ".") + "/"
	}
	return label
}

// IsAt reports whether the version was registered at a commit that starts so.
func (v Version) IsAt(commit string) bool {
	commit = strings.ToLower(commit)
	return strings.HasPrefix(v.Commit, commit) || strings.HasPrefix(v.AboutCommit, commit)
}

// HasTree reports whether the version's folder has had these files, at either of its commits.
func (v Version) HasTree(tree string) bool {
	return tree != "" && (tree == v.Tree || tree == v.AboutTree)
}

// Described is the version at the commit whose README is shown.
func (v Version) Described() Version {
	v.Commit = cmp.Or(v.AboutCommit, v.Commit)
	return v
}

// Source writes the version as a git source.
func (v Version) Source() string { return v.Origin().Source() }

// Origin is the version as a report names it.
func (v Version) Origin() report.Origin {
	return report.Origin{Repo: report.Text(v.Repo), Commit: report.Text(v.Commit), Subdirectory: report.Text(v.Path)}
}

// Window is a page of a list.
type Window struct{ Offset, Limit int }

// Cut returns the items of a list that lie in a window.
func Cut[T any](list []T, w Window) []T {
	start := min(max(w.Offset, 0), len(list))
	return list[start:min(start+w.Limit, len(list))]
}
