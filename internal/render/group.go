package render

import (
	"cmp"
	"fmt"
	"strconv"

	"trapstreet/internal/base/words"
	"trapstreet/internal/rank"
	"trapstreet/internal/report"
)

// Reports returns the reports of stored runs.
func Reports(runs []Stored) report.Group {
	group := make(report.Group, len(runs))
	for i, run := range runs {
		group[i] = run.Report
	}
	return group
}

// Repeats says how the repeats of one solution went.
func (p *Printer) Repeats(runs []Stored) {
	s, first := Reports(runs).Summary(), runs[0]
	p.line("%s\n", p.paint(bold, fmt.Sprintf("%s · %s · %s × %d", clip(cmp.Or(first.Report.Run.Task, first.Alias), p.width/3),
		clip(first.Title(), p.width/3), words.Count(s.Cases, "case"), s.K)))
	parts := []string{"mean score " + p.paint(bold, words.Score(s.Score))}
	if s.Interval != nil {
		parts = append(parts, "95% interval "+words.Interval(*s.Interval))
	}
	p.flow("  ", "   ", append(parts, fmt.Sprintf("pass@%d %s", s.K, words.Score(s.PassAtK)),
		fmt.Sprintf("pass^%d %s", s.K, words.Score(s.PassHatK)))...)
	if len(s.Flaky) > 0 {
		p.wrapped("  ", yellow, Safe(words.Count(len(s.Flaky), "flaky case")+": "+words.Some(s.Flaky)))
	} else {
		p.line("  no flaky cases")
	}
	p.line("")
	rows := make([][]cell, len(runs))
	for i, run := range runs {
		each := run.Report.Summary
		rows[i] = cells(run.ID, words.Score(each.Score), words.Cost(each.CostUSD, each.CostAtLeastUSD),
			words.Seconds(each.Duration),
			append(run.Report.Remarks(), "")[0])
	}
	p.table([]column{
		{title: "run"}, {title: "score", right: true}, {title: "cost", right: true},
		{title: "time", right: true}, {shrinks: true},
	}, rows)
	p.troubles(runs)
	p.line("\n  see one: %s", Safe(first.Command("report")))
}

// Standings ranks several solutions that ran on one task.
func (p *Printer) Standings(solutions [][]Stored) {
	first := solutions[0][0]
	p.line("%s\n", p.paint(bold, clip(cmp.Or(first.Report.Run.Task, first.Alias), p.width/2)+" · "+
		words.Count(len(solutions), "solution")+" · "+words.Count(len(first.Report.Cases), "case")))
	columns, rows, anyAlike := standings(solutions)
	p.table(columns, rows)
	if anyAlike || len(solutions[0]) > 1 {
		p.line("")
	}
	if anyAlike {
		p.line("  %s", p.paint(faint, alikeLegend))
	}
	if len(solutions[0]) > 1 {
		p.line("  %s", p.paint(faint, "cost and time are those of one run, on average"))
	}
	for _, runs := range solutions {
		p.troubles(runs)
	}
	p.line("\n  case by case: %s", Safe(first.Command("compare", solutions[1][0].Argument)))
}

// troubles keeps a solution that could not run, or that passed nothing, from looking merely weak.
func (p *Printer) troubles(runs []Stored) {
	var total, failed, troubled int
	var shown Stored
	var example report.CaseResult
	for _, run := range runs {
		total += len(run.Report.Cases)
		for _, c := range run.Report.Failures() {
			if c.Trouble() != "" {
				troubled++
			}
			if failed++; failed == 1 || troubled == 1 && c.Trouble() != "" {
				shown, example = run, c
			}
		}
	}
	what := fmt.Sprintf("%d of %s ended in an error", troubled, words.Count(total, "case"))
	if troubled == 0 {
		if score := Reports(runs).Summary().Score; failed == 0 || score == nil || *score != 0 {
			return
		}
		what = "no case passed"
	}
	p.line("\n  %s", p.paint(yellow, clip(shown.Title(), p.width/2)+": "+what))
	p.wrapped("  ", plain, clip(example.ID+": "+explain(shown.RunDir, example), 3*p.width))
	p.line("  see why: %s", Safe(shown.Command("report", "--case", example.ID)))
}

const alikeLegend = "≈ cannot be told apart from the leader on these cases"

func standings(solutions [][]Stored) (columns []column, table [][]cell, anyAlike bool) {
	groups, rows := map[string]report.Group{}, make([]*rank.Row, len(solutions))
	for i, runs := range solutions {
		row := &rank.Row{ID: fmt.Sprintf("%06d", i), Name: runs[0].Title()}
		groups[row.ID], rows[i] = Reports(runs), row
		if row.Shown.Score = groups[row.ID].Summary().Score; row.Shown.Score == nil {
			row.Shown.Unranked = "no score"
		}
	}
	ranked, unranked := rank.Order(rows, solutions[0][0].Report.Run.Direction)
	var scores []report.Scores
	for _, row := range ranked {
		scores = append(scores, groups[row.ID].Scores())
	}
	alike := []bool{false}
	if len(scores) > 1 {
		alike = append(alike, report.LikeTheLeader(scores[0], scores[1:])...)
	}
	k := len(solutions[0])
	for i, row := range append(ranked, unranked...) {
		s := groups[row.ID].Summary()
		line := cells(words.None, row.Name, words.Score(s.Score), "", "", words.Cost(s.CostUSD, nil), words.Seconds(s.Duration))
		if row.Rank > 0 {
			line[0].text = strconv.Itoa(row.Rank)
		}
		if i < len(alike) && alike[i] {
			line[3].text, anyAlike = "≈", true
		}
		if s.Interval != nil {
			line[4] = cell{words.Interval(*s.Interval), faint}
		}
		if k > 1 {
			line = append(line, cells(words.Score(s.PassAtK), words.Score(s.PassHatK), strconv.Itoa(len(s.Flaky)))...)
		}
		table = append(table, line)
	}
	columns = []column{
		{title: "#", right: true}, {title: "solution", shrinks: true}, {title: "score", right: true}, {}, {title: "interval"},
		{title: "cost", right: true}, {title: "time", right: true},
	}
	if k > 1 {
		columns = append(columns, column{title: fmt.Sprint("pass@", k), right: true},
			column{title: fmt.Sprint("pass^", k), right: true}, column{title: "flaky", right: true})
	}
	return columns, table, anyAlike
}
