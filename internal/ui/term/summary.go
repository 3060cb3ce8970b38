package term

import (
	"fmt"
	"slices"
	"strings"

	"trapstreet/internal/base/parallel"
	"trapstreet/internal/base/paths"
	"trapstreet/internal/base/words"
	"trapstreet/internal/report"
	"trapstreet/internal/report/describe"
	"trapstreet/internal/ui"
)

const (
	// mostListed is how many cases the end of a run shows.
	mostListed = 10
	// mostPasses are listed by a report.
	mostPasses = 30
	// mostGraderMetrics is how many of the grader's other keys are shown.
	mostGraderMetrics = 8
)

// Summary says how a run went, and shows the cases that need attention.
func (p *Printer) Summary(run ui.StoredRun) {
	p.headline(run)
	p.slices(run.Report.Summary, run.Report.Run.Direction, fewSlices)
	passMark := run.Report.HasPassMark()
	notable := run.Report.Failures()
	rest := len(run.Report.Cases) - len(notable)
	if len(notable) > 0 {
		p.cases(run, notable[:min(len(notable), mostListed)], false)
	}
	if more := len(notable) - mostListed; more > 0 {
		p.line("  %s %d more; all of them: %s", p.paint(ui.Red, "✗"), more, ui.Safe(run.Command("report")))
	}
	if rest > 0 {
		p.line("  %s  %s", p.paint(ui.Green, "✓"), describeRest(run.Report, rest, passMark))
	}
	p.footer(run, notable)
}

func describeRest(r *report.Report, count int, passMark bool) string {
	verb := "passed"
	if !passMark || len(r.CountedScores()) < len(r.Cases) {
		verb = "ran"
	}
	switch {
	case count < len(r.Cases):
		return fmt.Sprintf("%d more %s", count, verb)
	case count == 1:
		return "1 case " + verb
	default:
		return fmt.Sprintf("all %s %s", words.Count(count, "case"), verb)
	}
}

// Report shows a run with its cases, or those that match a search. Many passes would bury the failures, so unless full is set those are only counted.
func (p *Printer) Report(run ui.StoredRun, search string, full bool) {
	p.headline(run)
	if search == "" {
		p.slices(run.Report.Summary, run.Report.Run.Direction, manySlices)
	}
	questions, _ := run.Texts()
	found := report.Report{Cases: ui.Matching(run.Report.Cases, search, questions.Of), Run: run.Report.Run}
	failures := found.Failures()
	if passes := len(found.Cases) - len(failures); search == "" && !full && passes > mostPasses && run.Report.HasPassMark() {
		p.cases(run, failures, true)
		p.line("  %s  %s; --full lists them", p.paint(ui.Green, "✓"), describeRest(run.Report, passes, true))
	} else if p.cases(run, found.Cases, true); search != "" {
		p.line("  %d of %s match", len(found.Cases), words.Count(len(run.Report.Cases), "case"))
	}
	p.footer(run, failures)
}

func (p *Printer) headline(run ui.StoredRun) {
	r, s := run.Report, run.Report.Summary
	took := describe.RunTime(s)
	if r.Run.Jobs > 1 && s.ReplayedCalls == 0 {
		took += " summed"
	}
	p.line("%s", p.paint(ui.Bold, strings.Join([]string{
		ui.Clip(run.Task(), p.width/3), ui.Clip(run.Title(), max(p.width/3, p.width-len(run.Task())-34)),
		words.Count(len(r.Cases), "case"), took,
	}, " · ")))
	if r.Run.Note != "" {
		p.wrapped("", ui.Plain, ui.Safe(r.Run.Note))
	}
	p.line("")
	parts := []string{"score " + p.paint(ui.Bold, words.Score(s.Score))}
	if r.Run.Direction == report.LowerIsBetter {
		parts[0] += " (lower is better)"
	}
	if s.Interval != nil {
		parts = append(parts, "95% interval "+words.Interval(*s.Interval))
	}
	p.flow("  ", "   ", append(parts, ui.DescribeLabels(s.Labels), ui.DescribeCost(s), ui.DescribeJudgeCost(s))...)
	if tokens := r.Tokens(); tokens.Made() > 0 {
		p.wrapped("  ", ui.Faint, describe.Calls(tokens))
	}
	var latency []string
	for _, phrase := range describe.Latency(s.Latency) {
		latency = append(latency, p.paint(ui.Faint, phrase))
	}
	p.flow("  ", "   ", latency...)

	metrics := report.MetricsBesidesScore(r.GraderMetrics)
	parts = nil
	for _, metric := range metrics[:min(len(metrics), mostGraderMetrics)] {
		parts = append(parts, p.paint(ui.Faint, ui.Clip(metric.Name, 24)+" "+ui.Clip(metric.Value.Text(), 40)))
	}
	if more := len(metrics) - mostGraderMetrics; more > 0 {
		parts = append(parts, p.paint(ui.Faint, fmt.Sprintf("and %d more in the report", more)))
	}
	if len(parts) > 0 && s.JudgeFailures > 0 {
		parts = append(parts, p.paint(ui.Yellow, "(from the grader, which had no score for "+words.Count(s.JudgeFailures, "case")+")"))
	}
	p.flow("  ", "   ", parts...)
	for _, remark := range describe.Remarks(r) {
		p.wrapped("  ", ui.Yellow, ui.Safe(remark))
	}
	p.line("")
}

func (p *Printer) cases(run ui.StoredRun, cases []report.CaseResult, withTime bool) {
	passMark := run.Report.HasPassMark()
	questions, _ := run.Texts()
	asked := make([]string, len(cases))
	parallel.OnAllCores(len(cases), func(i int) {
		if cases[i].NeedsAttention(passMark) {
			asked[i] = questions.Of(cases[i].ID, 500)
		}
	})
	var rows [][]ui.Cell
	for i, c := range cases {
		why := reasons(run, c)
		row := ui.Cells("", ui.Clip(c.ID, p.width/3), describe.CaseScore(c), "", "", why[0])
		row[0] = ui.Mark(c.Outcome(passMark))
		if withTime {
			row[3] = ui.Cell{Text: describe.CaseTime(c), Style: ui.Faint}
			row[4] = ui.Cell{Text: describe.CaseCost(c), Style: ui.Faint}
		}
		rows = append(rows, row)
		for _, line := range why[1:] {
			rows = append(rows, ui.Cells("", "", "", "", "", line))
		}
		if question := asked[i]; question != "" {
			rows = append(rows, append(ui.Cells("", "", "", "", ""), ui.Cell{Text: "asked: " + question, Style: ui.Faint}))
		}
	}
	p.table([]ui.Column{{}, {}, {Right: true}, {Right: true}, {Right: true}, {Shrinks: true}}, rows)
}

func (p *Printer) footer(run ui.StoredRun, notable []report.CaseResult) {
	p.line("")
	p.flow("  ", " ", p.paint(ui.Faint, "run "+run.ID+" →"), p.paint(ui.Faint, ui.Safe(paths.Short(run.ReportPath()))))
	if len(notable) > 0 {
		p.line("  see why: %s", ui.Safe(run.Command("report", "--case", notable[0].ID)))
	}
	p.offerRetry(run)
	p.decision(run)
	if r := run.Report; r.Summary.CasesJudged+r.Summary.JudgeFailures == 0 && r.Provenance.Task.Anchored() {
		p.line("  if a server holds the judge: %s", ui.Safe(run.Command("submit")))
	}
}

// offerRetry gives the command that redoes the cases on which a provider failed, if there are any.
func (p *Printer) offerRetry(runs ...ui.StoredRun) {
	if i := slices.IndexFunc(runs, func(run ui.StoredRun) bool { return run.Report.Summary.Faults > 0 && !run.Report.Run.StoppedEarly }); i >= 0 {
		p.line("  retry: %s", ui.Safe(runs[i].Command("run", "--resume", "--retry-failed")))
	}
}
