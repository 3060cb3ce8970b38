package wire

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"trapstreet/internal/model"
)

// Limits on what is uploaded for grading.
const (
	MaxAnswerBytes = 8 << 20
	MaxAnswerFiles = 1000
	MaxUploadBytes = 64 << 20
)

// NewEvaluation opens a run for the server to grade.
type NewEvaluation struct {
	_            struct{}          `additionalProperties:"true"`
	VersionID    string            `json:"revision_id"`
	ClientRunID  string            `json:"client_run_id" minLength:"1" maxLength:"200" doc:"The same one gives the same run"`
	Runtime      Runtime           `json:"runtime,omitzero" required:"false"`
	Context      json.RawMessage   `json:"context,omitempty" doc:"It describes a run that has no provenance"`
	Publish      bool              `json:"publish,omitempty" doc:"Publish it from the start"`
	Private      bool              `json:"private,omitempty" doc:"Refuse the run if its task is public"`
	Provenance   json.RawMessage   `json:"provenance,omitempty" doc:"As in report.json"`
	SolutionName json.RawMessage   `json:"solution_name,omitempty"`
	Profile      json.RawMessage   `json:"profile,omitempty"`
	Sandbox      string            `json:"sandbox,omitempty" enum:"on,offline,proxy-only"`
	Variant      map[string]string `json:"variant,omitempty" doc:"As in report.json's run.variant"`
	Note         string            `json:"note,omitempty" doc:"As in report.json's run.note"`
	SolutionHash string            `json:"solution_hash,omitempty" doc:"As in report.json's run.solution_hash"`
}

// Evaluation is a run that the server grades, and how far it has come.
type Evaluation struct {
	Run        RunStatus `json:"run"`
	URL        string    `json:"view_url"`
	CasesTotal int       `json:"cases_total"`
	Answered   int       `json:"cases_answered"`
	Personal   bool      `json:"personal,omitempty" doc:"It has not been published"`
	Ignored    []string  `json:"ignored,omitempty" doc:"Parts of the context"`
	Stop       string    `json:"stop_reason,omitempty" doc:"Why an entry was stopped"`
}

// Answers is a part of a run's answers.
type Answers struct {
	_     struct{}     `additionalProperties:"true"`
	Cases []AnswerBody `json:"cases_results" maxItems:"100000"`
}

// Check holds answers to the limits in their description.
func (a Answers) Check() error {
	if a.Cases == nil || len(a.Cases) > 100_000 {
		return errors.New("cases_results must be a list of at most 100,000 answers")
	}
	for i, c := range a.Cases {
		cost := *cmp.Or(c.Reported.CostUSD, c.Reported.CostAtLeastUSD, new(0.0))
		switch {
		case c.seconds() < 0 || c.seconds() > 1e9 || cost < 0 || cost > 1e6:
			return fmt.Errorf("cases_results[%d] has a duration or a cost_usd that is negative, or over the limit", i)
		case len(c.Executable) > MaxAnswerFiles || utf8.RuneCountInString(c.Reported.Crash) > 2000:
			return fmt.Errorf("cases_results[%d] has over 1,000 executable files, or a crash of over 2,000 characters", i)
		}
	}
	return nil
}

// What became of an answer. This server skips none, but the protocol lets another skip those of failed solutions.
const (
	Accepted  = "accepted"
	Duplicate = "duplicate"
	Rejected  = "rejected"
)

// AlreadyAnswered is the reason for rejecting another answer to a case.
const AlreadyAnswered = "ALREADY_ANSWERED"

// AnswerResult says what became of one answer.
type AnswerResult struct {
	CaseID string  `json:"case_id"`
	Status string  `json:"status"`
	Reason *string `json:"reason"`
}

// AnswerResults answers Answers.
type AnswerResults struct {
	Accepted   int            `json:"accepted"`
	Duplicates int            `json:"duplicates"`
	Skipped    []UntakenCase  `json:"skipped"`
	Rejected   []UntakenCase  `json:"rejected"`
	Results    []AnswerResult `json:"results"`
	Grading    string         `json:"grading" doc:"Always queued: it begins with the last answer"`
}

// UntakenCase is one that is still without an answer, or keeps its earlier one.
type UntakenCase struct {
	CaseID string `json:"case"`
	Reason string `json:"reason"`
}

// NewAnswerResults counts them.
func NewAnswerResults(results []AnswerResult) AnswerResults {
	all := AnswerResults{Skipped: []UntakenCase{}, Rejected: []UntakenCase{}, Results: results, Grading: string(model.Queued)}
	for _, result := range results {
		switch result.Status {
		case Accepted:
			all.Accepted++
		case Duplicate:
			all.Duplicates++
		default:
			all.Rejected = append(all.Rejected, UntakenCase{result.CaseID, *result.Reason})
		}
	}
	return all
}

// Untaken lists the answers that were not accepted. It fails unless the receipt, which may have only counts, accounts for all that were sent.
func (r AnswerResults) Untaken(sent int) ([]UntakenCase, error) {
	untaken := slices.Concat(r.Skipped, r.Rejected)
	taken := r.Accepted + r.Duplicates
	if r.Results != nil {
		untaken, taken = nil, 0
	}
	for _, result := range r.Results {
		if result.Status == Accepted || result.Status == Duplicate {
			taken++
		} else {
			untaken = append(untaken, UntakenCase{result.CaseID, *cmp.Or(result.Reason, &result.Status)})
		}
	}
	if taken+len(untaken) != sent {
		return untaken, fmt.Errorf("the server's receipt is for %d of the %d answers that it was sent", taken+len(untaken), sent)
	}
	return untaken, nil
}

// Overlaid is a version that has been given hidden answers.
type Overlaid struct {
	// Its findings are what the repository gives away all the same.
	Version
}

// OverlayTrial is hidden answers for a source that is not registered yet.
type OverlayTrial struct {
	model.Overlay
	Ref    string `json:"traptask_ref"`
	TaskID string `json:"task_id,omitempty" doc:"A task of yours that it is to be a version of"`
}

// Findings are what a repository gives away of hidden answers.
type Findings struct {
	Findings []model.Finding `json:"findings"`
}
