// Package describe puts runs and their cases into words, for the terminal, pages and exports alike.
package describe

import (
	"fmt"
	"strings"

	"trapstreet/internal/base/words"
	"trapstreet/internal/report"
)

// CaseScore writes the case's score for a table.
func CaseScore(c report.CaseResult) string {
	if score, ok := c.Score(); ok {
		return words.Number(score, 2)
	}
	return words.None
}

// CaseCost writes the case's cost for a table. It is empty when nothing is known.
func CaseCost(c report.CaseResult) string {
	switch usd, source, whole := c.Dollars(); {
	case source == report.Unknown:
		return ""
	case whole:
		return words.Dollars(usd)
	case usd > 0:
		return "≥" + words.Dollars(usd)
	case c.Cost.PartialCalls > 0:
		return "unknown"
	default:
		return "unpriced"
	}
}

// CaseTime writes the case's time for a table.
func CaseTime(c report.CaseResult) string { return Time(c.Duration, c.WasReplayed()) }

// Trouble says which of the case's processes failed, and how. It is empty when none did.
func Trouble(c report.CaseResult) string {
	switch {
	case c.Fault == report.EnvironmentFault:
		return "environment failed"
	case c.Fault == report.ServiceFault, c.Fault == report.UserFault:
		return report.WhoFailed([]report.CaseResult{c}) + " failed"
	case c.Fault == report.TaskFault:
		return "its files changed during the run"
	case c.Fault == report.MaskingFault:
		return "a key was masked in its answer"
	case c.Fault != "":
		culprit := report.WhoFailed([]report.CaseResult{c})
		c.Fault = ""
		return strings.TrimSuffix(culprit+" failed, "+Trouble(c), ", ")
	case c.ExitCode == report.ExitCaseLimit && c.Limit != "" && !c.JudgeFailed():
		return "solution passed its limit of " + words.Short(c.Limit, 40)
	case c.ExitCode != 0 && c.JudgeFailed():
		return "solution " + Exit(c.ExitCode) + ", judge " + JudgeExit(*c.JudgeExitCode)
	case c.ExitCode != 0:
		return "solution " + Exit(c.ExitCode)
	case c.JudgeFailed():
		return "judge " + JudgeExit(*c.JudgeExitCode)
	default:
		return ""
	}
}

// Why says in a line what the judge made of the case.
func Why(c report.CaseResult) string {
	v := c.Feedback()
	switch {
	case !v.Reason.IsNull() && v.Reason.Text() != "":
		return v.Reason.Text()
	case v.Expected != nil && v.Answer != nil:
		return fmt.Sprintf("expected %s, got %s", words.Short(v.Expected.Text(), 30), words.Short(v.Answer.Text(), 200))
	case v.Answer != nil:
		return "got " + v.Answer.Text()
	}
	return Pairs(v.Others)
}

// Pairs writes the first few metrics on one line.
func Pairs(metrics []report.Metric) string {
	var pairs []string
	for _, metric := range metrics[:min(len(metrics), 12)] {
		pairs = append(pairs, metric.Name+"="+words.Short(metric.Value.Text(), 24))
	}
	return strings.Join(pairs, " ")
}

// Exit puts a solution's exit code into words.
func Exit(code int) string {
	switch {
	case code == report.ExitCaseLimit:
		return "passed a limit"
	case code == report.ExitOutputLimit:
		return "printed too much"
	case code == report.ExitTimeout:
		return "timed out"
	case code == report.ExitNotExecutable:
		return "could not be executed"
	case code == report.ExitNotFound:
		return "exited 127 (not found)"
	case code < 0:
		return fmt.Sprintf("was killed by signal %d", -code)
	default:
		return fmt.Sprintf("exited %d", code)
	}
}

// JudgeExit puts a judge's or grader's exit code into words.
func JudgeExit(code int) string {
	if code == report.ExitNotJSON {
		return "did not print one JSON value"
	}
	return Exit(code)
}
