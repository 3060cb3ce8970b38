package report

import (
	"fmt"
	"slices"
	"strings"

	"trapstreet/internal/base/words"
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
	return c.Outcome(hasPassMark) == Failed || c.Trouble() != ""
}

// Failures returns the cases that need attention.
func (r *Report) Failures() []CaseResult {
	passMark := r.HasPassMark()
	return slices.DeleteFunc(slices.Clone(r.Cases), func(c CaseResult) bool { return !c.NeedsAttention(passMark) })
}

// DescribeScore writes the case's score for a table.
func (c CaseResult) DescribeScore() string {
	if score, ok := c.Score(); ok {
		return words.Number(score, 2)
	}
	return words.None
}

// Trouble says which of the case's processes failed, and how. It is empty when none did.
func (c CaseResult) Trouble() string {
	switch {
	case c.Fault == EnvironmentFault:
		return "environment failed"
	case c.Fault == TaskFault:
		return "its files changed during the run"
	case c.Fault == MaskingFault:
		return "a key was masked in its answer"
	case c.Fault != "":
		culprit := WhoFailed([]CaseResult{c})
		c.Fault = ""
		return strings.TrimSuffix(culprit+" failed, "+c.Trouble(), ", ")
	case c.ExitCode == ExitCaseLimit && c.Limit != "" && !c.JudgeFailed():
		return "solution passed its limit of " + words.Short(c.Limit, 40)
	case c.ExitCode != 0 && c.JudgeFailed():
		return "solution " + DescribeExit(c.ExitCode) + ", judge " + DescribeJudgeExit(*c.JudgeExitCode)
	case c.ExitCode != 0:
		return "solution " + DescribeExit(c.ExitCode)
	case c.JudgeFailed():
		return "judge " + DescribeJudgeExit(*c.JudgeExitCode)
	default:
		return ""
	}
}

// DescribeExit puts a solution's exit code into words.
func DescribeExit(code int) string {
	switch {
	case code == ExitCaseLimit:
		return "passed a limit"
	case code == ExitOutputLimit:
		return "printed too much"
	case code == ExitTimeout:
		return "timed out"
	case code == ExitNotExecutable:
		return "could not be executed"
	case code == ExitNotFound:
		return "exited 127 (not found)"
	case code < 0:
		return fmt.Sprintf("was killed by signal %d", -code)
	default:
		return fmt.Sprintf("exited %d", code)
	}
}

// DescribeJudgeExit puts a judge's or grader's exit code into words.
func DescribeJudgeExit(code int) string {
	if code == ExitNotJSON {
		return "did not print one JSON value"
	}
	return DescribeExit(code)
}
