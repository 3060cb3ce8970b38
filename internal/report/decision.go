package report

import (
	"cmp"
	"fmt"
	"slices"

	"trapstreet/internal/base/words"
	"trapstreet/internal/stats"
)

// Decision is what came of running two solutions until one was certainly better.
type Decision struct {
	// Verdict is about the second solution. It is Unclear when the cases ran out first.
	Verdict string `json:"verdict"`
	// Cases counts those that the evidence rests on, and Delta is their mean difference.
	Cases    int     `json:"cases"`
	Evidence float64 `json:"evidence"`
	Delta    float64 `json:"delta"`
	// Base and New name the two.
	Base string `json:"base"`
	New  string `json:"new"`
	// CasesSaved counts the cases that did not run. SavedUSD is what they would have cost at the rate of those that did.
	CasesSaved int      `json:"cases_saved"`
	SavedUSD   *float64 `json:"saved_usd"`
}

// Decider weighs pairs of scores, which must come in an order that was fixed beforehand.
type Decider struct {
	Decision
	direction Direction
	evidence  *stats.Evidence
}

// NewDecider begins to compare two solutions.
func NewDecider(base, next string, direction Direction) *Decider {
	return &Decider{Decision{Verdict: Unclear, Evidence: 1, Base: base, New: next}, direction, stats.NewEvidence()}
}

// Add weighs a case's two scores, and reports whether that decides it.
func (d *Decider) Add(caseID string, base, next float64) (decided bool, err error) {
	if !stats.InUnitRange([]float64{base, next}) {
		return false, fmt.Errorf("stopping early needs scores from 0 to 1, and case %s has %g and %g", caseID, base, next)
	}
	d.Cases++
	d.Delta += (next - base - d.Delta) / float64(d.Cases)
	d.evidence.Add(next - base)
	var positive bool
	switch d.Evidence, positive = d.evidence.Value(); {
	case d.Evidence < stats.Decisive:
	case positive == (d.direction != LowerIsBetter):
		d.Verdict = Better
	default:
		d.Verdict = Worse
	}
	return d.Verdict != Unclear, nil
}

// CountSavings notes what the runs were spared, out of so many cases each.
func (d *Decision) CountSavings(cases int, runs ...*Report) {
	usd, known := 0.0, true
	for _, r := range runs {
		left, s := cases-len(r.Cases), r.Summary
		d.CasesSaved = max(d.CasesSaved, left)
		if known = known && s.CostUSD != nil && (!s.JudgesCalled || s.JudgeCostUSD != nil); known {
			usd += (*s.CostUSD + *cmp.Or(s.JudgeCostUSD, new(0.0))) * float64(left) / float64(max(len(r.Cases), 1))
		}
	}
	if known {
		d.SavedUSD = new(tidy(usd))
	}
}

// Explain puts the decision into plain words: the verdict first, and then what a reader should know.
func (d *Decision) Explain() []string {
	evidence := fmt.Sprintf("evidence %.3g, and %g is enough", d.Evidence, stats.Decisive)
	if d.Verdict == Unclear {
		return []string{fmt.Sprintf("not decided after %s (%s)", words.Count(d.Cases, "case"), evidence)}
	}
	lines := []string{fmt.Sprintf("decided after %s: %s does %s than %s (%s)", words.Count(d.Cases, "case"), d.New, d.Verdict, d.Base, evidence)}
	if d.CasesSaved == 0 {
		return lines
	}
	saved := "saved " + words.Count(d.CasesSaved, "case")
	if d.SavedUSD != nil && *d.SavedUSD > 0 {
		saved += ", and about " + words.Dollars(*d.SavedUSD)
	}
	return append(lines, saved,
		fmt.Sprintf("the difference was %s; at an early stop its size tends to be overstated", words.Signed(d.Delta, 3)))
}

// decisionBetween returns the decision that stopped two runs, if they ran against each other. Its verdict is about next.
func decisionBetween(base, next *Report) *Decision {
	if !base.Run.StoppedEarly || !next.Run.StoppedEarly || base.Run.Batch != next.Run.Batch || !slices.Equal(base.CaseIDs(), next.CaseIDs()) {
		return nil
	}
	if d := next.Decision; d != nil && base.Decision == nil && d.Base == base.Title() {
		return d
	}
	if d := base.Decision; d != nil && next.Decision == nil && d.Base == next.Title() {
		swapped := *d
		swapped.Base, swapped.New, swapped.Delta, swapped.Verdict = d.New, d.Base, -d.Delta, map[string]string{Better: Worse, Worse: Better}[d.Verdict]
		return &swapped
	}
	return nil
}
