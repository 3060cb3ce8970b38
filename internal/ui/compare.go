package ui

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"strings"

	"trapstreet/internal/base/words"
	"trapstreet/internal/report"
	"trapstreet/internal/report/compare"
	"trapstreet/internal/report/describe"
)

// mostChanges is how many regressions, and how many improvements, are listed.
const mostChanges = 20

// ChangeColumns head ChangeRows.
var ChangeColumns = []Column{
	{Title: "case", Shrinks: true}, {Title: "base", Right: true}, {Title: "new", Right: true}, {Title: "why", Shrinks: true},
}

// ChangeRows lists the first of these changed cases.
func ChangeRows(c *compare.Comparison, ids []string) [][]Cell {
	var rows [][]Cell
	for _, id := range ids[:min(len(ids), mostChanges)] {
		rows = append(rows, Cells(id, words.Number(c.Before[id], 2), words.Number(c.After[id], 2), c.Why(id)))
	}
	if more := len(ids) - mostChanges; more > 0 {
		rows = append(rows, Cells(fmt.Sprintf("and %d more", more), "", "", ""))
	}
	return rows
}

// SideName names one side of a comparison.
func SideName(s report.GroupSummary) string {
	name := strings.TrimSpace(words.Short(s.Solution, 60) + " " + s.Runs[0])
	if s.K > 1 {
		name += fmt.Sprintf(" (%d runs)", s.K)
	}
	if s.Note != "" {
		name += ": " + words.Short(s.Note, 100)
	}
	return name
}

// Changes gives the score, cost and time, each as a label and how it went.
func Changes(c *compare.Comparison) [][2]string {
	ratio := func(before, after *float64) string {
		if before == nil || after == nil || *before <= 0 {
			return ""
		}
		return fmt.Sprintf(" (%+.0f%%)", math.Round((*after / *before)*100)-100)
	}
	before, after := c.Base.Duration, c.New.Duration
	time := words.Seconds(before) + " → " + words.Seconds(after) + ratio(&before, &after)
	if a, b := c.Base.Jobs, c.New.Jobs; a != b && min(a, b) > 0 { // cases slow each other down
		time += fmt.Sprintf(", but at -j %d and -j %d", a, b)
	}
	if c.Base.Replayed || c.New.Replayed {
		time = describe.GroupTime(c.Base) + " → " + describe.GroupTime(c.New)
	}
	score := words.Score(c.Base.Score) + " → " + words.Score(c.New.Score)
	if c.Cases < max(c.Base.Cases, c.New.Cases) {
		was, is := c.SharedMeans()
		score += fmt.Sprintf("; on the %s, %s → %s", words.Count(c.Cases, "shared case"), words.Score(&was), words.Score(&is))
	}
	cost := describe.GroupCost(c.Base) + " → " + describe.GroupCost(c.New)
	var macroF1 string
	if c.Base.MacroF1 != nil && c.New.MacroF1 != nil && c.Cases == max(c.Base.Cases, c.New.Cases) {
		macroF1 = words.Score(c.Base.MacroF1) + " → " + words.Score(c.New.MacroF1)
	}
	return [][2]string{
		{"variant", variantChanges(c.Base.Variant, c.New.Variant)},
		{"score", score},
		{"change", c.DescribeDelta()},
		{"macro-F1", macroF1},
		{"slices", DescribeMoves(c)},
		{"cost", cost + ratio(c.Base.CostUSD, c.New.CostUSD)},
		{"time", time},
		{"base only", words.Some(c.OnlyBase)},
		{"new only", words.Some(c.OnlyNew)},
		{"left out", words.Some(c.LeftOut)},
	}
}

func variantChanges(base, next report.Variant) string {
	both := report.Variant{}
	maps.Copy(both, base)
	maps.Copy(both, next)
	var changes []string
	for _, name := range both.Names() {
		if base[name] != next[name] {
			changes = append(changes, fmt.Sprintf("%s %s → %s", name, cmp.Or(base[name], words.None), cmp.Or(next[name], words.None)))
		}
	}
	return strings.Join(changes, ", ")
}

// EditTitle names a file that differs between two runs.
func EditTitle(e compare.Edit) string {
	title := e.New
	if e.Base != e.New {
		title = e.Base + " → " + e.New
	}
	if e.Diff == "" && e.Base == e.New {
		title += " differs, but not in text that both runs kept"
	}
	return title
}

// DiffLines returns the lines of a unified diff below the names of its files, each with its colour.
func DiffLines(diff string) (lines []Cell) {
	for line := range strings.Lines(diff[strings.Index(diff, "\n@@")+1:]) {
		style := map[byte]Style{'+': Green, '-': Red, '@': Faint, '\\': Faint}[line[0]]
		lines = append(lines, Cell{strings.TrimRight(line, "\r\n"), style})
	}
	return lines
}
