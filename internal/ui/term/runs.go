package term

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"trapstreet/internal/base/words"
	"trapstreet/internal/report/describe"
	"trapstreet/internal/ui"
	"trapstreet/internal/workspace"
)

// Runs lists stored runs. Names that do not fit on their lines go below them.
func (p *Printer) Runs(runs []workspace.Status) {
	severalSolutions, severalTasks := false, false
	for _, run := range runs {
		severalSolutions = severalSolutions || run.Key != runs[0].Key || run.Solution != runs[0].Solution
		severalTasks = severalTasks || run.Task != runs[0].Task
	}
	var lines []string
	var named bool
	for _, shown := range [][2]bool{{severalSolutions, true}, {severalSolutions, severalTasks}, {false, true}} {
		lines = p.layOutRuns(runs, shown[0], shown[1])
		named = shown[0]
		if !slices.ContainsFunc(lines, func(line string) bool { return ansi.StringWidth(line) > p.width || strings.Contains(line, "…") }) {
			break
		}
	}
	names := make([]string, len(runs))
	for i, run := range runs {
		names[i] = run.Solution
	}
	names = words.Apart(names, p.width-4)
	for i, run := range runs {
		name := ""
		if !named && (severalSolutions || len(run.Variant) > 0) {
			name = names[i]
		}
		if remarks := remarksOn(run, name); remarks != "" {
			lines[i+1] += "\n    " + p.paint(ui.Faint, ui.Clip(remarks, p.width-4))
		}
	}
	p.lines(lines)
}

func (p *Printer) layOutRuns(runs []workspace.Status, withSolution, withTask bool) []string {
	rows := make([][]ui.Cell, len(runs))
	for i, run := range runs {
		state, isTrouble := run.DescribeState()
		if run.Replayed && run.State == workspace.Complete {
			state = describe.Replayed
		} else if run.Replayed {
			state += ", " + describe.Replayed
		}
		row := ui.Cells(run.ID, "", "", state, fmt.Sprintf("%d/%d", run.CasesDone, run.Cases),
			words.Score(run.Score), words.ShortCost(run.CostUSD, run.CostAtLeastUSD), "")
		if withSolution {
			row[1].Text = run.Solution
		}
		if withTask {
			row[2].Text = run.Task
		}
		if isTrouble {
			row[3].Style = ui.Yellow
		}
		if run.JudgeCostUSD != nil {
			row[7].Text = words.Dollars(*run.JudgeCostUSD)
		}
		rows[i] = row
	}
	return p.layOut([]ui.Column{
		{Title: "run"}, {Title: "solution", Shrinks: true}, {Title: "task", Shrinks: true}, {Title: "state", Shrinks: true},
		{Title: "cases", Right: true}, {Title: "score", Right: true}, {Title: "cost", Right: true}, {Title: "judge", Right: true},
	}, rows)
}

// remarksOn gives what tells a run from its neighbours, after any name.
func remarksOn(run workspace.Status, name string) string {
	var remarks []string
	if name != "" {
		remarks = append(remarks, name)
	}
	if run.Commit != "" {
		remarks = append(remarks, "at "+run.DescribeCommit())
	}
	if run.Source != "" {
		remarks = append(remarks, "answers and cost from "+run.Source)
	}
	if len(run.Changed) > 0 {
		remarks = append(remarks, "changed "+words.Some(run.Changed))
	}
	if run.Note != "" {
		remarks = append(remarks, "“"+run.Note+"”")
	}
	return strings.Join(remarks, "; ")
}
