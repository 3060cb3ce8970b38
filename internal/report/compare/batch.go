package compare

import (
	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/report"
)

// BatchReport is what tp run prints as JSON for more than one run.
type BatchReport struct {
	Reports   []jsonval.Value       `json:"reports"`
	Summaries []report.GroupSummary `json:"summaries"`
	Decision  *report.Decision      `json:"decision,omitempty"`
	Suite     *Suite                `json:"suite,omitempty"`
	// SelfAgreement has an entry for each solution whose answers were judged several times.
	SelfAgreement []*SelfAgreement `json:"self_agreement,omitempty"`
}

// NewBatchReport lists the groups' reports, and a summary of each group.
func NewBatchReport(groups []report.Group) (batch BatchReport) {
	for _, g := range groups {
		for _, r := range g {
			batch.Reports = append(batch.Reports, r.JSON())
		}
		batch.Summaries = append(batch.Summaries, g.Summary())
		batch.Decision = g[0].Decision
		if agreement := WithItself(g); agreement != nil {
			batch.SelfAgreement = append(batch.SelfAgreement, agreement)
		}
	}
	if IsSuite(groups) {
		batch.Suite = NewSuite(groups)
	}
	return batch
}
