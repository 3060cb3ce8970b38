package model

import (
	"strings"

	"trapstreet/internal/base/words"
)

// TaskChange is the settings to change. Those that are absent stay as they are.
type TaskChange struct {
	Title      *string   `json:"title,omitempty"`
	Summary    *string   `json:"summary,omitempty"`
	Tags       *[]string `json:"tags,omitempty"`
	Visibility *string   `json:"visibility,omitempty" doc:"public or private"`
	Metric     *string   `json:"ranking_metric,omitempty" doc:"score or none"`
	Owner      *string   `json:"owner,omitempty" doc:"A user, or a team that you are an admin of"`
	Archived   *bool     `json:"archived,omitempty"`

	Version       string  `json:"revision_id,omitempty" doc:"The version that the next three are about, or the start of its commit; by default the default"`
	Default       bool    `json:"default,omitempty" doc:"Make it the default"`
	Direction     *string `json:"ranking_direction,omitempty" doc:"desc or asc"`
	HiddenAnswers *bool   `json:"hidden_answers,omitempty" doc:"False opens it to self-reported runs, and deletes its hidden answers"`

	Consent
}

// NeedsConfirming reports whether a change to a task with this visibility and owner shows it to
// other people, or cannot be taken back. So does every deletion.
func (c TaskChange) NeedsConfirming(visibility, owner string) bool {
	goesPublic := visibility == Private && c.Visibility != nil && *c.Visibility == Public
	isGiven := c.Owner != nil && !strings.EqualFold(strings.TrimSpace(*c.Owner), owner)
	return goesPublic || isGiven || c.HiddenAnswers != nil
}

// Consent ties a change to what its author was told of it. The zero value makes the change as things stand.
type Consent struct {
	DryRun       bool   `json:"dry_run,omitempty" query:"dry_run" doc:"Only say what would change"`
	Confirmation string `json:"confirmation,omitempty" query:"confirmation" doc:"That of a dry run. The change is refused if it would now do anything else"`
}

// NewVersion names a commit of a task.
type NewVersion struct {
	_             struct{} `additionalProperties:"true"`
	Ref           string   `json:"traptask_ref" doc:"A git source, such as https://github.com/o/r@v1#subdirectory=task"`
	Default       *bool    `json:"default,omitempty" doc:"False leaves the default version as it is"`
	HiddenAnswers *bool    `json:"hidden_answers,omitempty" doc:"True if they are about to be uploaded, false if it is to have none; by default as the default version"`
	DryRun        bool     `json:"dry_run,omitempty" doc:"Only say what would change"`
}

// Review says what a change does, in sentences.
type Review struct {
	Changes []string `json:"changes,omitempty"`
	// Rows are set when a task goes public.
	Rows []ReviewedRow `json:"rows,omitempty" doc:"When a task goes public: which runs show"`
	// Confirmation is equal for reviews of the same change to the same things.
	Confirmation string `json:"confirmation,omitempty" doc:"Send it with the change, to have just this done"`
}

// BecomesDefault is one of a version's changes, which a form offers as a choice.
const BecomesDefault = "it becomes the default"

// ReviewedRow is those runs of a row that fare alike when its task goes public.
type ReviewedRow struct {
	Solution    string   `json:"solution_name"`
	Account     string   `json:"account"`
	Runs        int      `json:"runs"`
	Withheld    string   `json:"withheld,omitempty" doc:"Why they do not show"`
	Notes       []string `json:"notes,omitempty" doc:"The start of each"`
	Transcripts int      `json:"transcripts,omitempty" doc:"Those that their sender has published before"`
	RunIDs      []string `json:"run_ids" required:"false"`
}

// Extras names what shows beside the runs' reports, or returns "".
func (r ReviewedRow) Extras() string {
	var extras []string
	for _, note := range r.Notes {
		extras = append(extras, "the note “"+note+"”")
	}
	if r.Transcripts > 0 {
		extras = append(extras, words.Count(r.Transcripts, "transcript"))
	}
	return strings.Join(extras, ", ")
}
