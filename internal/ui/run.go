package ui

import (
	"cmp"
	"strings"

	"trapstreet/internal/base/words"
	"trapstreet/internal/config"
	"trapstreet/internal/report"
	"trapstreet/internal/report/describe"
	"trapstreet/internal/workspace"
)

// StoredRun is a finished run, with the way to name it in a command.
type StoredRun struct {
	workspace.FinishedRun
	// Argument is the solution as the user named it.
	Argument string
	// Address is its place below /runs/, in the viewer.
	Address string
	// Command starts a tp command about this run, with the arguments that find it from here.
	Command func(name string, args ...string) string
}

// Task names the run's task for people.
func (r StoredRun) Task() string { return cmp.Or(r.Report.TaskName(), r.Alias) }

// DescribeCost says what a run cost, and how that is known.
func DescribeCost(s report.Summary) string {
	if s.CostSource == report.Local && s.CostUSD != nil {
		return "cost local"
	}
	text := "cost " + words.Cost(s.CostUSD, s.CostAtLeastUSD)
	if s.CostUSD != nil || s.CostAtLeastUSD != nil {
		text += " (" + string(s.CostSource) + ")"
	}
	return text
}

// Mark is the sign of an outcome.
func Mark(outcome report.Outcome) Cell {
	return map[report.Outcome]Cell{
		report.Neutral: {"·", Faint}, report.Passed: {"✓", Green}, report.Failed: {"✗", Red}, report.Unjudged: {"!", Yellow},
	}[outcome]
}

// Explain gives the first cause: a solution that crashed says more than the judge that found no answer.
func Explain(run workspace.RunDir, c report.CaseResult) string {
	var text string
	var step workspace.Step
	switch {
	case c.ExitCode != 0:
		c.JudgeExitCode = nil
		text = describe.Trouble(c)
		step = run.Solution(c.ID)
	case c.JudgeFailed():
		text = describe.Trouble(c)
		step = run.Judge(c.ID)
	case c.Fault != "":
		text = describe.Trouble(c)
		step = run.Solution(c.ID)
	case c.Unanswered != "":
		return strings.TrimSuffix(describe.WhyUnanswered(c)+"; "+describe.Why(c), "; ")
	case c.Doubt() == report.Guessed:
		return describe.Why(c) + " (the judge guessed which part is the answer)"
	default:
		return describe.Why(c)
	}
	if run.Dir != "" && config.ValidID(c.ID) {
		if line := workspace.LastLine(step.Stderr()); line != "" && !strings.HasPrefix(line, "[trap] timed out") {
			return text + ": " + line
		}
	}
	return text
}

// Reports returns the reports of stored runs.
func Reports(runs []StoredRun) report.Group {
	group := make(report.Group, len(runs))
	for i, run := range runs {
		group[i] = run.Report
	}
	return group
}

// DescribeJudgeCost says what the judges and the grader spent, or returns "" if they called no model.
func DescribeJudgeCost(s report.Summary) string {
	if !s.JudgesCalled {
		return ""
	}
	return "judge cost " + words.Cost(s.JudgeCostUSD, s.JudgeCostAtLeastUSD)
}
