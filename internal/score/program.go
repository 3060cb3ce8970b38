package score

import (
	"context"
	"errors"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/lazyregexp"
	"trapstreet/internal/env"
	"trapstreet/internal/env/host"
	"trapstreet/internal/env/proc"
	"trapstreet/internal/provider/meter"
	"trapstreet/internal/report"
	"trapstreet/internal/score/judges"
	"trapstreet/internal/task"
	"trapstreet/internal/workspace"
)

// program is a judge of the task's own.
type program struct{ *env.Program }

func (program) Needs(task.Case) judges.Needs { return judges.Needs{TaskCode: true} }

func (p program) Judge(ctx context.Context, turn Turn) (workspace.Entry, error) {
	return p.judge(ctx, turn, turn.Answer.Stdout())
}

func (p program) judge(ctx context.Context, turn Turn, stdout string) (workspace.Entry, error) {
	c, remove, err := turn.Case.OnDisk(turn.TempDir)
	if err != nil {
		return workspace.Entry{}, err
	}
	defer remove()
	told := newManifest(c, turn.Answer)
	told.Run.Stdout = stdout
	manifest := p.ManifestVar + "=" + string(jsonval.Of(told))
	vars := env.Merge(p.Vars, turn.Link.Vars, env.Vars{env.TimeoutEntry(p.Timeout), manifest})
	callsBefore := turn.Link.Calls()
	entry, err := run(ctx, p.Program, turn.Link, vars, turn.Step, MaxJudgeOutput)
	if err == nil && entry.ExitCode == 0 && entry.Metrics.Get("score").IsNull() && scoreIsNaN(turn.Step) {
		// As no score it would leave the mean, which an answer of "nan" could bring about.
		entry.ExitCode, entry.Metrics = ExitCannotJudge, nil
		err = turn.Step.Note(errors.New("its score is not a finite number"))
	}
	if entry.ExitCode != 0 && turn.Link.Calls() > callsBefore {
		entry.Fault = report.JudgeModelFault
	}
	return entry, err
}

var notFinite = lazyregexp.New(`"score"\s*:\s*-?(NaN|Infinity)`)

func scoreIsNaN(step workspace.Step) bool {
	return notFinite.MatchString(workspace.Head(step.Stdout(), MaxJudgeOutput).Text)
}

// run runs a judge or a grader, which prints one JSON value.
func run(ctx context.Context, p *env.Program, link meter.Link, vars env.Vars, step workspace.Step, maxStdout int64) (workspace.Entry, error) {
	environment, err := host.Backend{}.Open(ctx, env.Files{})
	if err != nil {
		return workspace.Entry{}, err
	}
	defer environment.Close()
	result, err := environment.Exec(ctx, proc.Spec{
		Path: p.Path, Args: p.Args, Dir: p.Dir, Env: vars, Timeout: p.Timeout, Paused: link.Paused,
		Stdout: step.Stdout(), Stderr: step.Stderr(), MaxStdout: maxStdout, MaxStderr: MaxStderr,
	})
	if err != nil {
		return workspace.Entry{}, err
	}
	entry := workspace.Entry{Meta: workspace.NewMeta(result.ExitCode, result.Duration), StdoutBytes: result.StdoutBytes}
	if entry.ExitCode == 0 {
		entry.Metrics, err = step.Metrics()
		if _, notJSON := errors.AsType[*jsonval.SyntaxError](err); notJSON {
			entry.ExitCode, err = report.ExitNotJSON, nil
		}
	}
	return entry, err
}
