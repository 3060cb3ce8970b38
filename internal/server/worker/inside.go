package worker

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"runtime"

	"trapstreet/internal/author/check"
	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/config"
	"trapstreet/internal/env/proc"
	"trapstreet/internal/model"
	"trapstreet/internal/report"
	"trapstreet/internal/runner"
	"trapstreet/internal/workspace"
)

// InsideCommand is the hidden command that a worker starts in the sandbox.
const InsideCommand = "in-sandbox"

// What it can be asked to do.
const (
	setUpAction = "setup"
	checkAction = "check"
	gradeAction = "grade"
)

// Inside is a worker's half within the sandbox. It prints its result as JSON.
func Inside(ctx context.Context, action, taskDir string, stdin io.Reader, stdout io.Writer, ui runner.UI) error {
	if os.Getenv("HOME") != workDir+"/home" {
		return errors.New("this command is for a worker's own use")
	}
	if err := os.Mkdir(os.Getenv("HOME"), 0o700); err != nil {
		return err
	}
	if action != setUpAction {
		if err := workspace.CopyTree(sourceDir, repoDir); err != nil {
			return err
		}
	}
	env := runner.Environ(os.Environ())
	task, err := config.OpenTask(taskDir)
	if err != nil {
		return err
	}
	var result any
	switch action {
	case setUpAction:
		return runner.SetUp(ctx, task.Setup, task.Dir, env, ui)
	case checkAction:
		result, err = check.Check(ctx, taskDir, env)
	default:
		result, err = judgeAll(ctx, task, env, json.NewDecoder(stdin))
	}
	if err == nil {
		_, err = stdout.Write(jsonval.Of(result))
	}
	return err
}

// judgeAll is tp run without the solution. The answers come in the order of the task's cases.
func judgeAll(ctx context.Context, task *config.Task, env runner.Environ, answers *json.Decoder) (*report.Report, error) {
	scorer, problems := runner.NewScorer(task, env)
	if len(problems) > 0 {
		return nil, problems
	}
	defer scorer.Close()
	run := workspace.RunDir{Dir: workDir + "/run"}
	cases := runner.ListCases(task, task.Cases)
	result := &report.Report{}
	for _, c := range cases {
		var a model.Answer
		if err := answers.Decode(&a); err != nil || a.CaseID != c.ID {
			return nil, errors.New("the task's cases are not the ones that were registered")
		}
		placed := runner.Answer{
			Meta: workspace.Meta{ExitCode: a.ExitCode, Duration: a.Duration}, Stdout: a.Stdout + string(a.RawStdout),
			Files: a.Files, Executable: a.Executable,
		}
		if err := placed.Place(run, c.ID); err != nil {
			return nil, err
		}
		result.Cases = append(result.Cases, caseOf(a))
	}

	procs := proc.NewSupervisor()
	defer procs.Close()
	// One at a time, as tp run does, unless the judge is known to share nothing.
	jobs := 1
	if scorer.BuiltIn != nil {
		jobs = runtime.NumCPU()
	}
	err := runner.InParallel(len(cases), jobs, func(i int) error {
		verdict, err := scorer.Judge(ctx, procs, run, cases[i])
		result.Cases[i].Metrics, result.Cases[i].JudgeExitCode = verdict.Metrics, &verdict.ExitCode
		return err
	})
	if err != nil || task.Grader == nil {
		return result, err
	}
	verdict, err := scorer.Grade(ctx, procs, run, jsonval.Of(result.Cases))
	result.GraderMetrics, result.GraderExitCode = verdict.Metrics, &verdict.ExitCode
	return result, err
}
