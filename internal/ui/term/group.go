package term

import (
	"fmt"
	"slices"

	"trapstreet/internal/base/words"
	"trapstreet/internal/report"
	"trapstreet/internal/report/describe"
	"trapstreet/internal/ui"
)

// Repeats says how the repeats of one solution went.
func (p *Printer) Repeats(runs []ui.StoredRun) {
	s := ui.Reports(runs).Summary()
	first := runs[0]
	p.line("%s\n", p.paint(ui.Bold, fmt.Sprintf("%s · %s · %s × %d", ui.Clip(first.Task(), p.width/3),
		ui.Clip(first.Title(), p.width/3), words.Count(s.Cases, "case"), s.K)))
	parts := []string{"mean score " + p.paint(ui.Bold, words.Score(s.Score))}
	if s.Interval != nil {
		parts = append(parts, "95% interval "+words.Interval(*s.Interval))
	}
	if s.PassAtK != nil {
		parts = append(parts, describe.PassAt(s)...)
		parts = append(parts, fmt.Sprintf("pass^%d %s", s.K, words.Score(s.PassHatK)))
	}
	p.flow("  ", "   ", parts...)
	if len(s.Flaky) > 0 {
		p.wrapped("  ", ui.Yellow, ui.Safe(words.Count(len(s.Flaky), "flaky case")+": "+words.Some(s.Flaky)))
	} else {
		p.line("  no flaky cases")
	}
	for _, remark := range describe.GroupRemarks(s) {
		p.wrapped("  ", ui.Yellow, remark)
	}
	p.line("")
	p.slices(report.Summary{ByTag: s.ByTag, Scores: s.Scores}, first.Report.Run.Direction, fewSlices)
	rows := make([][]ui.Cell, len(runs))
	for i, run := range runs {
		each := run.Report.Summary
		rows[i] = ui.Cells(run.ID, words.Score(each.Score), words.Cost(each.CostUSD, each.CostAtLeastUSD),
			describe.RunTime(each),
			append(describe.Remarks(run.Report), "")[0])
	}
	p.table([]ui.Column{
		{Title: "run"}, {Title: "score", Right: true}, {Title: "cost", Right: true},
		{Title: "time", Right: true}, {Shrinks: true},
	}, rows)
	p.judgeCost(runs)
	p.troubles(runs[0].Title(), runs)
	p.line("\n  see one: %s", ui.Safe(first.Command("report")))
}

// Standings ranks several solutions that ran on one task.
func (p *Printer) Standings(solutions [][]ui.StoredRun) {
	first := solutions[0][0]
	s := ui.NewStandings(solutions)
	p.line("%s\n", p.paint(ui.Bold, ui.Clip(first.Task(), p.width/2)+" · "+
		words.Count(len(solutions), "solution")+" · "+words.Count(len(first.Report.Cases), "case")))
	p.table(s.Columns, s.Rows)
	if len(s.Legend) > 0 {
		p.line("")
	}
	for _, line := range s.Legend {
		p.wrapped("  ", ui.Faint, ui.Safe(line))
	}
	p.judgeCost(slices.Concat(solutions...))
	for _, line := range s.Remarks {
		p.wrapped("  ", ui.Yellow, ui.Safe(line))
	}
	for _, runs := range solutions {
		p.troubles(runs[0].Title(), runs)
	}
	p.decision(solutions[len(solutions)-1][0])
	base, next := first, solutions[1][0]
	if len(first.Report.Run.Variant) > 0 || first.Argument == "" {
		base, next = solutions[s.Order[1]][0], solutions[s.Order[0]][0]
		p.line("\n  the leader: %s", ui.Safe(next.Command("report")))
		p.line("  case by case: %s", ui.Safe(next.Command("compare", base.ID, next.ID)))
	} else {
		p.line("\n  case by case: %s", ui.Safe(base.Command("compare", base.Argument, next.Argument)))
	}
}

// decision says how running until decided came out, if the run did that.
func (p *Printer) decision(run ui.StoredRun) {
	d := run.Report.Decision
	if d == nil {
		return
	}
	p.line("")
	for i, line := range describe.Decision(d) {
		style := ui.Plain
		if i == 0 {
			style = verdictStyles[d.Verdict]
		}
		p.wrapped("  ", style, ui.Safe(line))
	}
	if run.Report.Run.StoppedEarly {
		p.line("  to run the rest: %s", ui.Safe(run.Command("run", "--resume="+run.ID)))
	}
}

// troubles keeps a solution that could not run, or that passed nothing, from looking merely weak.
func (p *Printer) troubles(title string, runs []ui.StoredRun) {
	var total, failed, troubled int
	var shown ui.StoredRun
	var example report.CaseResult
	for _, run := range runs {
		total += len(run.Report.Cases)
		for _, c := range run.Report.Failures() {
			if c.HasTrouble() {
				troubled++
			}
			failed++
			if failed == 1 || troubled == 1 && c.HasTrouble() {
				shown, example = run, c
			}
		}
	}
	what := fmt.Sprintf("%d of %s ended in an error", troubled, words.Count(total, "case"))
	if troubled == 0 {
		if score := ui.Reports(runs).Summary().Score; failed == 0 || score == nil || *score != 0 {
			return
		}
		what = "no case passed"
	}
	p.line("")
	p.wrapped("  ", ui.Yellow, ui.Clip(title, 2*p.width)+": "+what)
	p.wrapped("  ", ui.Plain, ui.Clip(example.ID+": "+ui.Explain(shown.RunDir, example), 3*p.width))
	if shown.Finished() {
		p.line("  see why: %s", ui.Safe(shown.Command("report", "--case", example.ID)))
	}
	p.offerRetry(runs...)
}

// judgeCost says what judging all these runs cost, which the tables leave out.
func (p *Printer) judgeCost(runs []ui.StoredRun) {
	if usd, atLeast, called := ui.Reports(runs).JudgeCost(); called {
		p.line("  %s", p.paint(ui.Faint, "judge cost "+words.Cost(usd, atLeast)+" for all runs"))
	}
}
