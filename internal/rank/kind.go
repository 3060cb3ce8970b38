package rank

import (
	"net/url"
	"slices"
)

// Kind is how a row came by its score. Each kind has a board of its own.
type Kind string

// The kinds, as they are stored. Those that prove more sort later.
const (
	SelfReported Kind = "self"
	GradedOnSite Kind = "site"
	RunOnSite    Kind = "site_run"
	Final        Kind = "site_run_final"
)

// Kinds has first the one that proves most.
var Kinds = []Kind{Final, RunOnSite, GradedOnSite, SelfReported}

// Who has done a part of the work, as the API says it.
const (
	BySelf = "self"
	BySite = "site"
)

// Makers is a Kind as the API says it.
type Makers struct {
	GradedBy string `json:"graded_by" doc:"self or site"`
	RunBy    string `json:"run_by" doc:"self or site"`
	Final    bool   `json:"final,omitempty" doc:"On the cases that run after the deadline"`
}

// Makers spells the kind out.
func (k Kind) Makers() Makers {
	switch {
	case k.IsRunOnSite():
		return Makers{BySite, BySite, k == Final}
	case k == "":
		return Makers{}
	default:
		return Makers{GradedBy: string(k), RunBy: BySelf}
	}
}

// Kind is empty where they name none.
func (m Makers) Kind() Kind {
	switch {
	case m.Final:
		return Final
	case m.RunBy == BySite:
		return RunOnSite
	case slices.Contains([]string{BySelf, BySite}, m.GradedBy):
		return Kind(m.GradedBy)
	default:
		return ""
	}
}

// Query picks the kind's board.
func (k Kind) Query() url.Values {
	switch k {
	case Final:
		return url.Values{"final": {"true"}}
	case RunOnSite:
		return url.Values{"run_by": {BySite}}
	default:
		return url.Values{"graded_by": {string(k)}}
	}
}

// IsRunOnSite also holds for a final.
func (k Kind) IsRunOnSite() bool { return k == RunOnSite || k == Final }

// Label names the kind for people.
func (k Kind) Label() string {
	return map[Kind]string{SelfReported: "self-reported", GradedOnSite: "graded on site", RunOnSite: "run on site", Final: "final"}[k]
}

// Meaning says what the label proves, and what it does not.
func (k Kind) Meaning() (proves, doesNotProve string) {
	meaning := map[Kind][2]string{
		SelfReported: {"who sent the numbers", "that any of them is true"},
		GradedOnSite: {"what the answers score", "which model wrote them, or their cost and time"},
		RunOnSite:    {"the score, models, cost and time of this commit", "that it was not fitted to the cases: it may store public ones, and be entered many times"},
		Final:        {"how one entry of each account does on cases that it meets only once", "that a close rank would hold on other cases"},
	}[k]
	return meaning[0], meaning[1]
}
