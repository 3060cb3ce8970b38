package render

import (
	"fmt"
	"io"
	"strings"

	"trapstreet/internal/base/words"
	"trapstreet/internal/report"
)

// mostChanges is how many regressions, and how many improvements, are listed.
const mostChanges = 20

var changeColumns = []column{
	{title: "case", shrinks: true}, {title: "base", right: true}, {title: "new", right: true}, {title: "why", shrinks: true},
}

func changeRows(c *report.Comparison, ids []string) [][]cell {
	var rows [][]cell
	for _, id := range ids[:min(len(ids), mostChanges)] {
		rows = append(rows, cells(id, words.Number(c.Before[id], 2), words.Number(c.After[id], 2), c.Why(id)))
	}
	if more := len(ids) - mostChanges; more > 0 {
		rows = append(rows, cells(fmt.Sprintf("and %d more", more), "", "", ""))
	}
	return rows
}

func sideName(s report.GroupSummary) string {
	name := strings.TrimSpace(words.Short(s.Solution, 40) + " " + s.Runs[0])
	if s.K > 1 {
		name += fmt.Sprintf(" (%d runs)", s.K)
	}
	return name
}

// Comparison shows what changed, and then whether it means anything.
func (p *Printer) Comparison(c *report.Comparison) {
	p.Facts([][2]string{{"base", sideName(c.Base)}, {"new", sideName(c.New)}})
	list := func(ids []string, s style, verb string) {
		if len(ids) > 0 {
			p.line("\n  %s", p.paint(s, words.Count(len(ids), "case")+" "+verb))
			p.table(changeColumns, changeRows(c, ids))
		}
	}
	list(c.Regressed, red, "regressed")
	list(c.Improved, green, "improved")
	p.line("")
	p.Facts(c.Changes())
	p.line("")
	p.wrapped("  ", map[string]style{report.Better: green, report.Worse: red, report.Unclear: bold}[c.Verdict],
		c.Verdict+": "+c.Explain())
}

// ComparisonMarkdown writes a comparison for a pull request.
func ComparisonMarkdown(w io.Writer, c *report.Comparison) error {
	var out strings.Builder
	fmt.Fprintf(&out, "### %s against %s\n\n**%s**: %s.\n\n", markdownText(sideName(c.New)), markdownText(sideName(c.Base)),
		c.Verdict, markdownText(c.Explain()))
	list := func(ids []string, title string) {
		if len(ids) > 0 {
			fmt.Fprintf(&out, "%s: %d\n\n", title, len(ids))
			markdownTable(&out, changeColumns, changeRows(c, ids))
			out.WriteString("\n")
		}
	}
	list(c.Regressed, "Regressed")
	list(c.Improved, "Improved")
	for _, change := range c.Changes() {
		if change[1] != "" {
			fmt.Fprintf(&out, "- %s: %s\n", change[0], markdownText(change[1]))
		}
	}
	for _, warning := range c.Warnings {
		fmt.Fprintf(&out, "- note: %s\n", warning)
	}
	_, err := io.WriteString(w, out.String())
	return err
}
