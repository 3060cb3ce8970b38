// Package stats holds the maths behind scores. It knows nothing of files or formatting.
package stats

import (
	"math"

	"gonum.org/v1/gonum/mathext"
)

// z is the normal quantile for a two-sided 95% interval.
const z = 1.959964

// trustedT is the number of cases from which Student's t needs no caution.
const trustedT = 30

// Method names the way an interval was computed.
type Method string

// The methods, from the most specific to the most general.
const (
	Wilson   Method = "wilson"
	Padded   Method = "padded"
	StudentT Method = "t"
)

// Interval is a 95% confidence interval for a mean.
type Interval struct {
	Low, High float64
	Method    Method
	// Rough is set when there are too few values for the method to be trusted.
	Rough bool
}

// Bounds returns the two ends, as JSON has them.
func (i Interval) Bounds() *[2]float64 { return &[2]float64{i.Low, i.High} }

// Mean returns the arithmetic mean of one or more values.
func Mean(values []float64) float64 {
	n := float64(len(values))
	var sum, scaled float64
	for _, v := range values {
		sum += v
		scaled += v / n
	}
	if math.IsInf(sum, 0) {
		return scaled
	}
	return sum / n
}

// WithoutNoise rounds to about 12 digits, as the same numbers added in another order differ beyond that.
func WithoutNoise(value float64) float64 {
	fraction, exponent := math.Frexp(value)
	return math.Ldexp(math.Round(fraction*(1<<40))/(1<<40), exponent)
}

// MeanInterval picks the method that suits the scores. It returns false when they allow none.
func MeanInterval(scores []float64) (Interval, bool) {
	switch {
	case len(scores) == 0:
		return Interval{}, false
	case AreBinary(scores):
		return wilson(scores), true
	case InUnitRange(scores):
		return padded(scores, 0, 1, z*z/2), true
	default:
		return studentT(scores)
	}
}

// InUnitRange reports whether every score lies within [0, 1].
func InUnitRange(scores []float64) bool {
	return all(scores, func(v float64) bool { return v >= 0 && v <= 1 })
}

// AreBinary reports whether every score is 0 or 1.
func AreBinary(scores []float64) bool {
	return all(scores, func(v float64) bool { return v == 0 || v == 1 })
}

func all(values []float64, ok func(float64) bool) bool {
	for _, v := range values {
		if !ok(v) {
			return false
		}
	}
	return true
}

func wilson(scores []float64) Interval {
	n, p := float64(len(scores)), Mean(scores)
	centre := (n*p + z*z/2) / (n + z*z)
	half := z * math.Sqrt(n*p*(1-p)+z*z/4) / (n + z*z)
	interval := Interval{Low: centre - half, High: centre + half, Method: Wilson}
	// At the ends the bound is exact; rounding must not leave the score outside it.
	switch p {
	case 0:
		interval.Low = 0
	case 1:
		interval.High = 1
	}
	return interval
}

// padded adds weight at both ends of the range before taking a normal interval,
// so that a few equal scores do not pass for certainty.
func padded(values []float64, low, high, weight float64) Interval {
	n := float64(len(values))
	total := n + 2*weight
	mean := (Mean(values)*n + weight*(low+high)) / total
	squares := sumOfSquares(values, mean) + weight*sumOfSquares([]float64{low, high}, mean)
	half := z * math.Sqrt(squares) / total
	return Interval{Low: max(low, mean-half), High: min(high, mean+half), Method: Padded}
}

func studentT(values []float64) (Interval, bool) {
	if len(values) < 2 {
		return Interval{}, false
	}
	n := float64(len(values))
	mean := Mean(values)
	half := tQuantile(n-1) * math.Sqrt(sumOfSquares(values, mean)/(n-1)/n)
	if math.IsInf(math.Abs(mean)+half, 0) || math.IsNaN(half) {
		return Interval{}, false
	}
	return Interval{Low: mean - half, High: mean + half, Method: StudentT, Rough: len(values) < trustedT}, true
}

// tQuantile is the two-sided 95% quantile of Student's t.
func tQuantile(freedom float64) float64 {
	x := mathext.InvRegIncBeta(freedom/2, 0.5, 0.05)
	return math.Sqrt(freedom * (1 - x) / x)
}

func sumOfSquares(values []float64, around float64) float64 {
	var sum float64
	for _, v := range values {
		sum += (v - around) * (v - around)
	}
	return sum
}
