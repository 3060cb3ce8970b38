package report

import (
	"slices"

	"trapstreet/internal/stats"
)

// Outcome is how a case went, at a glance.
type Outcome int

// The outcomes. A case is Neutral when nothing broke and its score has no pass mark.
const (
	Neutral Outcome = iota
	Passed
	Failed
	Unjudged
)

// HasPassMark reports whether a score of 1 means full marks in this run.
func (r *Report) HasPassMark() bool {
	return r.Run.Direction != LowerIsBetter && stats.InUnitRange(r.CountedScores())
}

// Outcome classifies the case.
func (c CaseResult) Outcome(hasPassMark bool) Outcome {
	score, scored := c.Score()
	switch {
	case c.JudgeFailed(), c.Fault != "":
		return Unjudged
	case scored && hasPassMark && score == 1:
		return Passed
	case scored && hasPassMark && score >= 0 && score < 1, c.ExitCode != 0:
		return Failed
	default:
		return Neutral
	}
}

// NeedsAttention reports whether the case failed, or one of its processes did.
func (c CaseResult) NeedsAttention(hasPassMark bool) bool {
	return c.Outcome(hasPassMark) == Failed || c.HasTrouble()
}

// HasTrouble reports whether the case has a fault, or its solution or judge failed.
func (c CaseResult) HasTrouble() bool { return c.Fault != "" || c.ExitCode != 0 || c.JudgeFailed() }

// Failures returns the cases that need attention.
func (r *Report) Failures() []CaseResult {
	passMark := r.HasPassMark()
	return slices.DeleteFunc(slices.Clone(r.Cases), func(c CaseResult) bool { return !c.NeedsAttention(passMark) })
}
