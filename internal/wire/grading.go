package wire

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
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
	Publish      bool              `json:"publish" doc:"Must be true: every graded run counts in its row"`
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
		case c.Duration < 0 || c.Duration > 1e9 || cost < 0 || cost > 1e6:
			return fmt.Errorf("cases_results[%d] has a duration or a cost_usd that cannot be", i)
		case len(c.Executable) > MaxAnswerFiles || utf8.RuneCountInString(c.Reported.Crash) > 2000:
			return fmt.Errorf("cases_results[%d] has over 1,000 executable files, or a crash of over 2,000 characters", i)
		}
	}
	return nil
}

// What became of an answer.
const (
	Accepted  = "accepted"
	Duplicate = "duplicate"
	Rejected  = "rejected"
)

// AnswerResult says what became of one answer.
type AnswerResult struct {
	CaseID string  `json:"case_id"`
	Status string  `json:"status"`
	Reason *string `json:"reason"`
}

// AnswerResults answers Answers.
type AnswerResults struct {
	Results []AnswerResult `json:"results"`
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
