package cli

import (
	"math"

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

func (t *target) fill(request runner.Request, solutions ...string) runner.Request {
	request.Solutions, request.Task, request.Workspace, request.Version = solutions, t.task, t.workspace, version
	return request
}

func (a *app) rejudgeCommand() *cobra.Command {
	o := &scoringOptions{}
	cmd := &cobra.Command{
		Use:   "rejudge [SOLUTION]",
		Short: "Score a run's stored answers again, with the task as it is now",
		Long: `Score a run's stored answers again, with the task as it is now.

No solution starts. The result is a new run, and the old one stays as it is.`,
		Example: "  tp rejudge\n  tp rejudge my-solver --run 2026-05-09T14:30:00",
		Args:    arguments(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			request := o.fill(o.request, firstOr(args, "."))
			return a.conclude(cmd.Context(), &o.results, request.Solutions, func() (*runner.Batch, error) {
				return runner.Rejudge(cmd.Context(), request, o.run, a.runnerUI(&o.consent))
			})
		},
	}
	o.addRunFlag(cmd)
	o.addFlags(cmd)
	return cmd
}

func (a *app) mergeCommand() *cobra.Command {
	o := &scoringOptions{}
	cmd := &cobra.Command{
		Use:   "merge RUN_DIR...",
		Short: "Make one run from the folders of its shards",
		Long: `Make one run from the folders of its shards, and grade it.

Run it in the solution's folder. Each RUN_DIR holds the report.json of one
tp run --shard I/N.`,
		Example: "  tp merge shards/*/",
		Args:    arguments(1, math.MaxInt),
		RunE: func(cmd *cobra.Command, dirs []string) error {
			request := o.fill(o.request, ".")
			return a.conclude(cmd.Context(), &o.results, request.Solutions, func() (*runner.Batch, error) {
				return runner.Merge(cmd.Context(), request, dirs, a.runnerUI(&o.consent))
			})
		},
	}
	o.addFlags(cmd)
	return cmd
}
