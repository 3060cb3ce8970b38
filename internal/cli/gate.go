package cli

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/pflag"

	"trapstreet/internal/report/compare"
	"trapstreet/internal/ui"
	"trapstreet/internal/ui/export"
	"trapstreet/internal/workspace"
)

func addGateFlags(flags *pflag.FlagSet, gate *workspace.GateSettings) {
	flags.Func("min-score", "exit 4 if the score is worse than this `NUMBER`, or with NAME=NUMBER a named score; repeatable", func(text string) error {
		split := strings.LastIndexByte(text, '=')
		return numberFlag(func(value float64) error {
			if split < 0 {
				gate.MinScore = &value
				return nil
			}
			gate.MinNamed = cmp.Or(gate.MinNamed, &map[string]float64{})
			(*gate.MinNamed)[text[:split]] = value
			return nil
		}).Set(text[split+1:])
	})
	flags.Func("max-regressions", "also exit 4 if more than `N` cases regress from the baseline", func(text string) error {
		gate.MaxRegressions = new(0)
		return zeroOrMoreFlag(gate.MaxRegressions).Set(text)
	})
	flags.Var(numberFlag(func(ratio float64) error {
		gate.MaxCostRatio = &ratio
		if ratio <= 0 {
			return errors.New("it must be more than zero")
		}
		return nil
	}), "max-cost-ratio", "also exit 4 if the run costs more than this many times the baseline")
}

// gateOutcome is how the solutions of a command stand against its gate.
type gateOutcome struct {
	compare.Gate
	failures []export.GateFailure
	warnings []string
	// err is set when the baseline cannot be compared. The results are shown all the same.
	err error
}

func checkGate(gate compare.Gate, solutions ...[]ui.StoredRun) gateOutcome {
	outcome := gateOutcome{Gate: gate}
	for _, runs := range solutions {
		result, err := gate.Check(ui.Reports(runs))
		if err != nil {
			return gateOutcome{err: fmt.Errorf("--baseline: %w", err)}
		}
		title, prefix := runs[0].Title(), ""
		if runs[0].Report.Run.Suite != nil {
			title += " on " + runs[0].Task()
			prefix = runs[0].Task() + ": "
		}
		failures, warnings := ui.DescribeGate(result)
		for _, warning := range warnings {
			outcome.warnings = append(outcome.warnings, prefix+warning)
		}
		for _, failure := range failures {
			outcome.failures = append(outcome.failures, export.GateFailure{Solution: title, Reason: failure})
		}
	}
	return outcome
}

// tellGate returns the error that the command is to end with.
func (a *app) tellGate(outcome gateOutcome) error {
	for _, warning := range outcome.warnings {
		a.log.Warn(warning)
	}
	var failed []error
	for _, failure := range outcome.failures {
		failed = append(failed, fmt.Errorf("%s fails the gate: %s", failure.Solution, failure.Reason))
	}
	if len(failed) > 0 {
		return exitError{exitGate, errors.Join(failed...)}
	}
	return outcome.err
}
