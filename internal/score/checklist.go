package score

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"trapstreet/internal/base/filecopy"
	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/config"
	"trapstreet/internal/env"
	"trapstreet/internal/report"
	"trapstreet/internal/score/checks"
	"trapstreet/internal/score/judges"
	"trapstreet/internal/task"
	"trapstreet/internal/workspace"
)

// checkTimeout is what each of a case's checks adds to the time that they have together.
const checkTimeout = 300 * time.Second

// checklist is a task's checks as a Judge.
type checklist struct {
	*checks.List
	task *task.Task
	vars env.Vars
}

func (l checklist) Judge(ctx context.Context, turn Turn) (workspace.Entry, error) {
	var timeout time.Duration
	for _, check := range slices.Concat(l.task.Checks, turn.Case.Checks) {
		timeout = min(timeout+cmp.Or(check.Command, &config.Command{Timeout: checkTimeout}).Timeout, config.LongestTimeout)
	}
	return inProcess(ctx, turn, l.vars, timeout, func(ctx context.Context, in judges.Input) (any, error) {
		runProgram := func(ctx context.Context, p *env.Program, answer string) (jsonval.Value, error) {
			return program{p}.check(ctx, turn, answer, in.Log)
		}
		return l.Score(ctx, checks.Input{Judged: in, Answer: turn.Answer, Solved: turn.Solved, RunProgram: runProgram})
	})
}

// check runs the program as one of several, on a text that may be only a part of the solution's work.
func (p program) check(ctx context.Context, turn Turn, answer string, log io.Writer) (jsonval.Value, error) {
	dir, err := os.MkdirTemp(turn.TempDir, "check-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = filecopy.RemoveTree(dir) }()
	turn.Step = workspace.Step(dir)
	stdout := filepath.Join(dir, "answer")
	if err := os.WriteFile(stdout, []byte(answer+"\n"), 0o666); err != nil {
		return nil, err
	}
	entry, err := p.judge(ctx, turn, stdout)
	if err != nil {
		return nil, err
	}
	_, _ = io.WriteString(log, workspace.Tail(turn.Step.Stderr(), 64<<10).Text)
	if entry.ExitCode == 0 {
		return entry.Metrics, nil
	}
	err = errors.New("it " + turn.Step.ExplainFailure(entry.ExitCode))
	if entry.Fault == report.JudgeModelFault {
		return nil, judges.ModelFailure{Cause: err}
	}
	return nil, err
}
