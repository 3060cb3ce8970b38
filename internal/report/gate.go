package report

import (
	"fmt"

	"trapstreet/internal/base/words"
)

// Gate is what a run must reach for CI to pass. What is nil is not asked for.
type Gate struct {
	MinScore       *float64
	Baseline       Group
	MaxRegressions *int
}

// Check returns why the group fails the gate, if it does, and what else the user should know.
func (gate Gate) Check(g Group) (failures, warnings []string, err error) {
	if gate.MinScore == nil && gate.Baseline == nil {
		return nil, nil, nil
	}
	score := g.Summary().Score
	if score == nil {
		return []string{"the run has no score, so it passes no gate"}, nil, nil
	}
	if direction := g[0].Run.Direction; gate.MinScore != nil && direction.Better(*gate.MinScore, tidy(*score)) {
		side := "below"
		if direction == LowerIsBetter {
			side = "above"
		}
		failures = append(failures, fmt.Sprintf("the score %s is %s --min-score %g", words.Score(score), side, *gate.MinScore))
	}
	if gate.Baseline == nil {
		return failures, nil, nil
	}
	c, err := Compare(gate.Baseline, g)
	if err != nil {
		return nil, nil, fmt.Errorf("--baseline: %w", err)
	}
	warnings = c.Warnings
	if len(c.OnlyBase) > 0 {
		warnings = append(warnings, "cases of the baseline were not compared: "+words.Some(c.OnlyBase))
	}
	regressed := words.Count(len(c.Regressed), "case") + " regressed (" + words.Some(c.Regressed) + ")"
	switch {
	case c.Verdict == Worse:
		failures = append(failures, "worse than the baseline: "+c.DescribeDelta()+"\n"+regressed)
	case gate.MaxRegressions != nil && len(c.Regressed) > *gate.MaxRegressions:
		failures = append(failures, fmt.Sprintf("%s, and --max-regressions is %d", regressed, *gate.MaxRegressions))
	case len(c.Regressed) > 0 && c.TooFewDiffer():
		warning := regressed + ", but too few differ for any verdict"
		if gate.MaxRegressions == nil {
			warning += "\nto fail on single cases, use --max-regressions"
		}
		warnings = append(warnings, warning)
	}
	return failures, warnings, nil
}
