package rank

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"trapstreet/internal/report"
	"trapstreet/internal/testkit"
)

func TestMain(m *testing.M) {
	testkit.SeedProperties(300)
	m.Run()
}

func scored(scores ...float64) []Submission {
	runs := make([]Submission, len(scores))
	for i := range scores {
		at := time.Unix(int64(i), 0)
		runs[i] = Submission{ID: fmt.Sprint(i), LocalID: fmt.Sprint("local", i), Score: &scores[i], Started: at, Submitted: at}
	}
	return runs
}

func TestPickTakesTheWorseMedian(t *testing.T) {
	for direction, want := range map[report.Direction]float64{report.HigherIsBetter: 0.2, report.LowerIsBetter: 0.8} {
		if shown, among := Pick(scored(1, 0.2, 0, 0.8), direction); *shown.Score != want || among != 4 {
			t.Errorf("%s: got %v of %d", direction, *shown.Score, among)
		}
	}
}

func TestAReplacementTakesOnePlace(t *testing.T) {
	runs := scored(0, 0.1, 0.2, 0.3, 0.9)
	runs[1].Source, runs[2].Source, runs[3].Source = "local0", "local1", "local0"
	runs[4].LocalID = "local0" // from another machine
	if current := Current(runs); len(current) != 2 || current[0].ID != "3" || current[1].ID != "4" {
		t.Errorf("got %+v", current)
	}
}

func TestEqualScoresShareARank(t *testing.T) {
	var rows []*Row
	tenth := 0.1
	for i, run := range scored(0, 0.3, tenth+0.2, 0.9) {
		run.CostUSD = &[]float64{1, 3, 2, 5}[i]
		rows = append(rows, &Row{ID: run.ID, Shown: run})
	}
	ranked, _ := Order(rows, report.HigherIsBetter)
	describe := func(rows []Placed) (text string) {
		for _, row := range rows {
			text += fmt.Sprintf("%s:%d ", row.ID, row.Rank)
		}
		return text
	}
	if got := describe(ranked) + "| " + describe(Frontier(ranked)); got != "3:1 1:2 2:2 0:4 | 0:4 2:2 3:1 " {
		t.Errorf("board and frontier are %s", got)
	}
}

func TestOrderOfSubmissionChangesNoScore(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		runs := scored(rapid.SliceOfN(rapid.SampledFrom([]float64{0, 0.25, 0.5, 1, -3}), 1, 12).Draw(t, "scores")...)
		for i := range runs {
			runs[i].Source = rapid.SampledFrom([]string{"", "", "", "local0", "local1", "local2"}).Draw(t, "source")
			runs[i].Unranked = rapid.SampledFrom([]string{"", "", "incomplete"}).Draw(t, "unranked")
		}
		want, wantAmong := Pick(runs, report.HigherIsBetter)
		shuffled := rapid.Permutation(runs).Draw(t, "order")
		for i := range shuffled {
			shuffled[i].Submitted = time.Unix(int64(i), 0)
		}
		if got, among := Pick(shuffled, report.HigherIsBetter); got.ID != want.ID || among != wantAmong {
			t.Fatalf("run %s of %d, but in the first order run %s of %d", got.ID, among, want.ID, wantAmong)
		}
	})
}

func TestRankCountsTheBetterRows(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		scores := rapid.SliceOf(rapid.SampledFrom([]float64{0, 0.5, 1, 7})).Draw(t, "scores")
		direction := rapid.SampledFrom([]report.Direction{report.HigherIsBetter, report.LowerIsBetter}).Draw(t, "direction")
		var rows []*Row
		for _, run := range scored(scores...) {
			rows = append(rows, &Row{ID: run.ID, Shown: run})
		}
		ranked, _ := Order(rows, direction)
		for _, row := range ranked {
			better := slices.DeleteFunc(slices.Clone(scores), func(s float64) bool {
				return !direction.Better(s, *row.Shown.Score)
			})
			if row.Rank != len(better)+1 {
				t.Fatalf("%v has rank %d among %v", *row.Shown.Score, row.Rank, scores)
			}
		}
	})
}
