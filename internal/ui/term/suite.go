package term

import (
	"cmp"
	"math"
	"slices"

	"github.com/charmbracelet/x/ansi"

	"trapstreet/internal/base/words"
	"trapstreet/internal/report"
	"trapstreet/internal/ui"
)

// Suite shows solutions on several tasks.
func (p *Printer) Suite(solutions [][]ui.StoredRun) {
	s := ui.NewSuite(solutions)
	p.line("%s\n", p.paint(ui.Bold, words.Count(len(s.ByTask), "task")+" · "+words.Count(len(s.Columns)-ui.SuiteLabels, "solution")))
	p.suiteTable(s.Table)
	p.line("")
	for _, line := range s.Legend {
		p.wrapped("  ", ui.Faint, line)
	}
	p.judgeCost(slices.Concat(solutions...))
	for _, line := range s.Remarks {
		p.wrapped("  ", ui.Yellow, ui.Safe(line))
	}
	for _, ofTask := range s.ByTask {
		for _, runs := range ofTask {
			if slices.ContainsFunc(runs, hasTrouble) { // a plain 0 is in the table
				p.troubles(runs[0].Task()+" · "+runs[0].Title(), runs)
			}
		}
	}
	gap := func(ofTask [][]ui.StoredRun) float64 {
		scoreOf := func(i int) float64 {
			return *cmp.Or(ui.Reports(ofTask[min(i, len(ofTask)-1)]).Summary().Score, new(0.0))
		}
		return math.Abs(scoreOf(0) - scoreOf(1))
	}
	telling := slices.MaxFunc(s.ByTask, func(a, b [][]ui.StoredRun) int { return cmp.Compare(gap(a), gap(b)) })
	p.line("\n  one run: %s", ui.Safe(telling[0][0].Command("report")))
	if len(telling) > 1 {
		earlier, later := min(telling[0][0].ID, telling[1][0].ID), max(telling[0][0].ID, telling[1][0].ID)
		p.line("  case by case: %s", ui.Safe(telling[0][0].Command("compare", earlier, later)))
	}
}

// suiteTable goes on below with the solutions that do not fit, as cut titles might not tell them apart.
func (p *Printer) suiteTable(t ui.Table) {
	widthOf := func(column int) int {
		width := ansi.StringWidth(t.Columns[column].Title)
		for _, row := range t.Rows {
			width = max(width, ansi.StringWidth(row[column].Text))
		}
		return width + len(columnGap)
	}
	room := p.width - min(widthOf(0), p.width/3) - widthOf(1)
	for i := range t.Columns {
		t.Columns[i].Title = ui.Clip(t.Columns[i].Title, room-len(columnGap))
	}
	for from := ui.SuiteLabels; from < len(t.Columns); {
		to := from + 1
		for used := widthOf(from); to < len(t.Columns) && used+widthOf(to) <= room; to++ {
			used += widthOf(to)
		}
		rows := make([][]ui.Cell, len(t.Rows))
		for i, row := range t.Rows {
			rows[i] = slices.Concat(row[:ui.SuiteLabels], row[from:to])
		}
		if from > ui.SuiteLabels {
			p.line("")
		}
		p.table(slices.Concat(t.Columns[:ui.SuiteLabels], t.Columns[from:to]), rows)
		from = to
	}
}

func hasTrouble(run ui.StoredRun) bool {
	return slices.ContainsFunc(run.Report.Cases, report.CaseResult.HasTrouble)
}
