package stats

import (
	"math/rand/v2"
	"testing"
)

func TestTheIntervalOfAMeanOfMeansCoversTheTruth(t *testing.T) {
	const trials = 2000
	random := rand.New(rand.NewPCG(1, 2))
	truths, sizes := []float64{0.95, 0.5, 0.1}, []int{20, 200, 50}
	covered := 0
	for range trials {
		var means []float64
		var intervals [][2]float64
		for i, truth := range truths {
			scores := make([]float64, sizes[i])
			for n := range scores {
				if random.Float64() < truth {
					scores[n] = 1
				}
			}
			interval, _ := MeanInterval(scores)
			means = append(means, Mean(scores))
			intervals = append(intervals, *interval.Bounds())
		}
		if _, interval := MeanOfMeans(means, intervals); interval[0] <= Mean(truths) && Mean(truths) <= interval[1] {
			covered++
		}
	}
	if share := float64(covered) / trials; share < 0.93 || share > 0.98 {
		t.Errorf("it covers %v", share)
	}
}
