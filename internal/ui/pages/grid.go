package pages

import (
	"cmp"
	"fmt"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"trapstreet/internal/base/words"
	"trapstreet/internal/report"
	"trapstreet/internal/report/compare"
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
	// Comparison is of the second column with the first, where there are just two.
	Comparison *compare.Comparison
	// Runs are all that it is made of, and Others those that could be added.
	Runs   []LocalRun
	Others []Link
}

// GridColumn is one solution's run.
type GridColumn struct {
	Name, RunID string
	// By and Rank are set on a board, where names need not differ.
	By   string
	Rank int
	report.Scores

	// typical has, for each case, the repeat whose score is nearest to their mean.
	typical map[string]attempt
	tail    func(path string, limit int64) workspace.Excerpt
}

// attempt is how one run did on a case.
type attempt struct {
	run *ui.StoredRun
	*report.CaseResult
}

// LocalGrid ranks stored runs on the cases that they share, and sets their answers side by side. It reads those with tail.
func LocalGrid(solutions [][]ui.StoredRun, tail func(path string, limit int64) workspace.Excerpt) GridView {
	if len(solutions) == 1 { // a column for each repeat
		solutions = slices.Collect(slices.Chunk(solutions[0], 1))
	}
	first := solutions[0][0]
	v := GridView{Task: first.Task(), Back: "/", Direction: first.Report.Run.Direction, Given: sharedGiven(solutions)}
	if last := solutions[len(solutions)-1][0].Report; len(solutions) == 2 && last.Run.Experiment == first.Report.Run.Experiment {
		v.Decision = last.Decision
	}
	order := make([]int, len(solutions))
	for i := range order {
		order[i] = i
	}
	if shared, err := ui.OnSharedCases(solutions); err == nil && len(solutions) > 1 {
		v.Standings = new(ui.NewStandings(shared))
		order = v.Standings.Order
	}
	if len(solutions) == 2 {
		v.Comparison, _ = compare.Runs(ui.Reports(solutions[order[1]]), ui.Reports(solutions[order[0]])) // its own page says what is wrong
	}
	for place, i := range order {
		column := newColumn(solutions[i], tail)
		if v.Standings != nil {
			column.Name = v.Standings.Rows[place][1].Text
		}
		v.Columns = append(v.Columns, column)
	}
	return v
}

// sharedGiven gives no question that one of the runs was not asked.
func sharedGiven(solutions [][]ui.StoredRun) func(id string, limit int) (question, expected string) {
	question, expected := solutions[0][0].Given()
	var hashes []map[string]report.CaseHash
	for _, runs := range solutions {
		hashes = append(hashes, runs[0].Report.CaseHashes())
	}
	return func(id string, limit int) (string, string) {
		for _, each := range hashes[1:] {
			if own, first := each[id].Inputs, hashes[0][id].Inputs; own != first && own != "" && first != "" {
				return "(The runs were asked different questions.)", ""
			}
		}
		return question(id, limit), expected(id, limit)
	}
}

func newColumn(runs []ui.StoredRun, tail func(path string, limit int64) workspace.Excerpt) GridColumn {
	column := GridColumn{Name: runs[0].Title(), RunID: runs[0].Address, Scores: ui.Reports(runs).Scores(), typical: map[string]attempt{}, tail: tail}
	distance := func(c *report.CaseResult) float64 {
		score, _ := c.CountedScore()
		return math.Abs(score - column.ByCase[c.ID])
	}
	for i, run := range runs {
		for n := range run.Report.Cases {
			c := &run.Report.Cases[n]
			if other, has := column.typical[c.ID]; run.Report.IsEvidence(*c) && (!has || distance(c) < distance(other.CaseResult)) {
				column.typical[c.ID] = attempt{&runs[i], c}
			}
		}
	}
	return column
}

func (column GridColumn) chosen(id string) string {
	if c, has := column.typical[id]; has {
		return c.Chosen()
	}
	return ""
}

func (column GridColumn) answer(id string) string {
	c := column.typical[id]
	return cmp.Or(c.Chosen(), lastLine(EndOfAnswer(c.run.RunDir, id, 160, column.tail)),
		words.Short(c.Feedback().Answer.TextOrEmpty(), 200), describe.Trouble(*c.CaseResult))
}

// without is the address of the grid of all its runs but one.
func (v GridView) without(address string) string {
	query := url.Values{}
	for _, run := range v.Runs {
		if run.Address != address {
			query.Add("run", run.Address)
		}
	}
	return "/grid?" + query.Encode()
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
	headings := words.Apart(names, choose(v.Given == nil, 40, 120))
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
			seen[outcome{stats.WithoutNoise(score), column.chosen(id)}] = true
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
