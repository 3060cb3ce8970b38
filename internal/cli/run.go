package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/spf13/cobra"

	"trapstreet/internal/runner"
	"trapstreet/internal/workspace"
)

type runOptions struct {
	target
	consent
	request runner.Request
	output  string
	sandbox string
}

func (a *app) runCommand() *cobra.Command {
	o := &runOptions{request: runner.Request{DescribeMachine: true, Version: version}}
	cmd := &cobra.Command{
		Use:   "run [SOLUTION]",
		Short: "Run a solution against a task and score it",
		Long: `Run a solution against a task and score it.

SOLUTION is a folder with a trap.yaml, by default the current one, or a git
source. Every finished step is saved at once, so a run that is stopped in any
way goes on with --resume.`,
		Example: `  tp run
  tp run my-solver --task sum -j 8
  tp run --case 'neg*' --limit 5
  tp run --resume --retry-failed`,
		RunE: func(cmd *cobra.Command, args []string) error {
			args = o.takeResumeID(args)
			if err := arguments(0, 1)(cmd, args); err != nil {
				return err
			}
			o.solution = firstOr(args, ".")
			return a.run(cmd.Context(), o)
		},
	}
	o.addFlags(cmd)
	return cmd
}

func (o *runOptions) addFlags(cmd *cobra.Command) {
	flags, request, settings := cmd.Flags(), &o.request, &o.request.Settings
	flags.SortFlags = false
	o.target.addFlags(cmd)
	outputFlag(cmd, &o.output)
	flags.VarP(countFlag(&settings.Jobs), "jobs", "j", "cases at a time (default: jobs in trap.yaml, or 1)")
	flags.StringArrayVarP(&request.Selection.Tags, "tag", "t", nil, "run the cases with this `TAG`; repeatable")
	flags.StringArrayVar(&request.Selection.Patterns, "case", nil, "run the cases whose id matches this `GLOB`; repeatable")
	flags.Var(countFlag(&request.Selection.Limit), "limit", "run the first N selected cases")
	flags.BoolFunc("fail-fast", "start no case after a solution fails", func(text string) error {
		settings.FailFast = new(text != "false")
		return nil
	})
	flags.StringVar(&request.Resume, "resume", "", "go on with the last unfinished run, or with `RUN`")
	flags.Lookup("resume").NoOptDefVal = workspace.Latest
	flags.BoolVar(&request.RetryFailed, "retry-failed", false, "with --resume, redo cases whose solution or judge failed")
	flags.StringVar(&settings.Name, "name", "", "show the solution under this `NAME`")
	flags.Var(timeoutFlag(&settings.Timeout), "timeout", "time for each case, such as 90 or 10m")
	flags.Var(sizeFlag(&settings.MaxOutput), "max-output", "most that a solution may print to a stream (default 1GiB)")
	flags.StringVar(&settings.EnvFile, "env-file", "", "dotenv `FILE` with variables for every step")
	flags.StringVar(&o.sandbox, "sandbox", "", "not available in this build")
	flags.Lookup("sandbox").NoOptDefVal = "on"
	switchFlags(flags, "cost", "meter calls to models (the default)", func(bool) {})
	switchFlags(flags, "environment", "describe this machine in the report (the default)", func(on bool) { request.DescribeMachine = on })
	flags.StringVar(&request.CloneTo, "clone-to", "", "clone a remote solution into `DIR`")
	flags.BoolVar(&request.SetupSolution, "setup-solution", false, "run the solution's setup_cmd first")
	flags.BoolVar(&request.SetupTask, "setup-task", false, "run the task's setup_cmd first")
	o.consent.addFlags(cmd)
	for _, ignored := range []string{"no-live", "no-site-grading"} {
		flags.Bool(ignored, false, "accepted for the sake of existing scripts")
		_ = flags.MarkHidden(ignored)
	}
	_ = cmd.RegisterFlagCompletionFunc("resume", o.completeRuns)
}

// takeResumeID accepts "--resume RUN", which a flag with an optional value sees as an argument.
func (o *runOptions) takeResumeID(args []string) []string {
	i := slices.IndexFunc(args, workspace.IsRunID)
	if o.request.Resume != workspace.Latest || i < 0 {
		return args
	}
	o.request.Resume = args[i]
	return slices.Delete(args, i, i+1)
}

func (o *runOptions) toRequest() (runner.Request, error) {
	request := o.request
	request.Solution, request.Task, request.Workspace = o.solution, o.task, o.workspace
	if request.RetryFailed && request.Resume == "" {
		return request, errors.New("--retry-failed goes with --resume\nwrite: " + o.command("run", "--resume", "--retry-failed"))
	}
	if o.sandbox != "" {
		return request, errors.New("this build of tp has no sandbox\nleave out --sandbox")
	}
	var err error
	if request.Settings.EnvFile != "" {
		request.Settings.EnvFile, err = filepath.Abs(request.Settings.EnvFile)
	}
	return request, err
}

func (a *app) run(ctx context.Context, o *runOptions) error {
	request, err := o.toRequest()
	if err != nil {
		return err
	}
	run, err := runner.Prepare(ctx, request, a.runnerUI(&o.consent))
	if err != nil {
		return err
	}
	defer run.Close()
	if run.Report == nil {
		if err := a.execute(ctx, run, o); err != nil {
			return err
		}
	}
	if o.output == formatJSON {
		err = run.Report.Write(a.stdout)
	} else {
		a.out.Summary(o.stored(run.Stored, run.Report))
	}
	if err == nil && run.Report.Broken() {
		return exitError{code: exitBroken}
	}
	return err
}

func (a *app) execute(ctx context.Context, run *runner.Run, o *runOptions) error {
	done := run.Finished()
	if o.request.Resume != "" {
		a.log.Note(fmt.Sprintf("resuming run %s: %d of %d cases are done",
			cmp.Or(run.Header.Run.Source, run.Stored.ID), len(done), run.Header.Selected))
	}
	progress := a.log.StartProgress(run.Header.Selected, done)
	err := run.Execute(ctx, progress.Add)
	progress.Stop()
	if err == nil {
		return nil
	}
	kept := fmt.Sprintf("%d of %d cases are saved", len(run.Finished()), run.Header.Selected)
	resume := o.command("run", "--resume")
	switch {
	case ctx.Err() != nil:
		a.log.Say(fmt.Sprintf("interrupted; %s\n  go on with: %s", kept, resume))
		return err
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT):
		return fmt.Errorf("the disk is full: %w\n%s; free some space, then go on with: %s", err, kept, resume)
	default:
		return fmt.Errorf("%w\n%s; go on with: %s", err, kept, resume)
	}
}
