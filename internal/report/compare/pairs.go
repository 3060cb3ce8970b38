package compare

import (
	"math"

	"trapstreet/internal/report"
	"trapstreet/internal/stats"
)

// pairScores returns the cases that both sides have, each one's change, and whether all scores lie in [0, 1].
func pairScores(before, after report.Scores) (ids []string, differences []float64, unitScores bool) {
	unitScores = true
	for _, id := range after.IDs {
		a, shared := before.ByCase[id]
		if b := after.ByCase[id]; shared {
			change := max(min(b-a, math.MaxFloat64), -math.MaxFloat64)
			if math.Abs(change) <= 1e-12*math.Abs(a) { // the same attempts, averaged in another order
				change = 0
			}
			ids = append(ids, id)
			differences = append(differences, change)
			unitScores = unitScores && stats.InUnitRange([]float64{a, b})
		}
	}
	return ids, differences, unitScores
}
