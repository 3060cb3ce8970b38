package stats

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func wins(up, down int) []float64 {
	return slices.Concat(slices.Repeat([]float64{1}, up), slices.Repeat([]float64{-1}, down), []float64{0, 0})
}

func TestPublishedValues(t *testing.T) {
	for name, c := range map[string][2]float64{
		"sign-flip": {SignFlip(sleep), .00390625}, "7 to 1": {SignFlip(wins(7, 1)), .0703125},
		"0 to 6": {SignFlip(wins(0, 6)), .03125},
		"a draw": {SignFlip(wins(30, 30)), 1}, "no change": {SignFlip(wins(0, 0)), 1},
		"Holm": {Holm([]float64{.04, .01, .03})[0], .06},
	} {
		if math.Abs(c[0]-c[1]) > 5e-7 {
			t.Errorf("%s: got %v, want %v", name, c[0], c[1])
		}
	}
}

func TestDrawsAgreeWithTheExactTest(t *testing.T) {
	exact := wins(30, 17)
	drawn := append(slices.Clone(exact), 1e-7) // a second size, too small to matter
	// It breaks each tie one way or the other, which puts p between these two.
	if got := SignFlip(drawn); got > SignFlip(exact) || got < SignFlip(wins(31, 16)) || got != SignFlip(drawn) {
		t.Errorf("drawn %v, exact %v", got, SignFlip(exact))
	}
}

func TestDifferenceIntervalCovers(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for _, n := range []int{5, 20, 100} {
		const trials = 4000
		covered := 0
		for range trials {
			differences := make([]float64, n)
			for i := range differences {
				differences[i] = []float64{1, 1, 1, -1, 0, 0, 0, 0, 0, 0}[random.IntN(10)]
			}
			if got, _ := DifferenceInterval(differences, true); got.Low <= 0.2 && 0.2 <= got.High {
				covered++
			}
		}
		if covered < 0.93*trials {
			t.Errorf("n=%d: coverage %v", n, float64(covered)/trials)
		}
	}
}
