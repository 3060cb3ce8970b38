package stats

import "math"

// MeanOfMeans gives independent means the same weight, and joins their intervals by the method of variance estimates recovery.
// Unlike a sum of variances, that keeps the lopsidedness of an interval near 0 or 1.
func MeanOfMeans(means []float64, intervals [][2]float64) (mean float64, interval [2]float64) {
	var below, above float64
	for i, each := range intervals {
		below = math.Hypot(below, means[i]-each[0])
		above = math.Hypot(above, each[1]-means[i])
	}
	mean, count := Mean(means), float64(len(means))
	return mean, [2]float64{mean - below/count, mean + above/count}
}
