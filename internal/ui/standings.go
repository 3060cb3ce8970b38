package ui

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"trapstreet/internal/base/words"
	"trapstreet/internal/rank"
	"trapstreet/internal/report"
	"trapstreet/internal/report/compare"
	"trapstreet/internal/report/describe"
)

// Standings are solutions that ran on one task, the best first.
type Standings struct {
	Table
	// Order has the place of each row's solution among those that were given.
	Order []int
	// Legend explains the table, and Remarks say what to know before trusting it.
	Legend, Remarks []string
}

// DiffersAlone explains compare.DiffersAlone.
const DiffersAlone = "differs from the leader when the two are compared alone, which among this many solutions may be chance"

// NewStandings ranks solutions, each with its repeats.
func NewStandings(solutions [][]StoredRun) (s Standings) {
	groups := make([]report.Group, len(solutions))
	titles := make([]string, len(solutions))
	k := 1
	for i, runs := range solutions {
		groups[i] = Reports(runs)
		titles[i] = runs[0].Title()
		k = max(k, len(runs))
	}
	shortTitles := words.Apart(titles, 40)
	var likenesses []compare.Likeness
	var passes []string
	anyF1 := false
	for _, row := range rank.Standings(groups) {
		summary := groups[row.Index].Summary()
		s.Order = append(s.Order, row.Index)
		s.Rows = append(s.Rows, standingsRow(row, titles[row.Index], summary, k))
		likenesses = append(likenesses, row.AgainstLeader)
		anyF1 = anyF1 || summary.MacroF1 != nil
		if first := groups[row.Index][0]; summary.Incomparable != "" && len(solutions) > 1 && !first.Run.StoppedEarly {
			s.Remarks = append(s.Remarks, shortTitles[row.Index]+" is not ranked: "+summary.Incomparable)
		}
		if len(summary.PassAt) > 2 { // the table has the first and the last
			passes = append(passes, shortTitles[row.Index]+": "+strings.Join(describe.PassAt(summary), ", "))
		}
		for _, remark := range describe.GroupRemarks(summary) {
			s.Remarks = append(s.Remarks, shortTitles[row.Index]+", "+remark)
		}
	}
	s.tellTwinsApart(solutions)
	s.Columns = []Column{
		{Title: "#", Right: true}, {Title: "solution", Shrinks: true, IsOfNames: true}, {Title: "score", Right: true}, {}, {Title: "interval"},
		{Title: "F1", Right: true}, {Title: "cost", Right: true}, {Title: "time", Right: true},
	}
	s.Legend = likenessLegend(likenesses)
	if k > 1 {
		s.Columns = append(s.Columns, Column{Title: fmt.Sprint("pass@", k), Right: true},
			Column{Title: fmt.Sprint("pass^", k), Right: true}, Column{Title: "flaky", Right: true})
		s.Legend = append(s.Legend, "cost and time are those of one run, on average")
		s.Legend = append(s.Legend, passes...)
	}
	if anyF1 {
		s.Legend = append(s.Legend, "F1 is the macro-F1 over the labels")
	} else {
		s.dropColumn(5)
	}
	s.remarkOn(groups)
	return s
}

func standingsRow(row rank.Standing, title string, s report.GroupSummary, k int) []Cell {
	line := Cells(words.None, title, words.Score(s.Score), "", "", words.Score(s.MacroF1), describe.GroupCost(s), describe.GroupTime(s))
	if row.Rank > 0 {
		line[0].Text = strconv.Itoa(row.Rank)
	}
	line[3].Text = LikenessMarkOf(row.AgainstLeader).Sign
	if s.Interval != nil {
		line[4] = Cell{Text: words.Interval(*s.Interval), Style: Faint}
	}
	switch {
	case k == 1:
		return line
	case s.K == k:
		return append(line, Cells(words.Score(s.PassAtK), words.Score(s.PassHatK), strconv.Itoa(len(s.Flaky)))...)
	default: // its figures are for another number of attempts
		return append(line, Cells(words.None, words.None, words.None)...)
	}
}

// tellTwinsApart adds the note, or else the id, to runs that have the same title.
func (s *Standings) tellTwinsApart(solutions [][]StoredRun) {
	count := map[string]int{}
	for _, row := range s.Rows {
		count[row[1].Text]++
	}
	for i, row := range s.Rows {
		if run := solutions[s.Order[i]][0]; count[row[1].Text] > 1 {
			row[1].Text += " · " + cmp.Or(words.Short(run.Report.Run.Note, 40), run.ID)
		}
	}
}

func (s *Standings) remarkOn(groups []report.Group) {
	first := groups[0][0]
	if first.Run.Narrowed != "" {
		s.Remarks = append(s.Remarks, "only "+first.Run.Narrowed)
	} else if ran, all := len(first.Cases), first.Summary.CasesTotal; ran < all {
		s.Remarks = append(s.Remarks, fmt.Sprintf("scores, costs and times are for %s of the task's %s", humanize.Comma(int64(ran)), words.Count(all, "case")))
	}
	if slices.ContainsFunc(groups, func(g report.Group) bool { return g[0].Run.FailedIn != "" }) {
		s.Remarks = append(s.Remarks, "the cases are those that a run got wrong, so the scores are no measure of the whole task")
	}
	if slices.ContainsFunc(groups, func(g report.Group) bool { return g[0].Run.StoppedEarly }) {
		s.Remarks = append(s.Remarks, "runs that stopped once a comparison was decided do not rank")
	}
	if slices.ContainsFunc(groups, func(g report.Group) bool { return compare.TasksDiffer(first, g[0]) }) {
		s.Remarks = append(s.Remarks, "the runs are of different versions of the task, which may itself explain a difference")
	}
}

// OnSharedCases returns the runs cut down to the cases that all of them have.
func OnSharedCases(solutions [][]StoredRun) (narrowed [][]StoredRun, err error) {
	reports, err := compare.Shared(Reports(slices.Concat(solutions...)))
	for i := 0; i < len(solutions) && err == nil; i++ {
		narrowed = append(narrowed, slices.Clone(solutions[i]))
		for j := range narrowed[i] {
			narrowed[i][j].Report, reports = reports[0], reports[1:]
		}
	}
	return narrowed, err
}
