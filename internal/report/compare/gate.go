package compare

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"trapstreet/internal/base/words"
	"trapstreet/internal/report"
	"trapstreet/internal/stats"
)

// Gate is what a run must reach for CI to pass. What is nil is not asked for.
type Gate struct {
	MinScore       *float64
	MinNamed       map[string]float64
	Baseline       report.Group
	MaxRegressions *int
	MaxCostRatio   *float64
	// Decision, if set, is how running against the baseline until decided came out.
	Decision *report.Decision
	// ByTask takes the place of Baseline where that is a suite.
	ByTask []report.Group
}

// On returns the gate for one task. Where the baseline has several solutions, they stay in ByTask.
func (gate Gate) On(task string) (Gate, error) {
	return gate.narrowed(task, func(g report.Group) string { return g[0].TaskName() })
}

// For returns the gate for one solution on one task.
func (gate Gate) For(g report.Group) (Gate, error) {
	gate, err := gate.On(g[0].TaskName())
	if err == nil {
		gate, err = gate.narrowed(g.Name(), report.Group.Name)
	}
	if err == nil && gate.ByTask != nil {
		err = fmt.Errorf("the baseline has several solutions named %s\ngive them names of their own", g.Name())
	}
	return gate, err
}

func (gate Gate) narrowed(wanted string, nameOf func(report.Group) string) (Gate, error) {
	var names []string
	var kept []report.Group
	for _, g := range gate.ByTask {
		names = append(names, nameOf(g))
		if nameOf(g) == wanted {
			kept = append(kept, g)
		}
	}
	gate.ByTask = kept
	switch {
	case len(kept) == 1:
		gate.Baseline, gate.ByTask = kept[0], nil
	case kept == nil && names != nil:
		return gate, fmt.Errorf("the baseline has no run of %s, but only of %s\nrecord it again, with all that is run now", wanted, words.Some(slices.Compact(names)))
	}
	return gate, nil
}

// HasMinimum reports whether the score, or a named one, must reach a number.
func (gate Gate) HasMinimum() bool { return gate.MinScore != nil || len(gate.MinNamed) > 0 }

// IsDecided reports whether the Decision has a verdict, which then stands in for that of a comparison.
func (gate Gate) IsDecided() bool {
	return gate.Decision != nil && gate.Decision.Verdict != report.Unclear
}

// GateResult is how a group of runs stands against a gate.
type GateResult struct {
	Gate      Gate
	Score     *float64
	Direction report.Direction
	// Comparison is with the baseline, if there is one.
	Comparison *Comparison

	// The ways to fail. Inconclusive says why there is no evidence for a pass.
	Inconclusive                                    string
	NoScore, MissesScore, Worse, TooManyRegressions bool
	// MissedNamed has the named scores that fall short.
	MissedNamed            map[string]float64
	TooCostly, CostUnknown bool
}

// Check holds a group against the gate.
func (gate Gate) Check(g report.Group) (result GateResult, err error) {
	if gate, err = gate.For(g); err != nil {
		return result, err
	}
	result = GateResult{Gate: gate, Score: g.Summary().Score, Direction: g[0].Run.Direction}
	if !gate.HasMinimum() && gate.Baseline == nil {
		return result, nil
	}
	result.NoScore = result.Score == nil
	if result.NoScore {
		return result, nil
	}
	if why := g.WhyIncomparable(); why != "" && !gate.IsDecided() {
		result.Inconclusive = "the run is " + why
		return result, nil
	}
	if g[0].Run.FailedIn != "" && gate.Baseline != nil {
		result.Inconclusive = "the run has only cases that had failed, and so cannot show a regression"
		return result, nil
	}
	if skipped := g[0].Run.CasesUnsupported; skipped > 0 && gate.HasMinimum() {
		result.Inconclusive = words.Count(skipped, "case") + " could not run here"
		return result, nil
	}
	result.MissesScore = gate.MinScore != nil && result.Direction.Better(*gate.MinScore, report.Tidy(*result.Score))
	result.checkNamed(g)
	if gate.Baseline == nil {
		return result, nil
	}
	if result.Comparison, err = Runs(gate.Baseline, g); err != nil {
		return result, err
	}
	result.Worse = result.Comparison.Verdict == report.Worse
	if gate.IsDecided() {
		result.Worse = gate.Decision.Verdict == report.Worse
	}
	if gate.MaxCostRatio != nil {
		result.checkCost(*gate.MaxCostRatio)
	}
	result.TooManyRegressions = gate.MaxRegressions != nil && len(result.Comparison.Regressed) > *gate.MaxRegressions
	if !result.Worse && !result.TooManyRegressions && !gate.IsDecided() && result.Inconclusive == "" {
		result.Inconclusive = gate.whyTooLittleIsShared(g, result.Comparison)
	}
	if c := result.Comparison; gate.MaxRegressions == nil && result.Inconclusive == "" && c.Cases < stats.FewestDiffering && 2*len(c.Regressed) > c.Cases {
		result.Inconclusive = fmt.Sprintf("%d of %s regressed, and no drop on so few can be significant\nadd cases, or say with --max-regressions how many may",
			len(c.Regressed), words.Count(c.Cases, "case"))
	}
	return result, nil
}

func (result *GateResult) checkNamed(g report.Group) {
	named := g.ByNamedScore()
	result.MissedNamed = map[string]float64{}
	for _, name := range slices.Sorted(maps.Keys(result.Gate.MinNamed)) {
		scores, has := named[name]
		if !has {
			result.Inconclusive = fmt.Sprintf("no case has a score named %q%s", name, words.DidYouMean(name, slices.Sorted(maps.Keys(named))))
			continue
		}
		minimum := result.Gate.MinNamed[name]
		mean := report.Tidy(stats.Mean(scores.Values(scores.IDs)))
		switch lowest, failures := lowestNamed(g, name); {
		case result.Direction.Better(minimum, mean):
			result.MissedNamed[name] = mean
		case failures > 0 && lowest < minimum:
			result.Inconclusive = fmt.Sprintf("the judge failed on %s, and %s could be as low as %s", words.Count(failures, "case"), name, words.Plain(lowest))
		}
	}
}

// lowestNamed is the mean of a named score if it was 0 wherever the judge failed. Such a case gives no names.
func lowestNamed(g report.Group, name string) (lowest float64, failures int) {
	var values []float64
	for _, r := range g {
		failures += r.Summary.JudgeFailures
		for _, c := range r.Cases {
			if score, has := maps.Collect(c.NamedScores)[name]; has || c.JudgeFailed() {
				values = append(values, score)
			}
		}
	}
	return report.Tidy(stats.Mean(values)), failures
}

// whyTooLittleIsShared says why the cases that were compared cannot vouch for the run, or returns "".
func (gate Gate) whyTooLittleIsShared(g report.Group, c *Comparison) string {
	const remedy = "\nrecord the baseline again, on the task as it is now"
	first := g[0]
	if first.Run.CasesUnsupported > 0 && len(c.OnlyBase) > 0 {
		return "cases of the baseline could not run here: " + words.Some(c.OnlyBase)
	}
	cases := len(c.After)
	if first.Summary.CasesRun == first.Summary.CasesTotal { // or the others were left out on purpose
		cases = max(cases, len(c.Before))
	}
	if 2*c.Cases < cases {
		return fmt.Sprintf("only %d of %s can be compared with the baseline%s", c.Cases, words.Count(cases, "case"), remedy)
	}
	unmatched, differences := c.worstCase(first.HasPassMark())
	tooMany := gate.MaxRegressions != nil && len(c.Regressed)+len(unmatched) > *gate.MaxRegressions
	worse := c.Direction.Better(0, stats.Mean(differences)) && stats.SignFlip(differences) < stats.Significance
	if len(unmatched) > 0 && (tooMany || worse) {
		return "the baseline has no score for cases that may have regressed: " + words.Some(unmatched) + remedy
	}
	return ""
}

// worstCase takes each new case that the baseline has no score for to have regressed as far as it could.
// It returns those cases, and the differences of all.
func (c *Comparison) worstCase(hasPassMark bool) (unmatched []string, differences []float64) {
	largest := 0.0
	for _, id := range slices.Sorted(maps.Keys(c.After)) {
		if before, shared := c.Before[id]; shared {
			differences = append(differences, c.After[id]-before)
			largest = max(largest, math.Abs(c.After[id]-before))
		} else if !hasPassMark || c.After[id] < 1 {
			unmatched = append(unmatched, id)
		}
	}
	for _, id := range unmatched {
		switch {
		case hasPassMark:
			differences = append(differences, c.After[id]-1)
		case c.Direction == report.LowerIsBetter:
			differences = append(differences, cmp.Or(largest, 1))
		default:
			differences = append(differences, -cmp.Or(largest, 1))
		}
	}
	return unmatched, differences
}

// checkCost passes only what is known to be cheap enough. The known part of a cost may be enough to tell, either way.
func (result *GateResult) checkCost(ratio float64) {
	base, next := result.Comparison.Base, result.Comparison.New
	leastBase := cmp.Or(base.CostUSD, base.CostAtLeastUSD)
	leastNew := cmp.Or(next.CostUSD, next.CostAtLeastUSD)
	over := leastBase != nil && leastNew != nil && report.Tidy(*leastNew) > report.Tidy(*leastBase*ratio)
	result.TooCostly = over && base.CostUSD != nil
	result.CostUnknown = !result.TooCostly && (over || leastBase == nil || next.CostUSD == nil)
}
