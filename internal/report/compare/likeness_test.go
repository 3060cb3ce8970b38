package compare

import (
	"slices"
	"strconv"
	"testing"

	"trapstreet/internal/report"
)

func TestMarksNeverContradictAComparison(t *testing.T) {
	scores := func(cases, wrong int) report.Scores {
		all := report.Scores{ByCase: map[string]float64{}}
		for i := range cases {
			all.IDs = append(all.IDs, strconv.Itoa(i))
			all.ByCase[strconv.Itoa(i)] = float64(min(max(i+1-wrong, 0), 1))
		}
		return all
	}
	for _, c := range []struct {
		cases, wrong, rows int
		want               Likeness
	}{
		{10, 6, 1, ""}, {10, 6, 3, DiffersAlone}, {3, 3, 1, TooFewCases}, {10, 5, 1, TooFewCases}, {2, 0, 1, TooFewCases},
		{100, 0, 1, Alike}, {100, 3, 19, Alike}, {100, 30, 19, ""},
	} {
		if got := AgainstLeader(scores(c.cases, 0), slices.Repeat([]report.Scores{scores(c.cases, c.wrong)}, c.rows))[0]; got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}
