package export

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"trapstreet/internal/base/words"
	"trapstreet/internal/report"
	"trapstreet/internal/report/compare"
	"trapstreet/internal/report/describe"
	"trapstreet/internal/ui"
	"trapstreet/internal/wire"
)

// These keep a summary within what a pull request's comment holds.
const (
	mostInMarkdown = 100
	mostSlices     = 20
	mostDiffLines  = 300
)

// Markdown writes the runs of one or more solutions, for a pull request or a job's summary.
// With a baseline, it starts with how each compares.
func Markdown(w io.Writer, solutions [][]ui.StoredRun, gate compare.Gate) error {
	var out strings.Builder
	if ui.IsSuite(solutions) {
		markdownSuite(&out, solutions, gate)
		_, err := io.WriteString(w, out.String())
		return err
	}
	markdownVerdicts(&out, solutions, gate)
	if d := solutions[len(solutions)-1][0].Report.Decision; d != nil {
		out.WriteString("**" + d.Verdict + "**: " + markdownLong(strings.Join(describe.Decision(d), "; ")) + ".\n\n")
	}
	if agreement := compare.WithItself(ui.Reports(solutions[0])); agreement != nil && len(solutions) == 1 {
		facts, disagreements := ui.DescribeSelfAgreement(agreement, mostInMarkdown)
		return writeFacts(w, &out, "The judge against itself", facts, disagreements)
	}
	if runs := slices.Concat(solutions...); len(runs) > 1 {
		s := ui.NewStandings(solutions)
		markdownRanking(&out, s.Table, s.Legend, s.Remarks)
	}
	for _, run := range slices.Concat(solutions...) {
		r, s := run.Report, run.Report.Summary
		fmt.Fprintf(&out, "### %s on %s\n\n**Score %s**", markdownText(run.Title()),
			markdownText(run.Task()), words.Score(s.Score))
		if s.Interval != nil {
			out.WriteString(", 95% interval " + words.Interval(*s.Interval))
		}
		fmt.Fprintf(&out, " · %s · %s · %s\n\n", words.Count(len(r.Cases), "case"), markdownText(ui.DescribeCost(s)),
			describe.RunTime(s))
		for _, line := range []string{r.Run.Note, ui.DescribeLabels(s.Labels)} {
			if line != "" {
				out.WriteString(markdownLong(line) + "\n\n")
			}
		}
		if judging := ui.DescribeJudgeCost(s); judging != "" {
			out.WriteString("The " + markdownText(judging) + ".\n\n")
		}
		if latency := describe.Latency(s.Latency); latency != nil {
			out.WriteString("At the proxy: " + markdownText(strings.Join(latency, "; ")) + ".\n\n")
		}
		for _, remark := range describe.Remarks(r) {
			out.WriteString("> " + markdownText(remark) + "\n\n")
		}
		for _, t := range append(ui.SliceTables(s.ByTag, s.Scores, r.Run.Direction, mostSlices), ui.ConfusionTable(s.Labels, mostSlices)) {
			markdownBlock(&out, t)
		}
		markdownCases(&out, run)
	}
	_, err := io.WriteString(w, out.String())
	return err
}

func markdownRanking(out *strings.Builder, t ui.Table, legend, remarks []string) {
	markdownBlock(out, t)
	for _, line := range legend {
		out.WriteString(markdownText(line) + "\n\n")
	}
	for _, line := range remarks {
		out.WriteString("> " + markdownText(line) + "\n\n")
	}
}

// markdownSuite lists no run's cases, as those of many tasks would not fit.
func markdownSuite(out *strings.Builder, solutions [][]ui.StoredRun, gate compare.Gate) {
	s := ui.NewSuite(solutions)
	markdownRanking(out, s.Table, s.Legend, s.Remarks)
	for _, ofTask := range s.ByTask {
		out.WriteString("## " + markdownText(ofTask[0][0].Task()) + "\n\n")
		standings := ui.NewStandings(ofTask)
		markdownRanking(out, standings.Table, standings.Legend, nil)
		markdownVerdicts(out, ofTask, gate)
	}
}

// markdownVerdicts leaves it to the gate to report an error.
func markdownVerdicts(out *strings.Builder, solutions [][]ui.StoredRun, gate compare.Gate) {
	for _, g := range ui.Groups(solutions) {
		own, _ := gate.For(g)
		if own.Baseline == nil {
			continue
		}
		if c, err := compare.Runs(own.Baseline, g); err == nil {
			_ = ComparisonMarkdown(out, c)
			out.WriteString("\n")
		}
	}
}

// StopMarkdown says why a run was stopped before its end.
func StopMarkdown(w io.Writer, why string) error {
	var out strings.Builder
	out.WriteString("### The run did not finish\n\n")
	for line := range strings.SplitSeq(why, "\n") {
		out.WriteString("    " + ui.Safe(line) + "\n") // indented, it is a block of code
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// markdownCases lists the failures first.
func markdownCases(out *strings.Builder, run ui.StoredRun) {
	passMark := run.Report.HasPassMark()
	others := slices.DeleteFunc(slices.Clone(run.Report.Cases), func(c report.CaseResult) bool { return c.NeedsAttention(passMark) })
	cases := append(run.Report.Failures(), others...)
	var rows [][]ui.Cell
	for _, c := range cases[:min(len(cases), mostInMarkdown)] {
		rows = append(rows, ui.Cells(ui.Mark(c.Outcome(passMark)).Text, c.ID, describe.CaseScore(c), ui.Explain(run.RunDir, c)))
	}
	if more := len(cases) - len(rows); more > 0 {
		rows = append(rows, ui.Cells("", fmt.Sprintf("and %d more", more), "", ""))
	}
	markdownTable(out, []ui.Column{{}, {Title: "case"}, {Title: "score", Right: true}, {Title: "why"}}, rows)
	out.WriteString("\n")
}

// ComparisonMarkdown writes a comparison for a pull request.
func ComparisonMarkdown(w io.Writer, c *compare.Comparison) error {
	var out strings.Builder
	verdict, why := c.Conclusion()
	fmt.Fprintf(&out, "### %s against %s\n\n**%s**: %s.\n\n", markdownText(ui.SideName(c.New)), markdownText(ui.SideName(c.Base)),
		verdict, markdownLong(why))
	list := func(ids []string, title string) {
		if len(ids) > 0 {
			fmt.Fprintf(&out, "%s: %d\n\n", title, len(ids))
			markdownTable(&out, ui.ChangeColumns, ui.ChangeRows(c, ids))
			out.WriteString("\n")
		}
	}
	markdownBlock(&out, ui.MoveTable(c, mostSlices))
	list(c.Regressed, "Regressed")
	list(c.Improved, "Improved")
	markdownFacts(&out, ui.Changes(c))
	for _, warning := range c.Warnings {
		fmt.Fprintf(&out, "- note: %s\n", markdownLong(warning))
	}
	markdownEdits(&out, c.Edits)
	_, err := io.WriteString(w, out.String())
	return err
}

func markdownEdits(out *strings.Builder, edits []compare.Edit) {
	room := mostDiffLines
	for _, edit := range edits[:min(len(edits), mostSlices)] {
		out.WriteString("\n**" + markdownText(ui.EditTitle(edit)) + "**\n")
		lines := ui.DiffLines(edit.Diff)
		room -= len(lines)
		if len(lines) == 0 || room < 0 {
			continue
		}
		fence := "```"
		for strings.Contains(edit.Diff, fence) {
			fence += "`"
		}
		out.WriteString("\n" + fence + "diff\n")
		for _, line := range lines {
			out.WriteString(ui.Safe(words.Short(line.Text, 2000)) + "\n")
		}
		out.WriteString(fence + "\n")
	}
}

func writeFacts(w io.Writer, out *strings.Builder, title string, facts [][2]string, t ui.Table) error {
	out.WriteString("### " + title + "\n\n")
	markdownFacts(out, facts)
	out.WriteString("\n")
	markdownBlock(out, t)
	_, err := io.WriteString(w, out.String())
	return err
}

// BoardMarkdown writes a leaderboard as Markdown.
func BoardMarkdown(w io.Writer, board wire.Leaderboard) error {
	var out strings.Builder
	for _, part := range ui.ByKind(board) {
		out.WriteString("### " + markdownText(ui.BoardTitle(part)) + "\n\n")
		columns, rows := ui.BoardTable(part.Entries)
		markdownTable(&out, columns, rows)
		for _, line := range ui.BoardLegend(part.Entries) {
			out.WriteString("\n" + markdownText(line) + "\n")
		}
		if len(part.Unranked) > 0 {
			out.WriteString("\nNot ranked:\n\n")
			columns, rows = ui.UnrankedTable(part.Unranked)
			markdownTable(&out, columns, rows)
		}
		out.WriteString("\n")
	}
	for _, note := range ui.BoardNotes(board) {
		out.WriteString(markdownText(note) + "\n\n")
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// FindingsMarkdown writes a few facts and a table.
func FindingsMarkdown(w io.Writer, title string, facts [][2]string, t ui.Table) error {
	return writeFacts(w, &strings.Builder{}, title, facts, t)
}
