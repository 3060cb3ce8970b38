package wire

import (
	"encoding/json"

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
	_            struct{}        `additionalProperties:"true"`
	VersionID    string          `json:"revision_id"`
	ClientRunID  string          `json:"client_run_id" minLength:"1" maxLength:"200" doc:"The same one gives the same run"`
	Publish      bool            `json:"publish" doc:"Must be true: every graded run counts in its row"`
	Provenance   json.RawMessage `json:"provenance,omitempty" doc:"As in report.json"`
	SolutionName json.RawMessage `json:"solution_name,omitempty"`
	Profile      json.RawMessage `json:"profile,omitempty"`
	Sandbox      string          `json:"sandbox,omitempty" enum:"on,offline"`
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

// AnswerBody is what a solution left for one case.
type AnswerBody struct {
	_          struct{}          `additionalProperties:"true"`
	CaseID     string            `json:"case_id"`
	Stdout     string            `json:"answer,omitempty" doc:"The solution's stdout"`
	Files      map[string]string `json:"files,omitempty" doc:"Paths in the outputs to base64"`
	RawStdout  []byte            `json:"answer_base64,omitempty" doc:"In place of answer, for stdout that is not UTF-8"`
	Executable []string          `json:"executable,omitempty" maxItems:"1000" doc:"The files that are programs"`
	ExitCode   int               `json:"exit_code,omitempty"`
	Duration   float64           `json:"duration,omitempty" minimum:"0" maximum:"1000000000"`
	Reported   Reported          `json:"client_reported,omitzero" required:"false"`
	Score      json.RawMessage   `json:"score,omitempty" doc:"Must be absent"`
	Metrics    json.RawMessage   `json:"metrics,omitempty" doc:"Must be absent"`
}

// Reported is what the submitter says, and the server cannot check.
type Reported struct {
	_       struct{} `additionalProperties:"true"`
	CostUSD *float64 `json:"cost_usd,omitempty" minimum:"0" maximum:"1000000" nullable:"true"`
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
	Version
	Findings []model.Finding `json:"findings,omitempty" doc:"What the repository gives away all the same"`
}
