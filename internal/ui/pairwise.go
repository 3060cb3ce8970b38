package ui

import (
	"fmt"

	"trapstreet/internal/base/words"
	"trapstreet/internal/report/compare"
	"trapstreet/internal/report/describe"
	"trapstreet/internal/stats"
)

// DescribePairwise gives the findings, and the first of the cases that the new run lost.
func DescribePairwise(p *compare.Pairwise, base, next string, most int) (facts [][2]string, lost Table) {
	rate := words.Score(&p.WinRate) + " for the new run, with a tie as half"
	if p.Interval != nil {
		rate += "; 95% interval " + words.Interval(*p.Interval)
	}
	length := fmt.Sprintf("the longer answer won %d, and the shorter %d", p.LongerWon, p.ShorterWon)
	if p.LengthP < stats.Significance {
		length += ", which is rarely chance; see whether the judge goes by length"
	}
	verdict, why := p.Comparison.Conclusion()
	lost.Columns = []Column{{Title: "case lost", Shrinks: true}, {Title: "why", Shrinks: true}}
	for _, id := range cut(&lost, p.Comparison.Regressed, most) {
		c, _ := p.Scored[0].Find(id)
		lost.Rows = append(lost.Rows, Cells(id, describe.Why(c)))
	}
	return [][2]string{
		{"base", base}, {"new", next},
		{"cases", fmt.Sprintf("the new run won %d, lost %d and tied %d", p.Wins, p.Losses, p.Ties)},
		{"win rate", rate},
		{"order", fmt.Sprintf("decided %d of %s, which count as ties", p.ByOrder, words.Count(p.Wins+p.Losses+p.Ties, "case"))},
		{"length", length}, {"left out", leftOut(p.Unjudged)},
		{"judging", words.Cost(p.JudgeCostUSD, p.JudgeCostAtLeastUSD)},
		{"verdict", verdict + ": " + why},
	}, lost
}
