// Package compare says whether one run did better than another, and whether a judge agrees with itself or with a person.
// The terminal, the gates, the viewer and the board all ask it.
package compare

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"trapstreet/internal/base/words"
	"trapstreet/internal/report"
	"trapstreet/internal/report/describe"
	"trapstreet/internal/stats"
)

// Comparison says whether one run did better than another, on the cases that both have scores for.
type Comparison struct {
	// The cost and time of Base and New are those of the compared cases.
	Base report.GroupSummary `json:"base"`
	New  report.GroupSummary `json:"new"`
	// Delta is the mean of new less base, whichever way is better.
	Delta     float64          `json:"delta"`
	Interval  *[2]float64      `json:"interval"`
	P         float64          `json:"p_value"`
	Verdict   string           `json:"verdict"`
	Direction report.Direction `json:"direction"`
	Cases     int              `json:"cases_compared"`
	// Improved and Regressed have the largest change first.
	Improved  []string `json:"improved"`
	Regressed []string `json:"regressed"`
	OnlyBase  []string `json:"only_in_base"`
	OnlyNew   []string `json:"only_in_new"`
	// LeftOut are cases that ran, but on which one side says nothing of its solution.
	LeftOut  []string `json:"left_out,omitempty"`
	Warnings []string `json:"warnings"`
	// Moved are the slices that changed significantly, of the SlicesTested.
	Moved        []Move `json:"slices_moved"`
	SlicesTested int    `json:"slices_tested"`
	// Decision is set when these two runs were stopped because it had been reached.
	Decision *report.Decision `json:"decision,omitempty"`
	// Edits are for whoever has the solution's files to fill in.
	Edits []Edit `json:"changed_files,omitempty"`

	Before map[string]float64 `json:"-"`
	After  map[string]float64 `json:"-"`

	next report.Group
}

// Edit is a file of the solution that differs between two runs. Its two names differ where the variants chose different files.
type Edit struct {
	Base string `json:"base"`
	New  string `json:"new"`
	// Diff is a unified diff. It is empty when a side's text was not kept.
	Diff string `json:"diff"`
}

// Runs pairs two groups' cases by id.
func Runs(base, next report.Group) (*Comparison, error) {
	if err := base[0].CheckSameTask(next[0].Run.Task, next[0].CaseHashes()); err != nil {
		return nil, err
	}
	before := base.Scores()
	after := next.Scores()
	changed := base[0].ChangedQuestions(next[0].CaseHashes())
	before = before.Without(changed) // so those count as new cases
	c := &Comparison{
		Before: before.ByCase, After: after.ByCase, Verdict: report.Unclear,
		Direction: cmp.Or(next[0].Run.Direction, base[0].Run.Direction, report.HigherIsBetter), Warnings: []string{},
		OnlyBase: before.NotIn(after), OnlyNew: after.NotIn(before), next: next,
	}
	c.leaveOut(base, next)
	if len(changed) > 0 {
		c.Warnings = append(c.Warnings, fmt.Sprintf("the inputs of %s have changed (%s); those are left out",
			words.Count(len(changed), "case"), words.Some(slices.Sorted(maps.Keys(changed)))))
	}
	ids, differences, unitScores := pairScores(before, after)
	switch {
	case len(ids) == 0 && len(c.LeftOut) > 0:
		return nil, errors.New("a provider or a judge failed on every case that could be compared\nretry the failed cases first")
	case len(before.IDs) == 0:
		return nil, errors.New("the base run has no case scores to compare\n" +
			"only runs whose judge prints a \"score\" can be compared")
	case len(after.IDs) == 0:
		return nil, errors.New("the new run has no case scores to compare\n" +
			"only runs whose judge prints a \"score\" can be compared")
	case len(ids) == 0:
		return nil, errors.New("the two runs have no case in common\ncompare runs of the same task")
	}
	c.Base = base.SummaryOver(ids)
	c.New = next.SummaryOver(ids)
	c.Cases = len(ids)
	c.Delta = stats.Mean(differences)
	c.P = stats.SignFlip(differences)
	if interval, ok := stats.DifferenceInterval(differences, unitScores); ok {
		c.Interval = interval.Bounds()
	}
	c.Verdict = verdictOf(c.P, c.Delta, c.Direction)
	c.sortChanges(ids, differences)
	c.findMoves(base, next, changed)
	if next[0].Run.Narrowed != "" {
		c.Warnings = append(c.Warnings, "only "+next[0].Run.Narrowed)
	}
	c.Decision = decisionBetween(base[0], next[0])
	if c.Decision != nil {
		c.Warnings = append(c.Warnings, "the runs stopped at this decision, so the size of the difference tends to be overstated")
	} else if base[0].Run.StoppedEarly || next[0].Run.StoppedEarly {
		c.Warnings = append(c.Warnings, "a run was stopped once a comparison was decided, so the difference tends to be overstated, "+
			"and the interval and p are too hopeful")
	}
	if d := cmp.Or(next[0].Decision, base[0].Decision); d != nil && d.Verdict == report.Unclear && c.Verdict != report.Unclear {
		c.Warnings = append(c.Warnings, "--until-decided did not decide; "+describe.WhyUndecided)
	}
	if base[0].Run.FailedIn+next[0].Run.FailedIn != "" {
		c.Warnings = append(c.Warnings, "the cases were chosen because a run got them wrong, so chance alone improves some, and none can regress; run them all to be sure")
	}
	if TasksDiffer(base[0], next[0]) {
		c.Warnings = append(c.Warnings, "the runs are of different versions of the task, which may itself explain a change")
	}
	if slices.ContainsFunc(slices.Concat(base, next), func(r *report.Report) bool {
		return slices.ContainsFunc(r.Cases, func(c report.CaseResult) bool { return c.JudgeFailed() && r.IsEvidence(c) })
	}) {
		c.Warnings = append(c.Warnings, "cases whose judge failed count as 0")
	}
	if counts := describe.Unanswered(c.Base.Unanswered); counts != "" {
		c.Warnings = append(c.Warnings, "unanswered in the base run: "+counts)
	}
	if counts := describe.Unanswered(c.New.Unanswered); counts != "" {
		c.Warnings = append(c.Warnings, "unanswered in the new run: "+counts)
	}
	if doubts := describe.Doubts(c.Base.Doubts); doubts != "" {
		c.Warnings = append(c.Warnings, "in the base run "+doubts)
	}
	if doubts := describe.Doubts(c.New.Doubts); doubts != "" {
		c.Warnings = append(c.Warnings, "in the new run "+doubts)
	}
	if c.New.Score != nil && c.New.Incomparable == "" && !report.Agree(*c.New.Score, stats.Mean(slices.Collect(maps.Values(after.ByCase)))) {
		c.Warnings = append(c.Warnings,
			"the grader's score is not the mean over cases, and the change and verdict are those of the mean")
	}
	return c, nil
}

func verdictOf(p, delta float64, direction report.Direction) string {
	switch {
	case p >= stats.Significance:
		return report.Unclear
	case direction.Better(delta, 0):
		return report.Better
	default:
		return report.Worse
	}
}

// leaveOut says which attempts do not enter the comparison, and why.
func (c *Comparison) leaveOut(base, next report.Group) {
	gone := map[string]bool{}
	for _, id := range slices.Concat(base.LeftOut(), next.LeftOut()) {
		if !gone[id] {
			gone[id] = true
			c.LeftOut = append(c.LeftOut, id)
		}
	}
	isGone := func(id string) bool { return gone[id] }
	c.OnlyBase = slices.DeleteFunc(c.OnlyBase, isGone)
	c.OnlyNew = slices.DeleteFunc(c.OnlyNew, isGone)
	faults, unjudged := map[string]bool{}, map[string]bool{}
	var faulty []report.CaseResult
	for _, r := range slices.Concat(base, next) {
		for _, result := range r.Cases {
			if result.Fault != "" {
				faults[result.ID] = true
				faulty = append(faulty, result)
			} else if !r.IsEvidence(result) {
				unjudged[result.ID] = true
			}
		}
	}
	warn := func(who string, ids map[string]bool) {
		if len(ids) > 0 {
			c.Warnings = append(c.Warnings, fmt.Sprintf("the %s failed on %s (%s); those results are left out",
				who, words.Count(len(ids), "case"), words.Some(slices.Sorted(maps.Keys(ids)))))
		}
	}
	warn(report.WhoFailed(faulty), faults)
	warn("judge", unjudged)
}

// SharedMeans returns each side's mean over the compared cases.
func (c *Comparison) SharedMeans() (before, after float64) {
	for id, score := range c.Before {
		if other, shared := c.After[id]; shared {
			before += score / float64(c.Cases)
			after += other / float64(c.Cases)
		}
	}
	return before, after
}

// TasksDiffer goes by content where it can. A task outside git has no commit to tell by,
// and one that shares its solution's repository gets a new commit with every change to that.
func TasksDiffer(a, b *report.Report) bool {
	x, y := a.Provenance.Task, b.Provenance.Task
	moved := x.Repo != y.Repo || x.Commit != y.Commit || x.Subdirectory != y.Subdirectory
	switch {
	case a.Run.TaskCode == "" || b.Run.TaskCode == "":
		return moved
	case a.Run.TaskCode != b.Run.TaskCode || a.Run.CasesTotal != b.Run.CasesTotal:
		return true
	case slices.Equal(a.CaseIDs(), b.CaseIDs()) && a.Run.TaskCases != b.Run.TaskCases:
		return true
	}
	earlier := a.CaseHashes()
	for id, hash := range b.CaseHashes() {
		if other, shared := earlier[id]; shared && other != hash {
			return true
		}
	}
	besideSolution := y.Anchored() && y.Repo == b.Provenance.Solution.Repo
	return moved && x.Commit != "" && y.Commit != "" && !besideSolution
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
