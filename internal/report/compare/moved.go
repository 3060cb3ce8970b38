package compare

import (
	"cmp"
	"maps"
	"slices"

	"trapstreet/internal/report"
	"trapstreet/internal/stats"
)

// The kinds of slice.
const (
	TagSlice   = "tag"
	ScoreSlice = "score"
)

// mostTested bounds the time that a comparison takes.
const mostTested = 1000

// Move is how a slice changed between two runs, on the cases that both have.
type Move struct {
	Kind  string  `json:"kind"`
	Name  string  `json:"name"`
	Cases int     `json:"cases"`
	Base  float64 `json:"base"`
	New   float64 `json:"new"`
	Delta float64 `json:"delta"`
	// P has Holm's correction for all the slices that were tested.
	P float64 `json:"p_value"`
}

// findMoves tests every slice, and keeps those whose change is significant after Holm's correction.
func (c *Comparison) findMoves(base, next report.Group, changed map[string]bool) {
	var moves []Move
	var differences [][]float64
	pair := func(kind string, before func(name string) report.Scores, after map[string]report.Scores) {
		for _, name := range slices.Sorted(maps.Keys(after)) {
			if ids, each, _ := pairScores(before(name), after[name]); len(ids) > 0 {
				differences, moves = append(differences, each), append(moves, Move{
					Kind: kind, Name: name, Cases: len(ids), Delta: stats.Mean(each),
					Base: stats.Mean(before(name).Values(ids)), New: stats.Mean(after[name].Values(ids)),
				})
			}
		}
	}
	// The new run's tags count for both, as the base may be from before a case had them.
	pair(TagSlice, func(string) report.Scores { return report.Scores{ByCase: c.Before} }, next.ByTag())
	named := base.ByNamedScore()
	for name, scores := range named {
		named[name] = scores.Without(changed)
	}
	pair(ScoreSlice, func(name string) report.Scores { return named[name] }, next.ByNamedScore())
	c.Moved = []Move{}
	if len(moves) > mostTested {
		c.Warnings = append(c.Warnings, "there are over 1,000 tags and named scores, so none was tested by itself")
		return
	}
	p := make([]float64, len(moves))
	for i, each := range differences {
		p[i] = stats.SignFlip(each)
	}
	for i, adjusted := range stats.Holm(p) {
		moves[i].P = adjusted
		if adjusted < stats.Significance {
			c.Moved = append(c.Moved, moves[i])
		}
	}
	c.SlicesTested = len(moves)
	slices.SortStableFunc(c.Moved, func(a, b Move) int { return cmp.Compare(a.P, b.P) })
}
