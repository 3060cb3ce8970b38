package workspace

import (
	"cmp"
	"fmt"
	"slices"

	"trapstreet/internal/base/paths"
	"trapstreet/internal/report/compare"
)

// LoadGate reads the baseline that a gate names. For several tasks, a run or a solution stands for its whole suite.
func (w Workspace) LoadGate(asked GateSettings, alias string, ofSeveralTasks bool) (gate compare.Gate, err error) {
	if asked.Baseline == "" {
		return asked.Against(nil), nil
	}
	var sides Sides
	if ofSeveralTasks {
		sides, err = w.LatestSuite(asked.Baseline)
	}
	if sides == nil && err == nil {
		sides, err = w.Load(asked.Baseline, alias)
	}
	if err != nil {
		return gate, err
	}
	isSuite := compare.IsSuite(sides.Groups())
	if !isSuite && len(sides) > 1 {
		return gate, fmt.Errorf("%s holds the runs of several solutions\nname one run, or one solution", paths.Short(asked.Baseline))
	}
	for _, run := range slices.Concat(sides...) {
		if run.Dir != "" && !run.Finished() {
			return gate, run.errUnfinished()
		}
	}
	if !isSuite && ofSeveralTasks {
		return gate, fmt.Errorf("the baseline %s is of one task, and here are several\nrecord it again, with all the tasks", paths.Short(asked.Baseline))
	}
	return asked.Against(sides), nil
}

// GateSettings say what a run was asked to reach. Baseline is a reference, as Load takes it.
type GateSettings struct {
	MinScore *float64 `json:"min_score,omitempty"`
	// MinNamed has the same for the judge's named scores.
	MinNamed       *map[string]float64 `json:"min_named_scores,omitempty"`
	Baseline       string              `json:"baseline,omitempty"`
	MaxRegressions *int                `json:"max_regressions,omitempty"`
	MaxCostRatio   *float64            `json:"max_cost_ratio,omitempty"`
}

// Against returns the gate with a baseline that has been read: none, one side, or a side for each task of a suite.
func (s GateSettings) Against(baseline Sides) compare.Gate {
	named := *cmp.Or(s.MinNamed, new(map[string]float64))
	gate := compare.Gate{MinScore: s.MinScore, MinNamed: named, MaxRegressions: s.MaxRegressions, MaxCostRatio: s.MaxCostRatio}
	if len(baseline) == 1 {
		gate.Baseline = Reports(baseline[0])
	} else if len(baseline) > 1 {
		gate.ByTask = baseline.Groups()
	}
	return gate
}
