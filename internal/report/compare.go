package report

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"trapstreet/internal/stats"
	"trapstreet/internal/words"
)

// The verdicts of a comparison.
const (
	Better  = "better"
	Worse   = "worse"
	Unclear = "unclear"
)

// Comparison says whether one run did better than another, on the cases that both have scores for.
type Comparison struct {
	Base GroupSummary `json:"base"`
	New  GroupSummary `json:"new"`
	// Delta is the mean of new less base, whichever way is better.
	Delta     float64     `json:"delta"`
	Interval  *[2]float64 `json:"interval"`
	P         float64     `json:"p_value"`
	Verdict   string      `json:"verdict"`
	Direction Direction   `json:"direction"`
	Cases     int         `json:"cases_compared"`
	// Improved and Regressed have the largest change first.
	Improved  []string `json:"improved"`
	Regressed []string `json:"regressed"`
	OnlyBase  []string `json:"only_in_base"`
	OnlyNew   []string `json:"only_in_new"`
	Warnings  []string `json:"warnings"`

	Before map[string]float64 `json:"-"`
	After  map[string]float64 `json:"-"`
}

// Compare pairs two groups' cases by id.
func Compare(base, next Group) (*Comparison, error) {
	before, after := base.Scores(), next.Scores()
	c := &Comparison{
		Base: base.Summary(), New: next.Summary(), Before: before.ByCase, After: after.ByCase, Verdict: Unclear,
		Direction: cmp.Or(next[0].Run.Direction, base[0].Run.Direction, HigherIsBetter), Warnings: []string{},
		OnlyBase: before.notIn(after), OnlyNew: after.notIn(before),
	}
	ids, differences, unitScores := pair(before, after)
	switch {
	case len(before.IDs) == 0:
		return nil, errors.New("the base run has no case scores to compare\n" +
			"only runs whose judge prints a \"score\" can be compared")
	case len(after.IDs) == 0:
		return nil, errors.New("the new run has no case scores to compare\n" +
			"only runs whose judge prints a \"score\" can be compared")
	case len(ids) == 0:
		return nil, errors.New("the two runs have no case in common\ncompare runs of the same task")
	}
	c.Cases, c.Delta, c.P = len(ids), stats.Mean(differences), stats.SignFlip(differences)
	if interval, ok := stats.DifferenceInterval(differences, unitScores); ok {
		c.Interval = &[2]float64{interval.Low, interval.High}
	}
	switch {
	case c.P >= stats.Significance:
	case c.Direction.Better(c.Delta, 0):
		c.Verdict = Better
	default:
		c.Verdict = Worse
	}
	c.sortChanges(ids, differences)
	if a, b := base[0].Provenance.Task, next[0].Provenance.Task; a.Repo != b.Repo || a.Commit != b.Commit ||
		a.Subdirectory != b.Subdirectory {
		c.Warnings = append(c.Warnings, "the runs are of different versions of the task, which may itself explain a change")
	}
	if slices.ContainsFunc(slices.Concat(base, next), func(r *Report) bool { return r.Summary.JudgeFailures > 0 }) {
		c.Warnings = append(c.Warnings, "cases whose judge failed count as 0")
	}
	return c, nil
}

func (s Scores) notIn(other Scores) []string {
	return slices.DeleteFunc(append([]string{}, s.IDs...), func(id string) bool {
		_, shared := other.ByCase[id]
		return shared
	})
}

// pair returns the cases that both sides have, each one's change, and whether all scores lie in [0, 1].
func pair(before, after Scores) (ids []string, differences []float64, unitScores bool) {
	unitScores = true
	for _, id := range after.IDs {
		a, shared := before.ByCase[id]
		if b := after.ByCase[id]; shared {
			change := max(min(b-a, math.MaxFloat64), -math.MaxFloat64)
			if math.Abs(change) <= 1e-12*math.Abs(a) { // the same attempts, averaged in another order
				change = 0
			}
			ids = append(ids, id)
			differences = append(differences, change)
			unitScores = unitScores && stats.InUnitRange([]float64{a, b})
		}
	}
	return ids, differences, unitScores
}

func (c *Comparison) sortChanges(ids []string, differences []float64) {
	c.Improved, c.Regressed = []string{}, []string{}
	for i, id := range ids {
		switch {
		case differences[i] == 0:
		case c.Direction.Better(differences[i], 0):
			c.Improved = append(c.Improved, id)
		default:
			c.Regressed = append(c.Regressed, id)
		}
	}
	largestFirst := func(a, b string) int {
		return cmp.Compare(math.Abs(c.After[b]-c.Before[b]), math.Abs(c.After[a]-c.Before[a]))
	}
	slices.SortStableFunc(c.Improved, largestFirst)
	slices.SortStableFunc(c.Regressed, largestFirst)
}

// TooFewDiffer reports whether no verdict was possible, however the differing cases fell.
func (c *Comparison) TooFewDiffer() bool {
	return len(c.Improved)+len(c.Regressed) < stats.FewestDiffering
}

// Explain puts the verdict into plain words.
func (c *Comparison) Explain() string {
	p := fmt.Sprintf("p = %.2g", c.P)
	if c.P < 0.001 {
		p = "p < 0.001"
	}
	differing := len(c.Improved) + len(c.Regressed)
	switch {
	case differing == 0:
		return "no case changed"
	case c.TooFewDiffer():
		return fmt.Sprintf("only %s changed, and with fewer than 6 no result can be significant", words.Count(differing, "case"))
	}
	text := "a difference like this often comes by chance (" + p + ")"
	if c.Verdict != Unclear {
		text = "a difference like this rarely comes by chance (" + p + ")"
	}
	if c.Interval != nil && (c.Interval[0] > 0 || c.Interval[1] < 0) != (c.Verdict != Unclear) {
		text += "; the interval seems to disagree, but the test decides"
	}
	return text
}

// DescribeDelta writes the difference with its interval.
func (c *Comparison) DescribeDelta() string {
	text := words.Signed(c.Delta, 3) + " over " + words.Count(c.Cases, "case")
	if c.Interval != nil {
		text += ", 95% interval " + words.Signed(c.Interval[0], 3) + " to " + words.Signed(c.Interval[1], 3)
	}
	return text
}

// Changes gives the score, cost and time, each as a label and how it went.
func (c *Comparison) Changes() [][2]string {
	ratio := func(before, after *float64) string {
		if before == nil || after == nil || *before <= 0 {
			return ""
		}
		return fmt.Sprintf(" (%+.0f%%)", (*after / *before - 1)*100)
	}
	before, after := &c.Base.Duration, &c.New.Duration
	return [][2]string{
		{"score", words.Score(c.Base.Score) + " → " + words.Score(c.New.Score)},
		{"change", c.DescribeDelta()},
		{"cost", words.Cost(c.Base.CostUSD, nil) + " → " + words.Cost(c.New.CostUSD, nil) + ratio(c.Base.CostUSD, c.New.CostUSD)},
		{"time", words.Seconds(*before) + " → " + words.Seconds(*after) + ratio(before, after)},
		{"base only", words.Some(c.OnlyBase)},
		{"new only", words.Some(c.OnlyNew)},
	}
}

// LikeTheLeader says of each other solution whether the test fails to tell it from the leader.
func LikeTheLeader(leader Scores, others []Scores) []bool {
	p := make([]float64, len(others))
	for i, other := range others {
		_, differences, _ := pair(leader, other)
		if len(differences) > 0 { // with nothing to compare, nothing is claimed
			p[i] = stats.SignFlip(differences)
		}
	}
	alike := make([]bool, len(others))
	for i, adjusted := range stats.Holm(p) {
		alike[i] = adjusted >= stats.Significance
	}
	return alike
}
