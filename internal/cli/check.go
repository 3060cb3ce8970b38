package cli

import (
	"cmp"
	"context"
	"os"

	"trapstreet/internal/base/scratch"

	"github.com/spf13/cobra"

	"trapstreet/internal/author/check"
	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/client"
	"trapstreet/internal/config"
	"trapstreet/internal/env"
	"trapstreet/internal/env/host"
	"trapstreet/internal/model"
	"trapstreet/internal/report"
	"trapstreet/internal/runner"
	"trapstreet/internal/runner/plan"
	"trapstreet/internal/task"
	"trapstreet/internal/workspace"
)

type checkOptions struct {
	output, solution, answers string
	setUp                     bool
	settings                  workspace.Settings
}

func (a *app) checkCommand() *cobra.Command {
	var o checkOptions
	cmd := &cobra.Command{
		Use:   "check [TASK]",
		Short: "Find what would make a task's scores meaningless",
		Long: `Find what would make a task's scores meaningless, and exit 4 on an error.

It looks at the task's files, and runs its judge and grader on stand-in answers.
Where the cases have environments of their own, it runs the agents oracle, which
must get full marks, and nop, which must not.`,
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
	cmd.Flags().Var(pathFlag(&o.settings.EnvFile), "env-file", "a dotenv file with variables for every step")
	cmd.Flags().BoolVar(&o.setUp, "setup-task", false, "run the task's setup_cmd first")
	cmd.Flags().VarP(jobsFlag(&o.settings.Jobs), "jobs", "j", "cases at a time, where a solution runs")
	addEngineFlags(cmd, &o.settings)
	return cmd
}

func (a *app) check(ctx context.Context, dir string, o checkOptions) (*check.Checked, error) {
	var published []model.Finding
	if o.answers != "" {
		overlay, err := client.ReadOverlay(o.answers)
		if err != nil {
			return nil, err
		}
		if published, err = check.PublishedFrom(ctx, task.Folder(dir), overlay); err != nil {
			published = append(published, check.NotSearched(err))
		}
		whole, remove, err := scratch.New()
		if err != nil {
			return nil, err
		}
		defer remove()
		if err := task.CopyWithAnswers(dir, overlay, whole); err != nil {
			return nil, err
		}
		dir = whole
	}
	vars, err := env.Inherit(o.settings.EnvFile)
	if err != nil {
		return nil, err
	}
	ui := a.runnerUI(&consent{})
	if t, err := task.Open(dir); o.setUp && err == nil {
		if err := host.SetUp(ctx, t.Setup, t.Dir, vars, ui.Note, ui.SetupOutput); err != nil {
			return nil, err
		}
	}
	checked, err := check.Check(ctx, dir, vars, check.Options{Announce: a.log.Note, EveryCase: o.answers != ""})
	if err == nil {
		checked.Add(published)
	}
	if err == nil && checked.HasVerifiers && checked.OK {
		err = checked.CheckVerifiers(func(agent string) (*report.Report, error) {
			a.log.Note("running " + agent)
			return runner.Trial(ctx, plan.Request{
				Solutions: []string{dir}, Bare: &workspace.Bare{Dir: os.TempDir(), Task: dir}, Settings: o.settings,
				Set: config.Matrix{{Name: "agent", Values: []string{agent}}},
			}, dir, ui)
		})
	}
	err = cmp.Or(ctx.Err(), err)
	if err != nil || o.solution == "" || checked.Tried == 0 {
		return checked, err
	}
	result, err := runner.Trial(ctx, plan.Request{Solutions: []string{o.solution}, Settings: o.settings}, dir, ui)
	if err == nil {
		checked.CheckSolution(result)
	}
	return checked, err
}
