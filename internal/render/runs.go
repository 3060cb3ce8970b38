package render

import (
	"fmt"

	"trapstreet/internal/base/words"
	"trapstreet/internal/workspace"
)

// Runs lists stored runs.
func (p *Printer) Runs(runs []workspace.Status) {
	rows := make([][]cell, len(runs))
	severalSolutions, severalTasks, longNames := false, false, false
	for _, run := range runs {
		severalSolutions = severalSolutions || run.Key != runs[0].Key || run.Solution != runs[0].Solution
		severalTasks = severalTasks || run.Task != runs[0].Task
		longNames = longNames || len(run.Solution) > p.width/6
	}
	for i, run := range runs {
		rows[i] = cells(run.ID, "", run.Task, string(run.State), fmt.Sprintf("%d/%d", run.CasesDone, run.Cases),
			words.Score(run.Score), "")
		if severalSolutions {
			rows[i][1].text = run.Solution
		}
		if severalSolutions && longNames && !severalTasks { // the names need the room
			rows[i][2].text = ""
		}
		if run.State != workspace.Complete {
			rows[i][3].style = yellow
		}
		if run.CostUSD != nil {
			rows[i][6].text = words.Dollars(*run.CostUSD)
		}
	}
	p.table([]column{
		{title: "run"}, {title: "solution", shrinks: true}, {title: "task", shrinks: true}, {title: "state"},
		{title: "cases", right: true}, {title: "score", right: true}, {title: "cost", right: true},
	}, rows)
}
