package judges

import "testing"

func TestAnItemThatFitsSeveralLeavesOthersTheirs(t *testing.T) {
	expected := map[string]string{"expected/answer.txt": `[{"a": 1}, {"a": 1, "b": 2}]`}
	for answer, want := range map[string]float64{`[{"a": 1, "b": 2}, {"a": 1}]`: 1, `[{"a": 1}, {"a": 1}]`: 0} {
		if got := score(t, "json --any-order --subset", expected, Input{}.WithAnswer(answer)); got != want {
			t.Errorf("%s scores %g", answer, got)
		}
	}
}
