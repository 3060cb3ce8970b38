package ui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"trapstreet/internal/base/words"
	"trapstreet/internal/report"
	"trapstreet/internal/report/compare"
	"trapstreet/internal/report/describe"
	"trapstreet/internal/stats"
)

// Suite is the table of tasks by solutions, the best first.
type Suite struct {
	Table
	// ByTask has the solutions that ran on each task, in the order of the columns.
	ByTask [][][]StoredRun
	// Legend explains the table, and Remarks say what to know before trusting it.
	Legend, Remarks []string
}

// SuiteLabels is the number of a Suite's columns that come before the solutions'.
const SuiteLabels = 2

// Groups returns the reports of each solution.
func Groups(solutions [][]StoredRun) []report.Group {
	groups := make([]report.Group, len(solutions))
	for i, runs := range solutions {
		groups[i] = Reports(runs)
	}
	return groups
}

// IsSuite reports whether solutions ran on several tasks.
func IsSuite(solutions [][]StoredRun) bool { return compare.IsSuite(Groups(solutions)) }

// NewSuite takes solutions for which IsSuite holds.
func NewSuite(solutions [][]StoredRun) (s Suite) {
	table := compare.NewSuite(Groups(solutions))
	s.Columns = []Column{{Title: "task", Shrinks: true, IsOfNames: true}, {Title: "cases", Right: true}}
	s.ByTask = make([][][]StoredRun, len(table.Tasks))
	for _, task := range table.Tasks {
		s.Rows = append(s.Rows, Cells(task, ""))
	}
	for _, title := range []string{"mean", "interval", "against the leader", "cost"} {
		s.Rows = append(s.Rows, []Cell{{Text: title, Style: Faint}, {}})
	}
	for i := range table.Solutions {
		s.addColumn(table, i, solutions)
	}
	s.Legend = append(s.Legend, "the mean gives each task the same weight, and its 95% interval is for other cases of these same tasks")
	if slices.ContainsFunc(table.Solutions, func(each compare.SuiteSolution) bool { return each.P != nil && *each.P >= stats.Significance }) {
		s.Legend = append(s.Legend, "unclear means that these cases cannot tell its mean from the leader's")
	}
	if !slices.ContainsFunc(table.Solutions, func(each compare.SuiteSolution) bool { return each.P != nil }) {
		s.Rows = slices.Delete(s.Rows, len(s.Rows)-2, len(s.Rows)-1)
	}
	for i, ofTask := range s.ByTask {
		s.remarkOnTask(i, table.Tasks[i], Groups(ofTask))
	}
	return s
}

func (s *Suite) addColumn(table *compare.Suite, column int, solutions [][]StoredRun) {
	each := table.Solutions[column]
	title := columnTitle(table, column, solutions)
	s.Columns = append(s.Columns, Column{Title: title, Right: true, IsName: true})
	var summaries []report.GroupSummary
	var cells []Cell
	for task, place := range each.Groups {
		cells = append(cells, Cell{Text: words.Score(each.Scores[task])})
		if place < 0 {
			continue
		}
		summary := Reports(solutions[place]).Summary()
		summaries = append(summaries, summary)
		s.ByTask[task] = append(s.ByTask[task], solutions[place])
		if summary.Incomparable != "" {
			cells[task] = Cell{"! " + cells[task].Text, Yellow}
		}
		if len(summary.PassAt) > 1 {
			s.Legend = append(s.Legend, "for "+title+" on "+table.Tasks[task]+": "+strings.Join(describe.PassAt(summary), ", "))
		}
		for _, remark := range describe.UnansweredRemarks(summary.Unanswered) {
			s.Remarks = append(s.Remarks, "for "+title+" on "+table.Tasks[task]+", "+remark)
		}
	}
	if doubts := describe.Doubts(each.Doubts); doubts != "" {
		s.Remarks = append(s.Remarks, "for "+title+", "+strings.Replace(doubts, "the score", "the mean", 1))
	}
	if each.NoMean != "" {
		s.Remarks = append(s.Remarks, "there is no mean for "+title+", as "+each.NoMean)
	}
	if each.Without > 0 && column == 0 {
		s.Remarks = append(s.Remarks, "the suite has "+words.Count(each.Without, "more task")+", which this leaves out")
	}
	interval := Cell{words.None, Faint}
	if each.Interval != nil {
		interval.Text = words.Interval(*each.Interval)
	}
	cells = append(cells, Cell{words.Score(each.Mean), Bold}, interval, againstLeader(each, column), Cell{Text: describe.GroupCost(totalCost(summaries))})
	for i, cell := range cells {
		s.Rows[i] = append(s.Rows[i], cell)
	}
}

// columnTitle adds the note, or else an id, where two solutions have the same title.
func columnTitle(table *compare.Suite, column int, solutions [][]StoredRun) string {
	own := table.Solutions[column]
	run := solutions[slices.Max(own.Groups)][0]
	for i, other := range table.Solutions {
		if i != column && other.Name == own.Name {
			_, clock, _ := strings.Cut(run.ID, "T")
			return run.Title() + " · " + cmp.Or(words.Short(run.Report.Run.Note, 40), clock)
		}
	}
	return run.Title()
}

func againstLeader(each compare.SuiteSolution, column int) Cell {
	switch {
	case column == 0:
		return Cell{Text: "leads"}
	case each.P == nil:
		return Cell{Text: words.None}
	case *each.P < stats.Significance:
		return Cell{report.Worse, Red}
	default:
		return Cell{Text: report.Unclear}
	}
}

// totalCost is that of one run of each task.
func totalCost(summaries []report.GroupSummary) (total report.GroupSummary) {
	var known float64
	isWhole := true
	total.IsLocal = true
	for _, each := range summaries {
		known += *cmp.Or(each.CostUSD, each.CostAtLeastUSD, new(0.0))
		isWhole = isWhole && each.CostUSD != nil
		total.IsLocal = total.IsLocal && each.IsLocal
	}
	if isWhole {
		total.CostUSD = &known
	} else if known > 0 {
		total.CostAtLeastUSD = &known
	}
	return total
}

func (s *Suite) remarkOnTask(row int, name string, groups []report.Group) {
	first := groups[0][0]
	s.Rows[row][1].Text = humanize.Comma(int64(len(first.Cases)))
	if all := first.Summary.CasesTotal; len(first.Cases) < all {
		s.Rows[row][1].Text += " of " + humanize.Comma(int64(all))
	}
	if len(groups[0]) > 1 {
		s.Rows[row][1].Text += fmt.Sprint(" × ", len(groups[0]))
	}
	if slices.ContainsFunc(groups, func(g report.Group) bool { return compare.TasksDiffer(first, g[0]) }) {
		s.Remarks = append(s.Remarks, "the runs of "+name+" are of different versions of it, which may itself explain a difference")
	}
}

// OnSharedCasesByTask is OnSharedCases for each task of a suite.
func OnSharedCasesByTask(solutions [][]StoredRun) (narrowed [][]StoredRun, err error) {
	for left := slices.Clone(solutions); len(left) > 0; {
		name := left[0][0].Report.TaskName()
		isOfTask := func(runs []StoredRun) bool { return runs[0].Report.TaskName() == name }
		ofTask, err := OnSharedCases(slices.DeleteFunc(slices.Clone(left), func(runs []StoredRun) bool { return !isOfTask(runs) }))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		narrowed = append(narrowed, ofTask...)
		left = slices.DeleteFunc(left, isOfTask)
	}
	return narrowed, nil
}
