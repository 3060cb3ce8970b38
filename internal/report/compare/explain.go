package compare

import (
	"cmp"
	"fmt"

	"trapstreet/internal/base/words"
	"trapstreet/internal/report"
	"trapstreet/internal/report/describe"
)

// Conclusion is the verdict for people, with its reason. For runs that stopped at a decision it is that
// decision, as the paired test does not hold when the results have chosen where to stop.
func (c *Comparison) Conclusion() (verdict, why string) {
	if c.Decision != nil {
		return c.Decision.Verdict, describe.Decision(c.Decision)[0]
	}
	return c.Verdict, c.Explain()
}

// Explain puts the verdict into plain words.
func (c *Comparison) Explain() string {
	p := fmt.Sprintf("p = %.2g", c.P)
	if c.P < 0.001 {
		p = "p < 0.001"
	}
	var text string
	switch differing := len(c.Improved) + len(c.Regressed); {
	case differing == 0:
		return "no case changed"
	case c.TooFewDiffer():
		text = "only " + words.Count(differing, "case") + " changed, and with fewer than 6 no result can be significant"
	case c.Verdict == report.Unclear:
		text = "a difference like this often comes by chance (" + p + ")"
	default:
		text = "a difference like this rarely comes by chance (" + p + ")"
	}
	if c.Interval != nil && (c.Interval[0] > 0 || c.Interval[1] < 0) != (c.Verdict != report.Unclear) {
		text += "; the interval seems to disagree, but the test decides"
	}
	if c.Verdict != report.Unclear && c.Base.Solution != c.New.Solution && c.Base.Solution != "" && c.New.Solution != "" {
		text += fmt.Sprintf("; %s does %s than %s", words.Short(c.New.Solution, 40), c.Verdict, words.Short(c.Base.Solution, 40))
	}
	return text
}

// Why says how a changed case went on the new side, in a repeat that shows the change.
func (c *Comparison) Why(id string) string {
	for _, r := range c.next {
		result, found := r.Find(id)
		if score, _ := result.CountedScore(); found && r.IsEvidence(result) &&
			cmp.Compare(score, c.Before[id]) == cmp.Compare(c.After[id], c.Before[id]) {
			return cmp.Or(describe.Trouble(result), describe.Why(result))
		}
	}
	return ""
}

// DescribeDelta writes the difference with its interval.
func (c *Comparison) DescribeDelta() string {
	text := words.Signed(c.Delta, 3) + " over " + words.Count(c.Cases, "case")
	if c.Interval != nil {
		text += ", 95% interval " + words.Signed(c.Interval[0], 3) + " to " + words.Signed(c.Interval[1], 3)
	}
	return text
}
