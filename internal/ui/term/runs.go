package term

import (
	"fmt"
	"strings"

	"trapstreet/internal/base/words"
	"trapstreet/internal/report"
	"trapstreet/internal/ui"
	"trapstreet/internal/workspace"
)

// Runs lists stored runs.
func (p *Printer) Runs(runs []workspace.Status) {
	rows := make([][]ui.Cell, len(runs))
	severalSolutions, severalTasks, longNames := false, false, false
	for _, run := range runs {
		severalSolutions = severalSolutions || run.Key != runs[0].Key || run.Solution != runs[0].Solution
		severalTasks = severalTasks || run.Task != runs[0].Task
		longNames = longNames || len(run.Solution) > p.width/6
	}
	for i, run := range runs {
		rows[i] = ui.Cells(run.ID, "", run.Task, string(run.State), fmt.Sprintf("%d/%d", run.CasesDone, run.Cases),
			words.Score(run.Score), "", "")
		if severalSolutions {
			rows[i][1].Text = run.Solution
		}
		if severalSolutions && longNames && !severalTasks { // the names need the room
			rows[i][2].Text = ""
		}
		if run.Replayed && run.State == workspace.Complete {
			rows[i][3].Text = report.Replayed
		} else if run.Replayed {
			rows[i][3].Text += ", " + report.Replayed
		}
		if run.State != workspace.Complete {
			rows[i][3].Style = ui.Yellow
		}
		rows[i][6].Text = words.ShortCost(run.CostUSD, run.CostAtLeastUSD)
		if run.JudgeCostUSD != nil {
			rows[i][7].Text = words.Dollars(*run.JudgeCostUSD)
		}
	}
	lines := p.layOut([]ui.Column{
		{Title: "run"}, {Title: "solution", Shrinks: true}, {Title: "task", Shrinks: true}, {Title: "state"},
		{Title: "cases", Right: true}, {Title: "score", Right: true}, {Title: "cost", Right: true}, {Title: "judge", Right: true},
	}, rows)
	for i, run := range runs {
		if remarks := remarksOn(run, !strings.Contains(lines[i+1], run.Solution)); remarks != "" {
			lines[i+1] += "\n    " + p.paint(ui.Faint, ui.Clip(remarks, p.width-4))
		}
	}
	p.lines(lines)
}

// remarksOn gives what tells a run from its neighbours. Its variant is left out if its line shows that.
func remarksOn(run workspace.Status, withVariant bool) string {
	var remarks []string
	if withVariant && len(run.Variant) > 0 {
		remarks = append(remarks, run.Variant.Title(""))
	}
	if len(run.Changed) > 0 {
		remarks = append(remarks, "changed "+words.Some(run.Changed))
	}
	if run.Note != "" {
		remarks = append(remarks, "“"+run.Note+"”")
	}
	return strings.Join(remarks, "; ")
}
