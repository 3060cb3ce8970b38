package cli

import (
	"context"

	"github.com/spf13/cobra"

	"trapstreet/internal/author"
	"trapstreet/internal/config"
	"trapstreet/internal/jsonval"
	"trapstreet/internal/runner"
)

func (a *app) checkCommand() *cobra.Command {
	var output, solution, envFile string
	var setUp bool
	cmd := &cobra.Command{
		Use:   "check [TASK]",
		Short: "Find what would make a task's scores meaningless",
		Long: `Find what would make a task's scores meaningless, and exit 4 on an error.

It looks at the task's files, and runs its judge and grader on stand-in answers.`,
		Example: "  tp check my-task\n  tp check my-task --solution known-good -o json",
		Args:    arguments(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			checked, err := a.check(cmd.Context(), firstOr(args, "."), solution, envFile, setUp)
			if err != nil {
				return err
			}
			if output == formatJSON {
				err = jsonval.Write(a.stdout, checked)
			} else {
				a.out.Checked(checked)
			}
			if !checked.OK {
				return exitError{exitGate, err}
			}
			return err
		},
	}
	outputFlag(cmd, &output)
	cmd.Flags().StringVar(&solution, "solution", "", "also require full marks of the solution in `DIR`")
	cmd.Flags().Var(pathFlag(&envFile), "env-file", "a dotenv file with variables for every step")
	cmd.Flags().BoolVar(&setUp, "setup-task", false, "run the task's setup_cmd first")
	return cmd
}

func (a *app) check(ctx context.Context, dir, solution, envFile string, setUp bool) (*author.Checked, error) {
	env, err := runner.Inherit(envFile)
	if err != nil {
		return nil, err
	}
	ui := a.runnerUI(&consent{})
	if task, err := config.OpenTask(dir); setUp && err == nil {
		if err := runner.SetUp(ctx, task.Setup, task.Dir, env, ui); err != nil {
			return nil, err
		}
	}
	checked, err := author.Check(ctx, dir, env)
	if err != nil || solution == "" || checked.Tried == 0 {
		return checked, err
	}
	result, err := runner.Trial(ctx, solution, dir, envFile, ui)
	if err == nil {
		checked.CheckSolution(result)
	}
	return checked, err
}
