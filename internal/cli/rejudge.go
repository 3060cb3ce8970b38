package cli

import (
	"github.com/spf13/cobra"

	"trapstreet/internal/base/paths"
	"trapstreet/internal/runner"
	"trapstreet/internal/workspace"
)

// scoringOptions are those of the commands that score stored answers and start no solution.
type scoringOptions struct {
	results
	consent
	request runner.Request
}

func (o *scoringOptions) addFlags(cmd *cobra.Command) {
	o.results.addFlags(cmd)
	addCostFlags(cmd, &o.request.Settings)
	addScoringFlags(cmd, &o.request, &o.consent)
}

const longestNote = 500

func (a *app) rejudgeCommand() *cobra.Command {
	o := &scoringOptions{}
	cmd := &cobra.Command{
		Use:   "rejudge [SOLUTION...]",
		Short: "Score a run's stored answers again, with the task as it is now",
		Long: `Score a run's stored answers again, with the task as it is now.

No solution starts. The result is a new run, and the old one stays as it is.
With --repeat, one run's answers are judged several times, to see how far the
judge agrees with itself.`,
		Example: "  tp rejudge\n  tp rejudge my-solver --run 2026-05-09T14:30:00\n  tp rejudge --repeat 3",
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 1 && workspace.IsRunID(args[0]) && !paths.Exists(args[0]) {
				o.run, args = args[0], nil
			}
			request := o.fill(o.request, args...)
			request.Stored = o.run
			return a.conclude(cmd.Context(), &o.results, request.Solutions, func() (*runner.Batch, error) {
				return runner.Rejudge(cmd.Context(), request, a.runnerUI(&o.consent))
			})
		},
	}
	o.addRunFlag(cmd)
	cmd.Flags().Var(repeatFlag(&o.request.Repeats), "repeat", "judge the same answers N times")
	o.addFlags(cmd)
	return cmd
}
