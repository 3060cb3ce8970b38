package compare

import (
	"cmp"
	"fmt"
	"slices"

	"trapstreet/internal/report"
	"trapstreet/internal/stats"
)

// Decider weighs pairs of scores, which must come in an order that was fixed beforehand.
type Decider struct {
	report.Decision
	direction   report.Direction
	evidence    *stats.Evidence
	differences []float64
}

// NewDecider begins to compare two solutions.
func NewDecider(base, next string, direction report.Direction) *Decider {
	return &Decider{Decision: report.Decision{Verdict: report.Unclear, Evidence: 1, Base: base, New: next}, direction: direction, evidence: stats.NewEvidence()}
}

// Add weighs a case's two scores, and reports whether that decides it.
func (d *Decider) Add(caseID string, base, next float64) (decided bool, err error) {
	if !stats.InUnitRange([]float64{base, next}) {
		return false, fmt.Errorf("stopping early needs scores from 0 to 1, and case %s has %g and %g", caseID, base, next)
	}
	d.Cases++
	d.Delta += (next - base - d.Delta) / float64(d.Cases)
	d.evidence.Add(next - base)
	d.differences = append(d.differences, next-base)
	var positive bool
	d.Evidence, positive = d.evidence.Value()
	switch {
	case d.Evidence < stats.Decisive:
	case positive == (d.direction != report.LowerIsBetter):
		d.Verdict = report.Better
	default:
		d.Verdict = report.Worse
	}
	return d.Verdict != report.Unclear, nil
}

// End applies the ordinary test too, if nothing was decided. That needs less, as it looks only once.
func (d *Decider) End() {
	if d.Verdict == report.Unclear {
		d.AtEnd = verdictOf(stats.SignFlip(d.differences), d.Delta, d.direction)
	}
}

// CountSavings notes what the runs were spared, if each was to have this number of cases.
func (d *Decider) CountSavings(cases int, runs ...*report.Report) {
	usd, known := 0.0, true
	for _, r := range runs {
		left, s := cases-len(r.Cases), r.Summary
		d.CasesSaved = max(d.CasesSaved, left)
		known = known && s.CostUSD != nil && (!s.JudgesCalled || s.JudgeCostUSD != nil)
		if known {
			usd += (*s.CostUSD + *cmp.Or(s.JudgeCostUSD, new(0.0))) * float64(left) / float64(max(len(r.Cases), 1))
		}
	}
	if known {
		d.SavedUSD = new(report.Tidy(usd))
	}
}

// decisionBetween returns the decision that stopped two runs, if they ran against each other. Its verdict is about next.
func decisionBetween(base, next *report.Report) *report.Decision {
	if !base.Run.StoppedEarly || !next.Run.StoppedEarly || base.Run.Batch != next.Run.Batch || !slices.Equal(base.CaseIDs(), next.CaseIDs()) {
		return nil
	}
	if d := next.Decision; d != nil && base.Decision == nil && d.Base == base.Title() {
		return d
	}
	if d := base.Decision; d != nil && next.Decision == nil && d.Base == next.Title() {
		swapped := *d
		swapped.Base = d.New
		swapped.New = d.Base
		swapped.Delta = -d.Delta
		swapped.Verdict = map[string]string{report.Better: report.Worse, report.Worse: report.Better}[d.Verdict]
		return &swapped
	}
	return nil
}
