package workspace

import (
	"cmp"
	"fmt"
	"slices"

	"trapstreet/internal/base/paths"
	"trapstreet/internal/report"
	"trapstreet/internal/report/compare"
)

// LoadGate reads the baseline that a gate names.
func (w Workspace) LoadGate(asked GateSettings, alias string) (gate compare.Gate, err error) {
	if asked.Baseline == "" {
		return asked.Against(nil), nil
	}
	sides, err := w.Load(asked.Baseline, alias)
	switch {
	case err != nil:
		return gate, err
	case len(sides) > 1:
		return gate, fmt.Errorf("%s holds the runs of several solutions\nname one run, or one solution", paths.Short(asked.Baseline))
	}
	if i := slices.IndexFunc(sides[0], func(run FinishedRun) bool { return run.Dir != "" && !run.Finished() }); i >= 0 {
		return gate, sides[0][i].errUnfinished()
	}
	return asked.Against(Reports(sides[0])), nil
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

// Against returns the gate with a baseline that has been read.
func (s GateSettings) Against(baseline report.Group) compare.Gate {
	named := *cmp.Or(s.MinNamed, new(map[string]float64))
	return compare.Gate{MinScore: s.MinScore, MinNamed: named, Baseline: baseline, MaxRegressions: s.MaxRegressions, MaxCostRatio: s.MaxCostRatio}
}
