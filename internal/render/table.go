package render

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

const columnGap = "  "

// column is a heading, and how the cells under it behave.
type column struct {
	title string
	right bool
	// shrinks marks text that may be cut for the table to fit.
	shrinks bool
}

type cell struct {
	text  string
	style style
}

func cells(texts ...string) []cell {
	row := make([]cell, len(texts))
	for i, text := range texts {
		row[i].text = text
	}
	return row
}

// table writes rows of untrusted text within the width. Columns that are empty are left out.
func (p *Printer) table(columns []column, rows [][]cell) {
	widths := make([]int, len(columns))
	for _, row := range rows {
		for i := range row {
			row[i].text = clip(row[i].text, p.width)
			widths[i] = max(widths[i], ansi.StringWidth(row[i].text))
		}
	}
	heading := make([]cell, len(columns))
	for i, c := range columns {
		if heading[i] = (cell{c.title, faint}); widths[i] > 0 {
			widths[i] = max(widths[i], len(c.title))
		}
	}
	shrink(columns, widths, p.width)
	if slices.ContainsFunc(columns, func(c column) bool { return c.title != "" }) {
		rows = append([][]cell{heading}, rows...)
	}
	for _, row := range rows {
		var line strings.Builder
		for i, c := range row {
			if widths[i] == 0 {
				continue
			}
			align := pad
			if columns[i].right {
				align = padLeft
			}
			line.WriteString(columnGap + align(p.paint(c.style, ansi.Truncate(c.text, widths[i], "…")), widths[i]))
		}
		p.line("%s", line.String())
	}
}

// shrink narrows the widest column that allows it, until the table fits.
func shrink(columns []column, widths []int, available int) {
	const narrowest = 8
	for _, width := range widths {
		if width > 0 {
			available -= width + len(columnGap)
		}
	}
	for ; available < 0; available++ {
		widest := -1
		for i, c := range columns {
			if c.shrinks && widths[i] > narrowest && (widest < 0 || widths[i] > widths[widest]) {
				widest = i
			}
		}
		if widest < 0 {
			return
		}
		widths[widest]--
	}
}
