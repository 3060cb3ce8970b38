package report

// Gate is what a run must reach for CI to pass. What is nil is not asked for.
type Gate struct {
	MinScore       *float64
	Baseline       Group
	MaxRegressions *int
}

// GateResult is how a group of runs stands against a gate.
type GateResult struct {
	Gate      Gate
	Score     *float64
	Direction Direction
	// Comparison is with the baseline, if there is one.
	Comparison *Comparison

	// The ways to fail. Inconclusive says why the score can be held against nothing.
	Inconclusive                                    string
	NoScore, MissesScore, Worse, TooManyRegressions bool
}

// Check holds a group against the gate.
func (gate Gate) Check(g Group) (result GateResult, err error) {
	result = GateResult{Gate: gate, Score: g.Summary().Score, Direction: g[0].Run.Direction}
	if gate.MinScore == nil && gate.Baseline == nil {
		return result, nil
	}
	if result.NoScore = result.Score == nil; result.NoScore {
		return result, nil
	}
	if result.Inconclusive = g.WhyIncomparable(); result.Inconclusive != "" {
		return result, nil
	}
	result.MissesScore = gate.MinScore != nil && result.Direction.Better(*gate.MinScore, tidy(*result.Score))
	if gate.Baseline == nil {
		return result, nil
	}
	if result.Comparison, err = Compare(gate.Baseline, g); err != nil {
		return result, err
	}
	result.Worse = result.Comparison.Verdict == Worse
	result.TooManyRegressions = gate.MaxRegressions != nil && len(result.Comparison.Regressed) > *gate.MaxRegressions
	return result, nil
}
