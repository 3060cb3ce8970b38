package cli

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"trapstreet/internal/author/check"
	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/client"
	"trapstreet/internal/config"
	"trapstreet/internal/env"
	"trapstreet/internal/env/host"
	"trapstreet/internal/runner"
	"trapstreet/internal/task"
)

type checkOptions struct {
	output, solution, answers, envFile string
	setUp                              bool
}

func (a *app) checkCommand() *cobra.Command {
	var o checkOptions
	cmd := &cobra.Command{
		Use:   "check [TASK]",
		Short: "Find what would make a task's scores meaningless",
		Long: `Find what would make a task's scores meaningless, and exit 4 on an error.

It looks at the task's files, and runs its judge and grader on stand-in answers.`,
		Example: "  tp check my-task\n  tp check my-task --solution known-good -o json",
		Args:    arguments(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			checked, err := a.check(cmd.Context(), firstOr(args, "."), o)
			if err != nil {
				return err
			}
			if o.output == formatJSON {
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
	outputFlag(cmd, &o.output)
	cmd.Flags().StringVar(&o.solution, "solution", "", "also require full marks of the solution in `DIR`")
	cmd.Flags().StringVar(&o.answers, "answers", "", "check the task with the hidden answers in `DIR` laid over it")
	cmd.Flags().Var(pathFlag(&o.envFile), "env-file", "a dotenv file with variables for every step")
	cmd.Flags().BoolVar(&o.setUp, "setup-task", false, "run the task's setup_cmd first")
	return cmd
}

func (a *app) check(ctx context.Context, dir string, o checkOptions) (*check.Checked, error) {
	if o.answers != "" {
		overlay, err := client.ReadOverlay(o.answers)
		if err != nil {
			return nil, err
		}
		whole, err := os.MkdirTemp("", "tp-with-answers-")
		if err != nil {
			return nil, err
		}
		defer os.RemoveAll(whole)
		if err := task.CopyWithAnswers(dir, overlay, whole); err != nil {
			return nil, err
		}
		dir = whole
	}
	vars, err := env.Inherit(o.envFile)
	if err != nil {
		return nil, err
	}
	ui := a.runnerUI(&consent{})
	if t, err := config.OpenTask(dir); o.setUp && err == nil {
		if err := host.SetUp(ctx, t.Setup, t.Dir, vars, ui.Note, ui.SetupOutput); err != nil {
			return nil, err
		}
	}
	checked, err := check.Check(ctx, dir, vars, a.log.Note)
	if err != nil || o.solution == "" || checked.Tried == 0 {
		return checked, err
	}
	result, err := runner.Trial(ctx, o.solution, dir, o.envFile, ui)
	if err == nil {
		checked.CheckSolution(result)
	}
	return checked, err
}
