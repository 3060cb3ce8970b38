package report

import (
	"strings"

	"trapstreet/internal/base/words"
)

// Only returns a report of some of the cases. It has no grader's result, as that was for them all.
func (r *Report) Only(wanted map[string]bool, which string) *Report {
	narrow, hashes := *r, r.CaseHashes()
	narrow.source = nil
	narrow.Cases = []CaseResult{}
	narrow.Decision = nil
	narrow.GraderMetrics = nil
	narrow.GraderExitCode = nil
	narrow.GraderCost = nil
	var kept []string
	for _, c := range r.Cases {
		if wanted[c.ID] {
			narrow.Cases = append(narrow.Cases, c)
			kept = append(kept, hashes[c.ID].String())
		}
	}
	narrow.Run.TaskCases, narrow.Run.CaseHashes = "", ""
	if len(hashes) > 0 {
		narrow.Run.CaseHashes = strings.Join(kept, " ")
	}
	narrow.Run.Narrowed = "the " + words.Count(len(narrow.Cases), "case") + " " + which
	narrow.Summarize(r.Summary.CasesTotal)
	return &narrow
}
