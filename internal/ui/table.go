// Package ui holds what the ways of showing a result share: the tables, and the words for runs,
// comparisons and gates. The packages below it each write one medium: term the terminal, export
// files for other programs, pages HTML, and viewer serves those pages for a workspace.
//
// Nothing here decides anything. Scores and comparisons come from report, and ranks from rank.
package ui

import "slices"

// Column is a heading, and how the cells under it behave.
type Column struct {
	Title string
	Right bool
	// Shrinks marks text that may be cut for the table to fit.
	Shrinks bool
	// IsOfNames marks cells that must still differ when they are cut.
	IsOfNames bool
	// IsName marks a title that is a user's text.
	IsName bool
}

// Cell is text that is not safe yet, and how a terminal shows it.
type Cell struct {
	Text  string
	Style Style
}

// Cells makes a row of plain cells.
func Cells(texts ...string) []Cell {
	row := make([]Cell, len(texts))
	for i, text := range texts {
		row[i].Text = text
	}
	return row
}

// Style is a terminal's code for a colour or weight.
type Style string

// The styles.
const (
	Plain  Style = ""
	Bold   Style = "1"
	Faint  Style = "2"
	Red    Style = "31"
	Green  Style = "32"
	Yellow Style = "33"
)

// Table is headings with their rows. More counts the rows that were left off its end.
type Table struct {
	Columns []Column
	Rows    [][]Cell
	More    int
}

// cut keeps the first of a list, and counts the rest.
func cut[T any](t *Table, list []T, most int) []T {
	t.More = max(len(list)-most, 0)
	return list[:len(list)-t.More]
}

func (t *Table) dropColumn(at int) {
	t.Columns = slices.Delete(t.Columns, at, at+1)
	for i, row := range t.Rows {
		t.Rows[i] = slices.Delete(row, at, at+1)
	}
}
