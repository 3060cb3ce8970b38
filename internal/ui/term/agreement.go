package term

import (
	"fmt"
	"slices"

	"trapstreet/internal/report/compare"
	"trapstreet/internal/ui"
)

const mostDisagreements = 30

// SelfAgreement says how far a judge agreed with itself over these runs.
func (p *Printer) SelfAgreement(runs []ui.StoredRun) {
	a := compare.WithItself(ui.Reports(runs))
	p.line("%s\n", p.paint(ui.Bold, fmt.Sprintf("%s · %s · judged %d times", ui.Clip(runs[0].Task(), p.width/3), ui.Clip(runs[0].Title(), p.width/3), a.K)))
	facts, disagreements := ui.DescribeSelfAgreement(a, mostDisagreements)
	p.block(disagreements)
	p.Facts(facts)
	p.judgeCost(runs)
	if slices.ContainsFunc(runs, func(run ui.StoredRun) bool { return run.Report.Summary.JudgeReplayedCalls > 0 }) {
		p.wrapped("  ", ui.Yellow, "some of the judge's calls came from the cache; --cache=off asks anew")
	}
}
