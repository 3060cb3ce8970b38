package render

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"slices"
	"strings"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/words"
	"trapstreet/internal/config"
	"trapstreet/internal/report"
	"trapstreet/internal/workspace"
)

// mostInMarkdown keeps a summary within what a pull request's comment holds.
const mostInMarkdown = 100

type junitSuite struct {
	XMLName  xml.Name    `xml:"testsuite"`
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Time     string      `xml:"time,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Time    string        `xml:"time,attr"`
	Failure *junitProblem `xml:"failure"`
	Error   *junitProblem `xml:"error"`
	Stdout  string        `xml:"system-out,omitempty"`
	Stderr  string        `xml:"system-err,omitempty"`
}

type junitProblem struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// JUnit writes a suite for each run. The encoder replaces whatever XML cannot hold.
func JUnit(w io.Writer, runs []Stored) error {
	var all struct {
		XMLName xml.Name `xml:"testsuites"`
		Suites  []junitSuite
	}
	for _, run := range runs {
		r := run.Report
		suite := junitSuite{
			Name: run.Alias + "." + run.Title(), Tests: len(r.Cases), Time: fmt.Sprintf("%.3f", r.Summary.Duration),
		}
		passMark := r.HasPassMark()
		for _, c := range r.Cases {
			test := junitCase{Name: c.ID, Class: suite.Name, Time: fmt.Sprintf("%.3f", c.Duration)}
			if c.NeedsAttention(passMark) {
				problem := &junitProblem{
					words.Short("score "+c.DescribeScore()+": "+explain(run.RunDir, c), 500),
					words.Short(c.Metrics.Indented(), 5000),
				}
				if c.JudgeFailed() {
					test.Error, suite.Errors = problem, suite.Errors+1
				} else {
					test.Failure, suite.Failures = problem, suite.Failures+1
				}
				if step := run.Solution(c.ID); config.ValidID(c.ID) {
					test.Stdout = workspace.Head(step.Stdout(), excerptBytes).Text
					test.Stderr = workspace.Tail(step.Stderr(), excerptBytes).Text
				}
			}
			suite.Cases = append(suite.Cases, test)
		}
		if r.GraderFailed() {
			problem := &junitProblem{Message: "the grader " + run.Grader().ExplainFailure(*r.GraderExitCode)}
			suite.Cases = append(suite.Cases, junitCase{Name: "grader", Class: suite.Name, Time: "0", Error: problem})
			suite.Tests, suite.Errors = suite.Tests+1, suite.Errors+1
		}
		all.Suites = append(all.Suites, suite)
	}
	text, err := xml.MarshalIndent(all, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	}
	return err
}

// CSV writes a row for each case of each run.
func CSV(w io.Writer, runs []Stored) error {
	rows := [][]any{
		heading("case_id score exit_code judge_exit_code duration cost_usd agent_answer expected reason solution run_id"),
	}
	text := func(value jsonval.Value) string {
		if value.IsNull() {
			return ""
		}
		return words.Short(value.Text(), 32_000) // a cell holds no more
	}
	for _, run := range runs {
		for _, c := range run.Report.Cases {
			var score, cost *float64
			if value, scored := c.Score(); scored {
				score = &value
			}
			if usd, source, whole := c.Dollars(); whole && source != report.Unknown {
				cost = &usd
			}
			v := c.Feedback()
			rows = append(rows, []any{
				c.ID, score, c.ExitCode, c.JudgeExitCode, c.Duration, cost, text(v.Answer), text(v.Expected),
				text(v.Reason), run.Title(), run.ID,
			})
		}
	}
	return writeCSV(w, rows)
}

// Markdown writes the runs of one or more solutions, for a pull request or a job's summary.
// With a baseline, it starts with how each compares.
func Markdown(w io.Writer, solutions [][]Stored, baseline report.Group) error {
	var out strings.Builder
	if baseline != nil {
		markdownVerdicts(&out, solutions, baseline)
	}
	if runs := slices.Concat(solutions...); len(runs) > 1 {
		columns, rows, anyAlike := standings(solutions)
		markdownTable(&out, columns, rows)
		if anyAlike {
			out.WriteString("\n" + alikeLegend + "\n")
		}
		out.WriteString("\n")
	}
	for _, run := range slices.Concat(solutions...) {
		r, s := run.Report, run.Report.Summary
		fmt.Fprintf(&out, "### %s on %s\n\n**Score %s**", markdownText(run.Title()),
			markdownText(cmp.Or(r.Run.Task, run.Alias)), words.Score(s.Score))
		if s.Interval != nil {
			out.WriteString(", 95% interval " + words.Interval(*s.Interval))
		}
		fmt.Fprintf(&out, " · %s · %s · %s\n\n", words.Count(len(r.Cases), "case"), markdownText(describeCost(s)),
			words.Seconds(s.Duration))
		for _, remark := range r.Remarks() {
			out.WriteString("> " + markdownText(remark) + "\n\n")
		}
		markdownCases(&out, run)
	}
	_, err := io.WriteString(w, out.String())
	return err
}

func markdownVerdicts(out *strings.Builder, solutions [][]Stored, baseline report.Group) {
	for _, runs := range solutions {
		if c, err := report.Compare(baseline, Reports(runs)); err == nil { // the gate reports an error
			_ = ComparisonMarkdown(out, c)
			out.WriteString("\n")
		}
	}
}

// markdownCases lists the failures first.
func markdownCases(out *strings.Builder, run Stored) {
	passMark := run.Report.HasPassMark()
	others := slices.DeleteFunc(slices.Clone(run.Report.Cases), func(c report.CaseResult) bool { return c.NeedsAttention(passMark) })
	cases := append(run.Report.Failures(), others...)
	var rows [][]cell
	for _, c := range cases[:min(len(cases), mostInMarkdown)] {
		rows = append(rows, cells(mark(c.Outcome(passMark)).text, c.ID, c.DescribeScore(), explain(run.RunDir, c)))
	}
	if more := len(cases) - len(rows); more > 0 {
		rows = append(rows, cells("", fmt.Sprintf("and %d more", more), "", ""))
	}
	markdownTable(out, []column{{}, {title: "case"}, {title: "score", right: true}, {title: "why"}}, rows)
	out.WriteString("\n")
}
