package pages

import (
	"math"
	"slices"
	"strconv"

	"trapstreet/internal/base/words"
	"trapstreet/internal/rank"
	"trapstreet/internal/report"
)

// mostPoints keeps a chart of a large board readable. The frontier is always drawn whole.
const mostPoints = 100

// chart is drawn in percentages, so that its text keeps its size at any width.
type chart struct {
	title, caption string
	points         []point
	// line joins points in their order.
	line           []point
	xTicks, yTicks []tick
}

type point struct {
	x, y        float64
	link, title string
	// label is written beside the few points that have one.
	label  string
	strong bool
	hollow bool
}

type tick struct {
	at   float64
	text string
}

// newCostChart plots score against cost. It returns nil when fewer than two rows have both.
func newCostChart(v TaskView) *chart {
	var rows []rank.Placed
	priced := 0
	for _, row := range v.Board.Ranked {
		if row.Shown.CostUSD != nil && row.Rank > 0 {
			priced++
			if len(rows) < mostPoints && !slices.Contains(v.Board.Frontier, row) {
				rows = append(rows, row)
			}
		}
	}
	rows = append(rows, v.Board.Frontier...)
	if len(rows) < 2 {
		return nil
	}
	c := &chart{
		title:   "Score against cost",
		caption: "The line is the best value: nothing cheaper scores as well. Hollow points have a declared cost, not a metered one.",
	}
	if priced > len(rows) {
		c.caption += " Besides the line, the best " + strconv.Itoa(mostPoints) + " are drawn."
	}
	if left := len(v.Board.Ranked) - priced; left > 0 {
		c.caption += " Left out for unknown cost: " + words.Count(left, "row") + "."
	}

	scores := emptyScale()
	for _, row := range rows {
		scores.include(*row.Shown.Score)
	}
	placeCost := c.costAxis(rows)
	placeScore := c.scoreAxis(scores, v.Version.Direction)
	for i, row := range rows {
		p := point{
			x: placeCost(*row.Shown.CostUSD), y: placeScore(*row.Shown.Score), link: "/runs/" + row.Shown.ID,
			title:  brief(row.Name, 60) + ": " + words.Score(row.Shown.Score) + " for " + shortCost(row.Shown),
			strong: i >= len(rows)-len(v.Board.Frontier), hollow: row.Shown.CostSource == report.Declared || row.Shown.CostSource == report.Mixed,
		}
		if p.strong {
			p.label = brief(row.Name, 22)
			c.line = append(c.line, p)
		}
		c.points = append(c.points, p)
	}
	c.thinLabels()
	return c
}

// costAxis is logarithmic, as prices span several orders. What is free stands at the left edge.
func (c *chart) costAxis(rows []rank.Placed) func(float64) float64 {
	powers, anyFree := emptyScale(), false
	for _, row := range rows {
		if cost := *row.Shown.CostUSD; cost > 0 {
			powers.include(math.Floor(math.Log10(cost)), math.Floor(math.Log10(cost))+1)
		} else {
			anyFree = true
		}
	}
	if anyFree {
		c.xTicks = append(c.xTicks, tick{0, "free"})
	}
	step := max(math.Ceil((powers.high-powers.low)/4), 1)
	first := powers.low
	if anyFree {
		powers.low -= step
	}
	for power := first; power <= powers.high; power += step {
		c.xTicks = append(c.xTicks, tick{powers.share(power), "$" + strconv.FormatFloat(math.Pow(10, power), 'g', 6, 64)})
	}
	return func(cost float64) float64 { return choose(cost > 0, powers.share(math.Log10(cost)), 0) }
}

// scoreAxis has round ticks, and the better scores at the top.
func (c *chart) scoreAxis(scores scale, direction report.Direction) func(float64) float64 {
	span := max(scores.high/4-scores.low/4, math.Abs(scores.high)/100, 0.01)
	step := math.Pow(10, math.Floor(math.Log10(span)))
	for _, times := range []float64{1, 2, 5, 10} {
		if step*times >= span {
			step *= times
			break
		}
	}
	first := math.Floor(scores.low/step + 1e-9)
	last := math.Ceil(scores.high/step - 1e-9)
	if first == last {
		first--
	}
	scores = scale{first * step, last * step}
	place := func(score float64) float64 {
		return choose(direction == report.LowerIsBetter, scores.share(score), 1-scores.share(score))
	}
	for n := first; n <= last; n++ {
		c.yTicks = append(c.yTicks, tick{place(n * step), strconv.FormatFloat(n*step+0, 'g', 4, 64)})
	}
	return place
}

// thinLabels drops the labels that would run into a better point's, or off the left edge.
func (c *chart) thinLabels() {
	var kept []point
	for i, p := range slices.Backward(c.points) {
		if p.x < 0.15 || slices.ContainsFunc(kept, func(other point) bool { return math.Abs(other.y-p.y) < 0.08 }) {
			c.points[i].label = ""
		} else if p.label != "" {
			kept = append(kept, p)
		}
	}
}
