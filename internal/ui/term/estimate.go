package term

import (
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"trapstreet/internal/base/words"
	"trapstreet/internal/report"
	"trapstreet/internal/ui"
)

// Estimates shows what a run would use.
func (p *Printer) Estimates(estimates []report.Estimate) {
	var rows [][]ui.Cell
	var total [2]float64
	isWhole, isGuessed := true, false
	for _, e := range estimates {
		name, cost, basis := e.Solution, "unknown", "a guess"
		if e.IsJudge {
			name = "its judge"
		} else if e.Task != "" {
			name = e.Task + " · " + name
		}
		if e.CostUSD != nil {
			cost = dollarRange(*e.CostUSD)
			total = [2]float64{total[0] + e.CostUSD[0], total[1] + e.CostUSD[1]}
		}
		if e.IsLocal {
			cost = string(report.Local)
		}
		if e.FromCases > 0 {
			basis = words.Count(e.FromCases, "case")
		} else if e.PromptTokens == nil {
			basis = words.None
		}
		isWhole = isWhole && e.CostUSD != nil
		isGuessed = isGuessed || e.FromCases == 0
		rows = append(rows, ui.Cells(name, strconv.Itoa(e.Cases), tokenRange(e.PromptTokens), tokenRange(e.CompletionTokens), cost, basis))
	}
	p.table([]ui.Column{{Shrinks: true}, {Title: "cases"}, {Title: "tokens in"}, {Title: "out"}, {Title: "cost"}, {Title: "from"}}, rows)
	switch {
	case isWhole:
		p.line("\nin all: %s", dollarRange(total))
	case total[0] > 0:
		p.line("\nin all: at least %s", words.Dollars(total[0]))
	}
	if isGuessed {
		p.line("%s", p.paint(ui.Faint, "for a closer estimate, first run a few cases: --sample 10"))
	}
}

func dollarRange(usd [2]float64) string {
	if words.Dollars(usd[0]) == words.Dollars(usd[1]) {
		return words.Dollars(usd[0])
	}
	return words.Dollars(usd[0]) + "–" + strings.TrimPrefix(words.Dollars(usd[1]), "$")
}

func tokenRange(tokens *[2]int64) string {
	if tokens == nil {
		return words.None
	}
	short := func(count int64) string {
		return strings.ReplaceAll(humanize.SIWithDigits(float64(count), 1, ""), " ", "")
	}
	return strings.Join(slices.Compact([]string{short(tokens[0]), short(tokens[1])}), "–")
}
