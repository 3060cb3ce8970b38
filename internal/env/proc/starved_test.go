package proc

import (
	"runtime"
	"testing"
	"time"
)

func TestOnlyWaitingForAProcessorIsLost(t *testing.T) {
	cores := runtime.GOMAXPROCS(0)
	for name, c := range map[string]struct {
		demand
		lost time.Duration
	}{
		"asleep":                   {demand{0, 0}, 0},
		"busy, and alone":          {demand{1, time.Second}, 0},
		"given a quarter":          {demand{1, time.Second / 4}, 3 * time.Second / 4},
		"crowded by its own forks": {demand{50 * cores, time.Duration(cores) * time.Second}, 0},
	} {
		s := starvation{lastAt: time.Unix(0, 0)}
		if s.observe(time.Unix(1, 0), c.demand); s.lost != c.lost {
			t.Errorf("%s: lost %v of a second", name, s.lost)
		}
	}
}
