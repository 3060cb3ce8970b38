package workspace

import "trapstreet/internal/report"

// LoadGate reads the baseline that a gate names.
func (w Workspace) LoadGate(asked GateSettings, alias string) (gate report.Gate, err error) {
	gate = report.Gate{MinScore: asked.MinScore, MaxRegressions: asked.MaxRegressions}
	if asked.Baseline != "" {
		gate.Baseline, err = w.Load(asked.Baseline, alias)
	}
	return gate, err
}

// GateSettings say what a run was asked to reach. Baseline is a reference, as Load takes it.
type GateSettings struct {
	MinScore       *float64 `json:"min_score,omitempty"`
	Baseline       string   `json:"baseline,omitempty"`
	MaxRegressions *int     `json:"max_regressions,omitempty"`
}
