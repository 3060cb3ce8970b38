package ui

import (
	"fmt"
	"maps"
	"slices"

	"trapstreet/internal/base/words"
	"trapstreet/internal/report"
	"trapstreet/internal/report/compare"
	"trapstreet/internal/report/describe"
)

// DescribeGate says why runs fail a gate, if they do, and what else the user should know.
func DescribeGate(result compare.GateResult) (failures, warnings []string) {
	gate, c := result.Gate, result.Comparison
	if result.NoScore {
		return []string{"inconclusive, as the run has no score"}, nil
	}
	if result.Inconclusive != "" {
		failures = append(failures, "inconclusive, as "+result.Inconclusive)
	}
	side := "below"
	if result.Direction == report.LowerIsBetter {
		side = "above"
	}
	if result.MissesScore {
		failures = append(failures, fmt.Sprintf("the score %s is %s --min-score %g", words.Score(result.Score), side, *gate.MinScore))
	}
	for _, name := range slices.Sorted(maps.Keys(result.MissedNamed)) {
		failures = append(failures, fmt.Sprintf("the score %s of %s is %s --min-score %g", words.Score(new(result.MissedNamed[name])), name, side, gate.MinNamed[name]))
	}
	if c == nil {
		return failures, nil
	}
	switch {
	case gate.IsDecided(): // which has said what the reader should know
	case len(c.OnlyBase) > 0:
		warnings = append(slices.Clone(c.Warnings), "cases of the baseline were not compared: "+words.Some(c.OnlyBase))
	default:
		warnings = slices.Clone(c.Warnings)
	}
	costs := describe.GroupCost(c.New) + " against the baseline's " + describe.GroupCost(c.Base)
	if result.TooCostly {
		failures = append(failures, fmt.Sprintf("it costs %s, and --max-cost-ratio is %g", costs, *gate.MaxCostRatio))
	} else if result.CostUnknown {
		failures = append(failures, "inconclusive, as --max-cost-ratio needs both costs, and they are "+costs)
	}
	regressed := words.Count(len(c.Regressed), "case") + " regressed (" + words.Some(c.Regressed) + ")"
	switch {
	case gate.IsDecided() && result.Worse:
		failures = append(failures, "worse than the baseline, as decided after "+words.Count(gate.Decision.Cases, "case")+"\n"+regressed)
	case result.Worse:
		failures = append(failures, "worse than the baseline: "+c.DescribeDelta()+"\n"+regressed)
	case result.TooManyRegressions:
		failures = append(failures, fmt.Sprintf("%s, and --max-regressions is %d", regressed, *gate.MaxRegressions))
	case len(c.Regressed) > 0 && c.TooFewDiffer():
		warning := regressed + ", but too few differ for any verdict"
		if gate.MaxRegressions == nil {
			warning += "\nto fail on single cases, use --max-regressions"
		}
		warnings = append(warnings, warning)
	}
	return failures, warnings
}
