package pages

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"trapstreet/internal/base/words"
	"trapstreet/internal/report"
	"trapstreet/internal/report/describe"
	"trapstreet/internal/stats"
	"trapstreet/internal/ui"
	"trapstreet/internal/workspace"
)

// GridView is cases against solutions.
type GridView struct {
	Task, Back string
	Direction  report.Direction
	Columns    []GridColumn
	// The rest is set where the runs' own files are at hand.
	Standings *ui.Standings
	Decision  *report.Decision
	Given     func(id string, limit int) (question, expected string)
}

// GridColumn is one solution's run.
type GridColumn struct {
	Name, RunID string
	// By and Rank are set on a board, where names need not differ.
	By   string
	Rank int
	report.Scores

	results map[string]report.CaseResult
	answer  func(id string) string
}

// LocalGrid ranks stored runs on the cases that they share, and sets their answers side by side. It reads those with tail.
func LocalGrid(solutions [][]ui.StoredRun, tail func(path string, limit int64) workspace.Excerpt) GridView {
	first := solutions[0][0]
	v := GridView{Task: first.Task(), Back: "/", Direction: first.Report.Run.Direction, Given: first.Given()}
	v.Decision = solutions[len(solutions)-1][0].Report.Decision
	order := make([]int, len(solutions))
	for i := range order {
		order[i] = i
	}
	if shared, err := ui.OnSharedCases(solutions); err == nil && len(solutions) > 1 {
		v.Standings = new(ui.NewStandings(shared))
		order = v.Standings.Order
	}
	for place, i := range order {
		run := solutions[i][0]
		column := GridColumn{Name: run.Title(), RunID: run.Address, Scores: ui.Reports(solutions[i]).Scores(), results: map[string]report.CaseResult{}}
		if v.Standings != nil {
			column.Name = v.Standings.Rows[place][1].Text
		}
		for _, c := range run.Report.Cases {
			column.results[c.ID] = c
		}
		column.answer = func(id string) string {
			c := column.results[id]
			return cmp.Or(c.Chosen(), lastLine(EndOfAnswer(run.RunDir, id, 160, tail)), words.Short(c.Feedback().Answer.TextOrEmpty(), 200), describe.Trouble(c))
		}
		v.Columns = append(v.Columns, column)
	}
	return v
}

// EndOfAnswer returns the last bytes that a solution printed, as that is where it comes to its answer.
func EndOfAnswer(run workspace.RunDir, id string, limit int64, tail func(path string, limit int64) workspace.Excerpt) string {
	text, partial := run.AnswerText(id, limit, tail)
	return choose(partial, "…", "") + text
}

// lastLine keeps a short answer whole.
func lastLine(answer string) string {
	if at := strings.LastIndexByte(answer, '\n'); at >= 0 && len(answer) > 100 && len(answer)-at > len("\n```") {
		return "… " + answer[at+1:]
	}
	return answer
}

// headings are the columns' names, short but not alike.
func (v GridView) headings() []string {
	names := make([]string, len(v.Columns))
	for i, column := range v.Columns {
		names[i] = column.Name
	}
	headings := tellApart(names, choose(v.Given == nil, 40, 120))
	for i, column := range v.Columns {
		if column.By != "" && slices.ContainsFunc(v.Columns, func(other GridColumn) bool { return other.Name == column.Name && other.RunID != column.RunID }) {
			headings[i] += fmt.Sprintf(" (#%d, %s)", column.Rank, column.By)
		}
	}
	return headings
}

// disagree reports whether the solutions got different scores on a case, or chose different labels.
func (v GridView) disagree(id string) bool {
	type outcome struct {
		score  float64
		chosen string
	}
	seen := map[outcome]bool{}
	for _, column := range v.Columns {
		if score, has := column.ByCase[id]; has {
			seen[outcome{stats.WithoutNoise(score), column.results[id].Chosen()}] = true
		}
	}
	return len(seen) > 1
}

type gridRow struct {
	id       string
	mean     float64
	disagree bool
}

// rows returns the cases, hardest first, and the range of their scores.
func (v GridView) rows() ([]gridRow, scale) {
	var rows []gridRow
	bounds := emptyScale()
	scores := map[string][]float64{}
	for _, column := range v.Columns {
		for _, id := range column.IDs {
			if scores[id] == nil {
				rows = append(rows, gridRow{id: id})
			}
			scores[id] = append(scores[id], column.ByCase[id])
			bounds.include(column.ByCase[id])
		}
	}
	for i := range rows {
		rows[i].mean = stats.Mean(scores[rows[i].id])
		rows[i].disagree = v.disagree(rows[i].id)
	}
	slices.SortStableFunc(rows, func(a, b gridRow) int {
		return cmp.Compare(a.mean, b.mean) * choose(v.Direction == report.LowerIsBetter, -1, 1)
	})
	return rows, bounds.orUnit()
}

// shade is the class of a cell, from heat0 for the worst to heat4 for the best.
func (v GridView) shade(score float64, bounds scale) string {
	share := choose(v.Direction == report.LowerIsBetter, 1-bounds.share(score), bounds.share(score))
	return "heat" + strconv.Itoa(int(math.Round(share*4)))
}
