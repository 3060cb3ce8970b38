package report

import (
	"cmp"
	"errors"
	"maps"
	"math"
	"slices"

	"trapstreet/internal/stats"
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

	next Group
}

// Compare pairs two groups' cases by id.
func Compare(base, next Group) (*Comparison, error) {
	before, after := base.Scores(), next.Scores()
	c := &Comparison{
		Base: base.Summary(), New: next.Summary(), Before: before.ByCase, After: after.ByCase, Verdict: Unclear,
		Direction: cmp.Or(next[0].Run.Direction, base[0].Run.Direction, HigherIsBetter), Warnings: []string{},
		OnlyBase: before.notIn(after), OnlyNew: after.notIn(before), next: next,
	}
	ids, differences, unitScores := pairScores(before, after)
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
	if tasksDiffer(base[0], next[0]) {
		c.Warnings = append(c.Warnings, "the runs are of different versions of the task, which may itself explain a change")
	}
	if slices.ContainsFunc(slices.Concat(base, next), func(r *Report) bool { return r.Summary.JudgeFailures > 0 }) {
		c.Warnings = append(c.Warnings, "cases whose judge failed count as 0")
	}
	if c.New.Score != nil && !agree(*c.New.Score, stats.Mean(slices.Collect(maps.Values(after.ByCase)))) {
		c.Warnings = append(c.Warnings,
			"the grader's score is not the mean over cases, and the change and verdict are those of the mean")
	}
	return c, nil
}

// tasksDiffer goes by content where it can. A task outside git has no commit to tell by,
// and one that shares its solution's repository gets a new commit with every change to that.
func tasksDiffer(a, b *Report) bool {
	x, y := a.Provenance.Task, b.Provenance.Task
	moved := x.Repo != y.Repo || x.Commit != y.Commit || x.Subdirectory != y.Subdirectory
	switch {
	case a.Run.TaskCode == "" || b.Run.TaskCode == "":
		return moved
	case a.Run.TaskCode != b.Run.TaskCode || a.Run.CasesTotal != b.Run.CasesTotal:
		return true
	case !slices.Equal(a.CaseIDs(), b.CaseIDs()):
		return moved
	case a.Run.TaskCases != b.Run.TaskCases:
		return true
	}
	besideSolution := y.Anchored() && y.Repo == b.Provenance.Solution.Repo
	return moved && x.Commit != "" && y.Commit != "" && !besideSolution
}

func (s Scores) notIn(other Scores) []string {
	return slices.DeleteFunc(append([]string{}, s.IDs...), func(id string) bool {
		_, shared := other.ByCase[id]
		return shared
	})
}

// pairScores returns the cases that both sides have, each one's change, and whether all scores lie in [0, 1].
func pairScores(before, after Scores) (ids []string, differences []float64, unitScores bool) {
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

// LikeTheLeader says of each other solution whether the test fails to tell it from the leader.
func LikeTheLeader(leader Scores, others []Scores) []bool {
	p := make([]float64, len(others))
	for i, other := range others {
		_, differences, _ := pairScores(leader, other)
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
