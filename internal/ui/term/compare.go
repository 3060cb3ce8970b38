package term

import (
	"trapstreet/internal/base/words"
	"trapstreet/internal/report"
	"trapstreet/internal/report/compare"
	"trapstreet/internal/ui"
)

// Comparison shows what changed, and then whether it means anything.
func (p *Printer) Comparison(c *compare.Comparison) {
	p.Facts([][2]string{{"base", ui.SideName(c.Base)}, {"new", ui.SideName(c.New)}})
	list := func(ids []string, s ui.Style, verb string) {
		if len(ids) > 0 {
			p.line("\n  %s", p.paint(s, words.Count(len(ids), "case")+" "+verb))
			p.table(ui.ChangeColumns, ui.ChangeRows(c, ids))
		}
	}
	list(c.Regressed, ui.Red, "regressed")
	list(c.Improved, ui.Green, "improved")
	p.edits(c.Edits)
	p.line("")
	p.block(ui.MoveTable(c, manySlices))
	p.Facts(ui.Changes(c))
	p.line("")
	verdict, why := c.Conclusion()
	p.wrapped("  ", verdictStyles[verdict], ui.Safe(verdict+": "+why))
}

var verdictStyles = map[string]ui.Style{report.Better: ui.Green, report.Worse: ui.Red, report.Unclear: ui.Bold}

// How much of the solution's changes a comparison shows.
const (
	mostEdits     = 10
	mostDiffLines = 40
)

func (p *Printer) edits(edits []compare.Edit) {
	for _, edit := range edits[:min(len(edits), mostEdits)] {
		p.line("\n  %s", p.paint(ui.Bold, ui.Clip(ui.EditTitle(edit), p.width-2)))
		p.diff(edit.Diff, mostDiffLines, "-o html")
	}
	if more := len(edits) - mostEdits; more > 0 {
		p.line("\n  and %s", words.Count(more, "more file"))
	}
}

// diff shows up to most lines of one, and names the flag that shows the rest.
func (p *Printer) diff(text string, most int, flag string) {
	lines := ui.DiffLines(text)
	for _, line := range lines[:min(len(lines), most)] {
		p.wrapped("  ", line.Style, ui.Safe(words.Short(line.Text, 2000)))
	}
	if more := len(lines) - most; more > 0 {
		p.line("  %s", p.paint(ui.Faint, "and "+words.Count(more, "more line")+", which "+flag+" shows"))
	}
}

// Findings shows a table, and then a few facts.
func (p *Printer) Findings(facts [][2]string, t ui.Table) {
	p.block(t)
	for _, fact := range facts {
		p.fact(fact[0], fact[1])
	}
}
