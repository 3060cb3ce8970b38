package model

import (
	"math"
	"time"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/words"
	"trapstreet/internal/rank"
	"trapstreet/internal/report"
)

// SiteRuns are the terms on which a server runs solutions. A database holds them as JSON.
type SiteRuns struct {
	Models    []string `json:"models"`
	BudgetUSD float64  `json:"budget_usd" doc:"For each run"`
	// Timeout and MemoryMB are for each case, and Jobs is how many of those run at a time.
	Timeout  float64   `json:"timeout" doc:"Seconds for each case"`
	MemoryMB int       `json:"memory_mb"`
	Jobs     int       `json:"jobs"`
	Deadline time.Time `json:"deadline,omitzero" required:"false"`

	// These are worked out when a version is admitted. HiddenCases leaves out the FinalCases.
	HiddenCases int `json:"hidden_cases"`
	FinalCases  int `json:"final_cases"`
	// Digests has, for each kind of run, a hash of all that its answers depend on.
	Digests map[rank.Kind]string `json:"digests,omitempty" hidden:"true"`
}

// Shown is what anyone may know of the terms. It is nil for none.
func (s *SiteRuns) Shown() *SiteRuns {
	if s == nil {
		return nil
	}
	shown := *s
	shown.Digests = nil // against which a guess at a hidden question could be tried
	return &shown
}

// IsOver reports whether the deadline had passed at a time.
func (s *SiteRuns) IsOver(at time.Time) bool { return !s.Deadline.IsZero() && at.After(s.Deadline) }

// Hides reports whether a kind of run is scored on questions that entrants cannot see.
func (v Version) Hides(kind rank.Kind) bool {
	return kind == rank.Final || kind == rank.RunOnSite && v.SiteRuns != nil && v.SiteRuns.HiddenCases > 0
}

// WhyNoEntries says why a version of a task would not run an entry that came at a time, or returns "".
func (v Version) WhyNoEntries(t Task, at time.Time) string {
	switch {
	case v.WhyClosed(t) != "":
		return v.WhyClosed(t)
	case v.SiteRuns == nil || v.Admission != Admitted:
		return "this version runs nothing on site; for that, its traptask.yaml needs site_runs, and an administrator must admit it"
	case v.SiteRuns.IsOver(at):
		return "its deadline was " + words.Moment(v.SiteRuns.Deadline)
	default:
		return ""
	}
}

// Launch is all that a run on site takes from a trap.yaml.
type Launch struct {
	Args        []string `json:"args"`
	ManifestVar string   `json:"manifest_envvar"`
	Stdin       string   `json:"stdin,omitempty"`
	Persistent  bool     `json:"persistent,omitempty"`
	Setup       string   `json:"setup_cmd,omitempty"`
}

// Solved is an answer that was made on site. A database holds it as JSON, where it is a report.Answer too.
type Solved struct {
	report.Answer
	Cost *report.Cost `json:"cost,omitempty"`
	// These are kept of public cases alone.
	Stderr     string        `json:"stderr,omitempty"`
	Transcript jsonval.Value `json:"transcript,omitempty"`
}

// Result is the case's result before any judge has seen it.
func (s Solved) Result() report.CaseResult {
	result := s.Answer.Result()
	if s.Cost != nil {
		result.Cost = s.Cost
	}
	return result
}

// Money is billionths of a dollar, so that sums are exact.
type Money int64

const (
	dollar Money = 1e9
	cent         = dollar / 100
)

// MoneyOf rounds dollars.
func MoneyOf(usd float64) Money { return Money(math.Round(usd * float64(dollar))) }

// USD is the amount in dollars.
func (m Money) USD() float64 { return float64(m) / float64(dollar) }

// Down rounds to a cent.
func (m Money) Down() Money { return m - (m%cent+cent)%cent }

// Up rounds to a cent.
func (m Money) Up() Money { return -(-m).Down() }

// Contest is how the entries to a version stand, for one account.
type Contest struct {
	// Balance is rounded, as it would tell what hidden cases cost.
	Balance Money
	// Entries are the account's, newest first. ForFinal is the id of the one that the final would run.
	Entries  []Evaluation
	ForFinal string
	// FinalsToCome and FinalsFailed count those of all accounts.
	FinalsToCome, FinalsFailed int
}

// Practice is the public cases of a run on site, as far as they have run.
type Practice struct {
	Evaluation Evaluation
	Cases      []report.CaseResult
}
