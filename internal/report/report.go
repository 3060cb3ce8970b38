// Package report defines report.json, and derives what it says: score, completeness and cost. A summary is always
// derived from the cases and never read from a file, so the terminal, the gates and a server agree. Package compare holds
// runs against each other, and describe puts them into words. All three are pure, and know nothing of files or flags.
package report

import (
	"time"

	"trapstreet/internal/base/jsonval"
)

// Format is the version of the "run" section that this build writes.
const Format = 1

// Exit codes that stand in for a step's own.
const (
	ExitProvider      = 23
	ExitCaseLimit     = 122
	ExitOutputLimit   = 123
	ExitTimeout       = 124
	ExitNotJSON       = 125
	ExitNotExecutable = 126
	ExitNotFound      = 127
)

// Direction says which way a score is better.
type Direction string

// The two directions. An empty one means HigherIsBetter.
const (
	HigherIsBetter Direction = "desc"
	LowerIsBetter  Direction = "asc"
)

// Better reports whether score a beats score b.
func (d Direction) Better(a, b float64) bool {
	if d == LowerIsBetter {
		return a < b
	}
	return a > b
}

// Report is one finished run.
type Report struct {
	Provenance     Provenance    `json:"provenance"`
	Cases          []CaseResult  `json:"cases_results"`
	GraderMetrics  jsonval.Value `json:"grader_metrics"`
	GraderExitCode *int          `json:"grader_exit_code"`
	// GraderCost is what the grader spent on models.
	GraderCost   *Cost    `json:"grader_cost,omitempty"`
	StartedAt    string   `json:"started_at_utc"`
	FinishedAt   string   `json:"finished_at_utc"`
	SolutionName Text     `json:"solution_name"`
	Profile      Profile  `json:"profile"`
	TrapVersion  string   `json:"trap_version"`
	Machine      *Machine `json:"environment"`
	// Summary is always derived; what a file says here is never read.
	Summary Summary `json:"summary"`
	// Run is empty in reports of the Python tool.
	Run RunInfo `json:"run"`
	// Decision is set in the second of two solutions that ran until one was certainly better.
	Decision *Decision `json:"decision,omitempty"`
	// ClientRunID names the live run whose page a server is to give the report.
	ClientRunID Text `json:"client_run_id,omitempty"`

	// source is the text that the report was parsed from, which has the keys we do not know.
	source           jsonval.Value
	hasNewProvenance bool
}

// CaseResult is the result of one case.
type CaseResult struct {
	ID            string        `json:"case_id"`
	ExitCode      int           `json:"exit_code"`
	Duration      float64       `json:"duration"`
	Metrics       jsonval.Value `json:"metrics"`
	Cost          *Cost         `json:"cost"`
	JudgeExitCode *int          `json:"judge_exit_code"`
	// JudgeCost is what the judge spent on models. It is never part of Cost.
	JudgeCost *Cost `json:"judge_cost,omitempty"`
	// Waited is the seconds that the solution was held for rate limits, which Duration leaves out.
	Waited float64 `json:"waited,omitempty"`
	// Fault is set for a case that says nothing of the solution. It counts as 0, so that faking one
	// gains nothing, and the run is not complete.
	Fault string `json:"fault,omitempty"`
	// Unanswered is set for a case that is short of full marks, and that the model gave no whole answer to.
	Unanswered Unanswered `json:"unanswered,omitempty"`
	// Limit is the one that the case was stopped for, such as "20 calls".
	Limit   string   `json:"limit,omitempty"`
	Latency *Latency `json:"latency,omitempty"`
	Tags    Names    `json:"tags,omitempty"`
	// Crash is the end of the stderr of a solution that failed.
	Crash string `json:"crash,omitempty"`
}

// Text is a string that is written as null when it is empty.
type Text string

// MarshalJSON implements json.Marshaler.
func (t Text) MarshalJSON() ([]byte, error) {
	if t == "" {
		return []byte("null"), nil
	}
	return jsonval.Of(string(t)), nil
}

// JudgeFailed reports whether a judge was run and gave no result.
func (c CaseResult) JudgeFailed() bool { return failed(c.JudgeExitCode) }

// Score returns the score that the case's judge gave.
func (c CaseResult) Score() (float64, bool) {
	if c.JudgeFailed() {
		return 0, false
	}
	score, scored := scoreIn(c.Metrics)
	if c.Fault != "" {
		return 0, scored
	}
	return score, scored
}

// GraderFailed reports whether a grader was run and gave no result.
func (r *Report) GraderFailed() bool { return failed(r.GraderExitCode) }

// Broken reports whether the task's own code let the run down: the grader failed,
// or the judge did on every case.
func (r *Report) Broken() bool {
	return r.GraderFailed() || r.Summary.CasesRun > 0 && r.Summary.JudgeFailures == r.Summary.CasesRun
}

// HasOnlyFaults reports whether no case that ran says anything of the solution.
func (r *Report) HasOnlyFaults() bool {
	return r.Summary.CasesRun > 0 && r.Summary.Faults == r.Summary.CasesRun
}

// Find returns the result of the case with this id.
func (r *Report) Find(id string) (CaseResult, bool) {
	for _, c := range r.Cases {
		if c.ID == id {
			return c, true
		}
	}
	return CaseResult{}, false
}

// CaseIDs lists the ids of the cases that ran.
func (r *Report) CaseIDs() []string {
	ids := make([]string, len(r.Cases))
	for i, c := range r.Cases {
		ids[i] = c.ID
	}
	return ids
}

// Timestamp formats a time as reports hold it.
func Timestamp(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.999999+00:00") }

// ParseTimestamp reads a report's time. One without a zone is in UTC.
func ParseTimestamp(text string) (time.Time, error) {
	if t, err := time.Parse("2006-01-02T15:04:05", text); err == nil {
		return t, nil
	}
	return time.Parse(time.RFC3339, text)
}

func failed(exitCode *int) bool { return exitCode != nil && *exitCode != 0 }

func scoreIn(metrics jsonval.Value) (float64, bool) { return AsScore(metrics.Get("score")) }

// AsScore reads a number, or true or false as 1 or 0.
func AsScore(score jsonval.Value) (float64, bool) {
	switch string(score) {
	case "true":
		return 1, true
	case "false":
		return 0, true
	default:
		return score.Number()
	}
}
