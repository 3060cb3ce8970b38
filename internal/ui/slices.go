package ui

import (
	"cmp"
	"fmt"
	"strconv"

	"trapstreet/internal/base/words"
	"trapstreet/internal/report"
	"trapstreet/internal/report/compare"
)

// SliceTables lists the weakest tags and then the weakest named scores, up to most of each.
func SliceTables(byTag, scores report.Slices, direction report.Direction, most int) []Table {
	return []Table{sliceTable("tag", byTag, direction, most), sliceTable("named score", scores, direction, most)}
}

func sliceTable(title string, slices report.Slices, direction report.Direction, most int) Table {
	t := Table{Columns: []Column{{Title: title, Shrinks: true}, {Title: "score", Right: true}, {Title: "interval"}, {Title: "cases", Right: true}}}
	for _, name := range cut(&t, slices.WeakestFirst(direction), most) {
		slice := slices[name]
		row := Cells(name, words.Score(&slice.Score), "", strconv.Itoa(slice.Cases))
		if slice.Interval != nil {
			row[2] = Cell{words.Interval(*slice.Interval), Faint}
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

// NoLabel stands for an answer that is none of the labels, or several.
const NoLabel = "(no label)"

// DescribeLabels gives the macro-F1, or "" where there are no labels.
func DescribeLabels(l *report.Labels) string {
	if l == nil {
		return ""
	}
	return "macro-F1 " + words.Score(&l.MacroF1) + " over " + words.Count(l.Count, "label")
}

// ConfusionTable lists the commonest confusions.
func ConfusionTable(l *report.Labels, most int) Table {
	t := Table{Columns: []Column{{Title: "expected", Shrinks: true}, {Title: "confused with", Shrinks: true}, {Title: "cases", Right: true}}}
	for _, c := range cut(&t, cmp.Or(l, &report.Labels{}).AllConfusions, most) {
		t.Rows = append(t.Rows, Cells(c.Expected, cmp.Or(string(c.Got), NoLabel), strconv.Itoa(c.Cases)))
	}
	return t
}

// LabelTable lists the weakest labels.
func LabelTable(l *report.Labels, most int) Table {
	t := Table{Columns: []Column{{Title: "label", Shrinks: true}, {Title: "F1", Right: true}, {Title: "found", Right: true}, {Title: "given wrongly", Right: true}}}
	for _, label := range cut(&t, l.Each, most) {
		t.Rows = append(t.Rows, Cells(label.Name, words.Number(label.F1(), 2), fmt.Sprintf("%d of %d", label.Right, label.Expected), strconv.Itoa(label.Given-label.Right)))
	}
	return t
}

// MoveTable lists the slices that moved significantly.
func MoveTable(c *compare.Comparison, most int) Table {
	t := Table{Columns: []Column{
		{Title: "slice that moved", Shrinks: true}, {Title: "base", Right: true}, {Title: "new", Right: true},
		{Title: "change", Right: true}, {Title: "cases", Right: true}, {Title: "p", Right: true},
	}}
	for _, m := range cut(&t, c.Moved, most) {
		row := Cells(m.Kind+" "+m.Name, words.Score(&m.Base), words.Score(&m.New), words.Signed(m.Delta, 3), strconv.Itoa(m.Cases), fmt.Sprintf("%.2g", m.P))
		if m.P < 0.001 {
			row[5].Text = "<0.001"
		}
		row[3].Style = Red
		if c.Direction.Better(m.Delta, 0) {
			row[3].Style = Green
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

// DescribeMoves says how many slices moved, or returns "" where there are none to test.
func DescribeMoves(c *compare.Comparison) string {
	if c.SlicesTested == 0 {
		return ""
	}
	return fmt.Sprintf("%d of %d moved by more than chance would explain", len(c.Moved), c.SlicesTested)
}
