package stats

import "math"

// Kappa is Cohen's κ for two raters' scores of the same cases: how far their agreement goes from what chance
// would give, which is 0, to full agreement, which is 1. Each distinct score is a category. It returns false
// when both gave one and the same score throughout, as chance then agrees as well.
func Kappa(a, b []float64) (float64, bool) {
	timesA := map[float64]float64{}
	n := float64(len(a))
	for _, score := range a {
		timesA[score]++
	}
	var agreed, byChance float64
	for i, score := range b {
		byChance += timesA[score]
		if score == a[i] {
			agreed += n
		}
	}
	if byChance == n*n {
		return 0, false
	}
	return (agreed - byChance) / (n*n - byChance), true
}

// Percentile is the least of the sorted values that this share of them does not exceed.
func Percentile(sorted []float64, share float64) float64 {
	return sorted[max(int(math.Ceil(share*float64(len(sorted))-1e-9)), 1)-1]
}
