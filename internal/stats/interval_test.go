package stats

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func passes(count, of int) []float64 {
	return append(slices.Repeat([]float64{1}, count), make([]float64, of-count)...)
}

var sleep = []float64{1.2, 2.4, 1.3, 1.3, 0, 1, 1.8, .8, 4.6, 1.4}

func TestMeanInterval(t *testing.T) {
	for _, c := range []struct {
		scores            []float64
		low, high, within float64
	}{
		{passes(81, 263), .2553, .3662, 5e-5},
		{passes(15, 148), .0624, .1605, 5e-5},
		{passes(0, 20), 0, .1611, 5e-5},
		{passes(1, 29), .0061, .1718, 5e-5},
		{passes(3, 3), .4385, 1, 5e-5},
		{[]float64{.2, .4, .6, .8, 1}, .29594, .81716, 5e-6},
		{sleep, .7001142, 2.4598858, 5e-8},
	} {
		got, _ := MeanInterval(c.scores)
		if math.Abs(got.Low-c.low) > c.within || math.Abs(got.High-c.high) > c.within {
			t.Errorf("got %+v, want [%v, %v]", got, c.low, c.high)
		}
	}
	if got, ok := MeanInterval([]float64{7}); ok {
		t.Errorf("one unbounded score gave %+v", got)
	}
}

// Each distribution is a list of equally likely scores.
var distributions = map[string][]float64{
	"even":           {.05, .15, .25, .35, .45, .55, .65, .75, .85, .95},
	"partial credit": {0, .5, 1},
	"mostly right":   append(slices.Repeat([]float64{1}, 18), .5, 0),
	"rare disaster":  append(slices.Repeat([]float64{.9}, 19), 0),
	"mostly wrong":   append(slices.Repeat([]float64{0}, 9), .7),
	"two camps":      {.02, .98},
	"narrow":         {.6, .65, .7},
}

func TestPaddedIntervalCoversTheMean(t *testing.T) {
	const trials = 4000
	for n, least := range map[int]float64{3: .85, 5: .9, 10: .92, 30: .92, 100: .92} {
		worst := 1.0
		for _, population := range distributions {
			random, covered := rand.New(rand.NewPCG(1, uint64(n))), 0
			for range trials {
				scores := make([]float64, n)
				for i := range scores {
					scores[i] = population[random.IntN(len(population))]
				}
				if got, _ := MeanInterval(scores); got.Low <= Mean(population) && Mean(population) <= got.High {
					covered++
				}
			}
			worst = min(worst, float64(covered)/trials)
		}
		t.Logf("n=%d: worst coverage %.3f", n, worst)
		if worst < least {
			t.Errorf("n=%d: coverage is below %v", n, least)
		}
	}
}
