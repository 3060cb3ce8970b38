package rank

import (
	"fmt"
	"slices"

	"trapstreet/internal/report"
	"trapstreet/internal/report/compare"
)

// Standing is the place of one of several solutions that ran on a task.
type Standing struct {
	// Index is its place among the groups that were given. Rank is 0 for one that has none.
	Index, Rank   int
	AgainstLeader compare.Likeness
}

// Standings orders solutions, each with its repeats, as a board orders rows.
func Standings(groups []report.Group) []Standing {
	rows := make([]*Row, len(groups))
	indexOf := map[*Row]int{}
	for i, group := range groups {
		shown := Submission{Score: group.Summary().Score, Unranked: group.WhyIncomparable()}
		rows[i] = &Row{ID: fmt.Sprintf("%06d", i), Shown: shown}
		indexOf[rows[i]] = i
	}
	ranked, unranked := Order(rows, groups[0][0].Run.Direction)
	slices.SortStableFunc(unranked, func(a, b Placed) int {
		x, y := a.Shown.Score, b.Shown.Score
		if x != nil && (y == nil || groups[0][0].Run.Direction.Better(*x, *y)) {
			return -1
		}
		return 0
	})
	var standings []Standing
	var scores []report.Scores
	for _, row := range append(ranked, unranked...) {
		standings = append(standings, Standing{Index: indexOf[row.Row], Rank: row.Rank})
		if row.Rank > 0 {
			scores = append(scores, groups[indexOf[row.Row]].Scores())
		}
	}
	if len(scores) > 1 {
		for i, likeness := range compare.AgainstLeader(scores[0], scores[1:]) {
			standings[i+1].AgainstLeader = likeness
		}
	}
	return standings
}
