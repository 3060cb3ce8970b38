package pages

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"trapstreet/internal/report"
	"trapstreet/internal/stats"
)

// GridColumns is how many solutions a grid shows.
const GridColumns = 20

// GridView is cases against solutions.
type GridView struct {
	Task, Back string
	Direction  report.Direction
	Columns    []GridColumn
}

// GridColumn is one solution's run.
type GridColumn struct {
	Name, RunID string
	report.Scores
}

type gridRow struct {
	id   string
	mean float64
}

// rows returns the cases, hardest first, and the range of their scores.
func (v GridView) rows() ([]gridRow, scale) {
	var rows []gridRow
	bounds, scores := emptyScale(), map[string][]float64{}
	for _, column := range v.Columns {
		for _, id := range column.IDs {
			if scores[id] == nil {
				rows = append(rows, gridRow{id: id})
			}
			scores[id] = append(scores[id], column.ByCase[id])
			bounds.include(column.ByCase[id])
		}
	}
	for i := range rows {
		rows[i].mean = stats.Mean(scores[rows[i].id])
	}
	slices.SortStableFunc(rows, func(a, b gridRow) int {
		return cmp.Compare(a.mean, b.mean) * choose(v.Direction == report.LowerIsBetter, -1, 1)
	})
	return rows, bounds.orUnit()
}

// shade is the class of a cell, from heat0 for the worst to heat4 for the best.
func (v GridView) shade(score float64, bounds scale) string {
	share := choose(v.Direction == report.LowerIsBetter, 1-bounds.share(score), bounds.share(score))
	return "heat" + strconv.Itoa(int(math.Round(share*4)))
}
