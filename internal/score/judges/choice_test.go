package judges

import "testing"

func TestASignIsPartOfALabel(t *testing.T) {
	for _, c := range []struct {
		choices, expected, answer string
		want                      float64
	}{
		{"-1,0,1", "-1", "1", 0},
		{"-1,0,1", "1", "-1", 0},
		{"-1,0,1", "-1", "ANSWER: −1.", 1},
		{"-1,0,1", "-1", "I would rate it -1 overall", 1},
		{"C,C++,C#", "C++", "C", 0},
		{"C,C++,C#", "C", "**C#**", 0},
		{"C,C++,C#", "C++", "It is written in C++.", 1},
		{"A,A-,B+", "A", "A-", 0},
		{"A,A-,B+", "A-", "ANSWER: A-", 1},
	} {
		if got := score(t, "choice --choices="+c.choices, map[string]string{"expected/answer.txt": c.expected}, Input{}.WithAnswer(c.answer)); got != c.want {
			t.Errorf("%+v scores %g", c, got)
		}
	}
	if _, err := Parse([]string{"choice", "--choices=<5,>5"}); err == nil {
		t.Error("labels that it cannot tell apart are taken")
	}
}
