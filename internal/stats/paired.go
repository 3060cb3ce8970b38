package stats

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mathext"
)

const (
	// Significance is the p below which a difference counts.
	Significance = 0.05
	// FewestDiffering is the least number of differing cases that can reach it.
	FewestDiffering = 6

	mostEnumerated = 20
	draws          = 100_000
)

// DifferenceInterval is the interval of a mean difference, between scores that lie in [0, 1] or not.
func DifferenceInterval(differences []float64, unitScores bool) (Interval, bool) {
	if unitScores {
		return padded(differences, -1, 1, 1), true
	}
	return studentT(differences)
}

// SignFlip is the two-sided p of paired differences: how often their sum would be as far from
// zero if each one's sign were a coin toss.
func SignFlip(differences []float64) float64 {
	var sizes []float64
	var sum, largest float64
	for _, d := range differences {
		largest = max(largest, math.Abs(d))
	}
	for _, d := range differences {
		if d != 0 {
			sizes = append(sizes, math.Abs(d)/largest)
			sum += d / largest
		}
	}
	const slack = 1e-9 // or a sum that is equal but for rounding would not count
	n := float64(len(sizes))
	reach := math.Abs(sum) - slack
	switch {
	case reach <= 0:
		return 1
	case slices.Min(sizes) > 1-slack: // McNemar's test
		fewer := math.Round((n - reach) / 2)
		return min(WithoutNoise(2*mathext.RegIncBeta(n-fewer, fewer+1, 0.5)), 1)
	case len(sizes) <= mostEnumerated:
		sums := allSums(sizes)
		return countBeyond(sums, reach) / float64(len(sums))
	default:
		return (countBeyond(drawnSums(sizes), reach) + 1) / (draws + 1)
	}
}

// allSums returns the sum for each choice of signs.
func allSums(sizes []float64) []float64 {
	sums := make([]float64, 1, 1<<len(sizes))
	for _, size := range sizes {
		for i := range sums {
			sums = append(sums, sums[i]+size)
			sums[i] -= size
		}
	}
	return sums
}

// drawnSums tosses eight signs at a time, by looking a random byte up among their sums.
func drawnSums(sizes []float64) []float64 {
	random := rand.NewPCG(1, 1)
	sums := make([]float64, draws)
	for eight := range slices.Chunk(sizes, 8) {
		table := [256]float64(allSums(append(eight, make([]float64, 8-len(eight))...)))
		for i := 0; i < draws; i += 8 {
			bits := random.Uint64()
			for j := range 8 {
				sums[i+j] += table[byte(bits>>(8*j))]
			}
		}
	}
	return sums
}

func countBeyond(sums []float64, reach float64) (count float64) {
	for _, sum := range sums {
		if math.Abs(sum) >= reach {
			count++
		}
	}
	return count
}

// Holm adjusts the p of several comparisons, so that the chance of any false finding stays as small.
func Holm(p []float64) []float64 {
	order := make([]int, len(p))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(p[a], p[b]) })
	adjusted := make([]float64, len(p))
	floor := 0.0
	for place, i := range order {
		floor = min(max(floor, p[i]*float64(len(p)-place)), 1)
		adjusted[i] = floor
	}
	return adjusted
}
