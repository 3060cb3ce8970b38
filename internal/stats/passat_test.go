package stats

import (
	"math"
	"math/bits"
	"testing"
)

func TestPassAtIsTheShareOfDrawsWithAPass(t *testing.T) {
	const attempts = 8
	for passed := range attempts + 1 {
		var draws, passing [attempts + 1]float64
		for draw := range uint(1 << attempts) {
			draws[bits.OnesCount(draw)]++
			if draw&(1<<passed-1) != 0 {
				passing[bits.OnesCount(draw)]++
			}
		}
		for k := 1; k <= attempts; k++ {
			if got, want := PassAt(k, attempts, passed), passing[k]/draws[k]; math.Abs(got-want) > 1e-12 {
				t.Errorf("pass@%d with %d passed is %v, and not %v", k, passed, got, want)
			}
		}
	}
}
