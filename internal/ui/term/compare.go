package term

import (
	"trapstreet/internal/base/words"
	"trapstreet/internal/report"
	"trapstreet/internal/ui"
)

// Comparison shows what changed, and then whether it means anything.
func (p *Printer) Comparison(c *report.Comparison) {
	p.Facts([][2]string{{"base", ui.SideName(c.Base)}, {"new", ui.SideName(c.New)}})
	list := func(ids []string, s ui.Style, verb string) {
		if len(ids) > 0 {
			p.line("\n  %s", p.paint(s, words.Count(len(ids), "case")+" "+verb))
			p.table(ui.ChangeColumns, ui.ChangeRows(c, ids))
		}
	}
	list(c.Regressed, ui.Red, "regressed")
	list(c.Improved, ui.Green, "improved")
	p.line("")
	p.Facts(ui.Changes(c))
	p.line("")
	p.wrapped("  ", map[string]ui.Style{report.Better: ui.Green, report.Worse: ui.Red, report.Unclear: ui.Bold}[c.Verdict],
		c.Verdict+": "+c.Explain())
}
