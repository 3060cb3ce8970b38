package export

import (
	"fmt"
	"strings"

	"trapstreet/internal/base/lazyregexp"
	"trapstreet/internal/ui"
)

var markdownSyntax = lazyregexp.New("[\\\\`*_\\[\\]|~!#$]")

// markdownText writes text that stays text, and on its line, in Markdown.
func markdownText(text string) string { return markdownLong(ui.Clip(text, 200)) }

// markdownLong is markdownText for a paragraph.
func markdownLong(text string) string {
	text = markdownSyntax.ReplaceAllString(ui.Clip(text, 1000), `\$0`)
	return strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "@", "&#64;").Replace(text)
}

func markdownTable(out *strings.Builder, columns []ui.Column, rows [][]ui.Cell) {
	for _, c := range columns {
		out.WriteString("| " + markdownText(c.Title) + " ")
	}
	out.WriteString("|\n")
	for _, c := range columns {
		rule := "|---"
		if c.Right {
			rule = "|--:"
		}
		out.WriteString(rule)
	}
	out.WriteString("|\n")
	for _, row := range rows {
		for _, c := range row {
			out.WriteString("| " + markdownText(c.Text) + " ")
		}
		out.WriteString("|\n")
	}
}

// markdownBlock writes a table that has rows, and a blank line after it.
func markdownBlock(out *strings.Builder, t ui.Table) {
	if len(t.Rows) == 0 {
		return
	}
	markdownTable(out, t.Columns, t.Rows)
	if t.More > 0 {
		fmt.Fprintf(out, "\nand %d more\n", t.More)
	}
	out.WriteString("\n")
}

func markdownFacts(out *strings.Builder, facts [][2]string) {
	for _, fact := range facts {
		if fact[1] != "" {
			fmt.Fprintf(out, "- %s: %s\n", fact[0], markdownText(fact[1]))
		}
	}
}
