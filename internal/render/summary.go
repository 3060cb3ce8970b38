package render

import (
	"cmp"
	"fmt"
	"strings"

	"trapstreet/internal/base/paths"
	"trapstreet/internal/base/words"
	"trapstreet/internal/config"
	"trapstreet/internal/report"
	"trapstreet/internal/workspace"
)

const (
	// mostListed is how many cases the end of a run shows.
	mostListed = 10
	// mostGraderMetrics is how many of the grader's other keys are shown.
	mostGraderMetrics = 8
)

// Stored is a finished run and where it is kept.
type Stored struct {
	workspace.FinishedRun
	// Argument is the solution as the user named it.
	Argument string
	// Command starts a tp command about this run, with the arguments that find it from here.
	Command func(name string, args ...string) string
}

// Summary says how a run went, and shows the cases that need attention.
func (p *Printer) Summary(run Stored) {
	p.headline(run)
	passMark := run.Report.HasPassMark()
	notable := run.Report.Failures()
	rest := len(run.Report.Cases) - len(notable)
	if len(notable) > 0 {
		p.cases(run, notable[:min(len(notable), mostListed)], false)
	}
	if more := len(notable) - mostListed; more > 0 {
		p.line("  %s %d more; all of them: %s", p.paint(red, "✗"), more, Safe(run.Command("report")))
	}
	if rest > 0 {
		p.line("  %s  %s", p.paint(green, "✓"), describeRest(run.Report, rest, passMark))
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

// Report shows a run with all its cases.
func (p *Printer) Report(run Stored) {
	p.headline(run)
	p.cases(run, run.Report.Cases, true)
	p.footer(run, run.Report.Failures())
}

func (p *Printer) headline(run Stored) {
	r, s := run.Report, run.Report.Summary
	took := words.Seconds(s.Duration)
	if r.Run.Jobs > 1 {
		took += " summed"
	}
	p.line("%s", p.paint(bold, strings.Join([]string{
		clip(cmp.Or(r.Run.Task, run.Alias), p.width/3), clip(run.Title(), p.width/3),
		words.Count(len(r.Cases), "case"), took,
	}, " · ")))
	p.line("")
	parts := []string{"score " + p.paint(bold, words.Score(s.Score))}
	if r.Run.Direction == report.LowerIsBetter {
		parts[0] += " (lower is better)"
	}
	if s.Interval != nil {
		parts = append(parts, "95% interval "+words.Interval(*s.Interval))
	}
	p.flow("  ", "   ", append(parts, describeCost(s))...)
	if tokens := r.Tokens(); tokens.Calls > 0 {
		p.wrapped("  ", faint, tokens.Describe())
	}

	metrics := report.MetricsBesidesScore(r.GraderMetrics)
	parts = nil
	for _, metric := range metrics[:min(len(metrics), mostGraderMetrics)] {
		parts = append(parts, p.paint(faint, clip(metric.Name, 24)+" "+clip(metric.Value.Text(), 40)))
	}
	if more := len(metrics) - mostGraderMetrics; more > 0 {
		parts = append(parts, p.paint(faint, fmt.Sprintf("and %d more in the report", more)))
	}
	p.flow("  ", "   ", parts...)
	for _, remark := range r.Remarks() {
		p.wrapped("  ", yellow, Safe(remark))
	}
	p.line("")
}

func describeCost(s report.Summary) string {
	text := "cost " + words.Cost(s.CostUSD, s.CostAtLeastUSD)
	if s.CostSource != report.Unknown {
		text += " (" + string(s.CostSource) + ")"
	}
	return text
}

func (p *Printer) cases(run Stored, cases []report.CaseResult, withTime bool) {
	passMark := run.Report.HasPassMark()
	rows := make([][]cell, len(cases))
	for i, c := range cases {
		rows[i] = cells("", clip(c.ID, p.width/3), c.DescribeScore(), "", "", explain(run.RunDir, c))
		rows[i][0] = mark(c.Outcome(passMark))
		if withTime {
			rows[i][3] = cell{words.Seconds(c.Duration), faint}
			rows[i][4] = cell{c.DescribeCost(), faint}
		}
	}
	p.table([]column{{}, {}, {right: true}, {right: true}, {right: true}, {shrinks: true}}, rows)
}

func mark(outcome report.Outcome) cell {
	return map[report.Outcome]cell{
		report.Neutral: {"·", faint}, report.Passed: {"✓", green}, report.Failed: {"✗", red}, report.Unjudged: {"!", yellow},
	}[outcome]
}

// explain gives the first cause: a solution that crashed says more than the judge that found no answer.
func explain(run workspace.RunDir, c report.CaseResult) string {
	var text string
	var step workspace.Step
	switch {
	case c.ExitCode != 0:
		text, step = "solution "+report.DescribeExit(c.ExitCode), run.Solution(c.ID)
	case c.JudgeFailed():
		text, step = c.Trouble(), run.Judge(c.ID)
	default:
		return c.Why()
	}
	if run.Dir != "" && config.ValidID(c.ID) {
		if line := workspace.LastLine(step.Stderr()); line != "" && !strings.HasPrefix(line, "[trap] timed out") {
			return text + ": " + line
		}
	}
	return text
}

func (p *Printer) footer(run Stored, notable []report.CaseResult) {
	p.line("")
	p.flow("  ", " ", p.paint(faint, "run "+run.ID+" →"), p.paint(faint, Safe(paths.Short(run.ReportPath()))))
	if len(notable) > 0 {
		p.line("  see why: %s", Safe(run.Command("report", "--case", notable[0].ID)))
	}
	if r := run.Report; r.Summary.CasesJudged+r.Summary.JudgeFailures == 0 && r.Provenance.Task.Anchored() {
		p.line("  if a server holds the judge: %s", Safe(run.Command("submit")))
	}
}
