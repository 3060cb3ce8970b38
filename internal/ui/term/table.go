package term

import (
	"fmt"
	"slices"
	"strings"

	"trapstreet/internal/base/words"
	"trapstreet/internal/ui"

	"github.com/charmbracelet/x/ansi"
)

const columnGap = "  "

// table writes rows of untrusted text within the width. Columns that are empty are left out.
func (p *Printer) table(columns []ui.Column, rows [][]ui.Cell) { p.lines(p.layOut(columns, rows)) }

// lines are written at once, as there may be thousands.
func (p *Printer) lines(lines []string) {
	if len(lines) > 0 {
		p.line("%s", strings.Join(lines, "\n"))
	}
}

const longestName = 1000

// layOut returns a table's lines, the first of which is its heading if it has one.
func (p *Printer) layOut(columns []ui.Column, rows [][]ui.Cell) []string {
	widths := make([]int, len(columns))
	for _, row := range rows {
		for i := range row {
			room := p.width
			if columns[i].IsOfNames { // which may differ only far in
				room = longestName
			}
			row[i].Text = ui.Clip(row[i].Text, room)
			widths[i] = max(widths[i], min(ansi.StringWidth(row[i].Text), p.width))
		}
	}
	heading := make([]ui.Cell, len(columns))
	for i, c := range columns {
		heading[i] = (ui.Cell{Text: c.Title, Style: ui.Faint})
		if widths[i] > 0 {
			widths[i] = max(widths[i], ansi.StringWidth(c.Title))
		}
	}
	shrink(columns, widths, p.width)
	for i, c := range columns {
		if c.IsOfNames {
			shortenApart(rows, i, widths[i])
		}
	}
	if slices.ContainsFunc(columns, func(c ui.Column) bool { return c.Title != "" }) {
		rows = append([][]ui.Cell{heading}, rows...)
	}
	lines := make([]string, len(rows))
	for n, row := range rows {
		var line strings.Builder
		for i, c := range row {
			if widths[i] == 0 {
				continue
			}
			align := pad
			if columns[i].Right {
				align = padLeft
			}
			line.WriteString(columnGap + align(p.paint(c.Style, ansi.Truncate(c.Text, widths[i], "…")), widths[i]))
		}
		lines[n] = strings.TrimRight(line.String(), " ")
	}
	return lines
}

func shortenApart(rows [][]ui.Cell, column, width int) {
	names := make([]string, len(rows))
	for i, row := range rows {
		names[i] = row[column].Text
	}
	for i, name := range words.Apart(names, width) {
		rows[i][column].Text = name
	}
}

// shrink narrows the widest column that allows it, until the table fits.
func shrink(columns []ui.Column, widths []int, available int) {
	const narrowest = 8
	for _, width := range widths {
		if width > 0 {
			available -= width + len(columnGap)
		}
	}
	for ; available < 0; available++ {
		widest := -1
		for i, c := range columns {
			if c.Shrinks && widths[i] > narrowest && (widest < 0 || widths[i] > widths[widest]) {
				widest = i
			}
		}
		if widest < 0 {
			return
		}
		widths[widest]--
	}
}

// block writes a table that has rows, and a blank line after it.
func (p *Printer) block(t ui.Table) {
	if len(t.Rows) == 0 {
		return
	}
	p.table(t.Columns, t.Rows)
	if t.More > 0 {
		p.line("  %s", p.paint(ui.Faint, fmt.Sprintf("and %d more", t.More)))
	}
	p.line("")
}
