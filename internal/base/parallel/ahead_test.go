package parallel

import "testing"

func TestReadingAheadKeepsTheOrderAndEndsWithTheLoop(t *testing.T) {
	hasEnded := false
	endless := func(yield func(int, error) bool) {
		defer func() { hasEnded = true }()
		for i := 0; yield(i, nil); i++ {
		}
	}
	want := 0
	for got := range Ahead(endless, func(int) int { return aheadBytes / 10 }) {
		if got != want {
			t.Fatalf("got %d, want %d", got, want)
		}
		want++
		if want == 95 {
			break
		}
	}
	if !hasEnded {
		t.Error("the sequence is still being read")
	}
}
