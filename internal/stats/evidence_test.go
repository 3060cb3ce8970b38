package stats

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestEvidenceOfKnownSequences(t *testing.T) {
	for want, differences := range map[float64][]float64{
		1:       {0, 0},
		14.3738: slices.Repeat([]float64{1}, 7),
		24.9115: slices.Repeat([]float64{-1}, 8),
		11.1176: {1, 1, -1, 0, 1, .5, 1, 1, -.25, 1, 1, 1, 1},
	} {
		e := NewEvidence()
		for _, d := range differences {
			e.Add(d)
		}
		if got, positive := e.Value(); math.Abs(got-want) > 5e-5 || positive != (differences[0] > 0) {
			t.Errorf("%v gives %v, %v; want %v", differences, got, positive, want)
		}
	}
}

// decideMany returns the cases that it took in each of 4,000 trials that were decided within 1,000.
func decideMany(wins, losses float64) (stops []int) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 4000 {
		e := NewEvidence()
		for n := 1; n <= 1000; n++ {
			if draw := random.Float64(); draw < wins {
				e.Add(1)
			} else if draw < wins+losses {
				e.Add(-1)
			}
			if evidence, _ := e.Value(); evidence >= Decisive {
				stops = append(stops, n)
				break
			}
		}
	}
	return slices.Sorted(slices.Values(stops))
}

func TestEvidenceSeldomTellsEqualSolutionsApart(t *testing.T) {
	for _, share := range []float64{0.1, 0.5} {
		decided := float64(len(decideMany(share, share))) / 4000
		t.Logf("%v against %[1]v: decided in %.3f", share, decided)
		if decided >= Significance {
			t.Error("that is too often")
		}
	}
}

func TestEvidenceFindsADifferenceSoon(t *testing.T) {
	for wins, want := range map[float64]float64{0.25: 53, 0.15: 142} {
		stops := decideMany(wins, 0.05)
		median := float64(stops[len(stops)/2])
		t.Logf("%v against 0.05: decided in %.3f, after a median of %v", wins, float64(len(stops))/4000, median)
		if math.Abs(median/want-1) > 0.08 {
			t.Errorf("want about %v", want)
		}
	}
}
