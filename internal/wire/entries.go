package wire

import (
	"trapstreet/internal/model"
	"trapstreet/internal/report"
)

// SiteEntry asks for a pushed commit to be run on site.
type SiteEntry struct {
	VersionID   string         `json:"revision_id"`
	Source      string         `json:"source" doc:"A git source, such as https://github.com/o/r@main#subdirectory=solution"`
	Variant     report.Variant `json:"variant,omitempty" doc:"Picks one of a matrix"`
	ClientRunID string         `json:"client_run_id,omitempty" maxLength:"200" doc:"Sent again, it finds the same entry"`
	Private     bool           `json:"private,omitempty" doc:"Refuse it if its task is public"`
}

// Practice is how an entry did on the public cases.
type Practice struct {
	Cases []report.CaseResult `json:"cases_results" doc:"Empty until all have run. They have scores once the entry is graded, if it has hidden cases"`
	Case  *model.Solved       `json:"case,omitempty" doc:"All that it left on the one that was asked for"`
}
