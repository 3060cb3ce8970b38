package cli

import (
	"github.com/spf13/cobra"

	"trapstreet/internal/runner"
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

// addScoringFlags adds the flags that bear on a task's judge and grader.
func addScoringFlags(cmd *cobra.Command, request *runner.Request, c *consent) {
	flags := cmd.Flags()
	flags.VarP(countFlag(&request.Settings.Jobs), "jobs", "j", "cases at a time (default: jobs in trap.yaml, or 1)")
	flags.Var(pathFlag(&request.Settings.EnvFile), "env-file", "a dotenv file with variables for every step")
	flags.StringVar(&request.CloneTo, "clone-to", "", "clone a remote solution into `DIR`")
	flags.BoolVar(&request.SetupTask, "setup-task", false, "run the task's setup_cmd first")
	c.addFlags(cmd)
}

func (a *app) rejudgeCommand() *cobra.Command {
	o := &scoringOptions{}
	cmd := &cobra.Command{
		Use:   "rejudge [SOLUTION...]",
		Short: "Score a run's stored answers again, with the task as it is now",
		Long: `Score a run's stored answers again, with the task as it is now.

No solution starts. The result is a new run, and the old one stays as it is.`,
		Example: "  tp rejudge\n  tp rejudge my-solver --run 2026-05-09T14:30:00",
		RunE: func(cmd *cobra.Command, args []string) error {
			request := o.fill(o.request, args...)
			return a.conclude(cmd.Context(), &o.results, request.Solutions, func() (*runner.Batch, error) {
				return runner.Rejudge(cmd.Context(), request, o.run, a.runnerUI(&o.consent))
			})
		},
	}
	o.addRunFlag(cmd)
	o.addFlags(cmd)
	return cmd
}
