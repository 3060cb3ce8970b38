package score

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/machine"
	"trapstreet/internal/env"
	"trapstreet/internal/provider/llm"
	"trapstreet/internal/report"
	"trapstreet/internal/score/judges"
	"trapstreet/internal/task"
	"trapstreet/internal/workspace"
)

// builtIn is a built-in kind as a Judge. It saves starting tp again, and leaves the files that tp judge would.
type builtIn struct {
	kind    judges.Kind
	vars    env.Vars
	timeout time.Duration
}

func (b builtIn) Needs(task.Case) judges.Needs { return b.kind.Needs() }

func (b builtIn) Asks(task.Case) []string { return []string{b.kind.Traits().Asks} }

func (b builtIn) Judge(ctx context.Context, turn Turn) (workspace.Entry, error) {
	return inProcess(ctx, turn, b.vars, b.timeout, func(ctx context.Context, in judges.Input) (any, error) { return b.kind.Score(ctx, in) })
}

// inProcess runs a judge that is part of tp. Score returns its metrics.
func inProcess(
	ctx context.Context, turn Turn, vars env.Vars, timeout time.Duration, score func(context.Context, judges.Input) (any, error),
) (workspace.Entry, error) {
	started, step := time.Now(), turn.Step
	limited, cancel := withPausableTimeout(ctx, timeout, turn.Link.Paused)
	defer cancel()
	// Get takes the first of a name.
	vars = slices.Concat(turn.Link.Vars, []string{env.TimeoutEntry(timeout)}, vars)
	var log bytes.Buffer
	scored, failure := score(limited, judges.Input{
		Case: turn.Case, OutputsDir: turn.Answer.Outputs(), Stdout: turn.Answer.Stdout(), ExitCode: turn.Solved.ExitCode,
		Trajectory: trajectoryOf(turn.Answer), Called: turn.Solved.Cost != nil, Getenv: vars.Get, Log: &log,
	})
	if ctx.Err() != nil {
		return workspace.Entry{}, ctx.Err()
	}
	if machine.IsOutOfFiles(failure) {
		return workspace.Entry{}, fmt.Errorf("%w\n%s", failure, machine.FilesRemedy)
	}
	entry := workspace.Entry{Meta: workspace.NewMeta(0, time.Since(started))}
	var stdout []byte
	if failure == nil {
		entry.Metrics = jsonval.Of(scored)
		stdout = fmt.Appendf(nil, "%s\n", entry.Metrics)
	} else {
		entry.ExitCode = ExitCannotJudge
		fmt.Fprintln(&log, "error:", strings.ReplaceAll(failure.Error(), "\n", "\n  "))
	}
	if trouble, isTrouble := errors.AsType[llm.Trouble](failure); isTrouble { // which no proxy may have seen
		entry.CallError = &trouble.CallError
	}
	if _, ofModel := errors.AsType[judges.ModelFailure](failure); ofModel {
		entry.Fault = report.JudgeModelFault
	}
	if failure != nil && limited.Err() != nil {
		entry.ExitCode = report.ExitTimeout
	}
	entry.StdoutBytes = int64(len(stdout))
	if err := os.WriteFile(step.Stdout(), stdout, 0o666); err != nil {
		return entry, err
	}
	return entry, os.WriteFile(step.Stderr(), log.Bytes(), 0o666)
}

// withPausableTimeout is context.WithTimeout, where the time that paused gives does not count.
func withPausableTimeout(ctx context.Context, timeout time.Duration, paused func() time.Duration) (context.Context, func()) {
	ctx, cancel := context.WithCancel(ctx)
	deadline := time.Now().Add(timeout)
	timer := time.NewTimer(timeout)
	go func() {
		defer timer.Stop()
		for {
			select {
			case <-ctx.Done():
				return
			case <-timer.C:
			}
			left := time.Until(deadline)
			if paused != nil {
				left += paused()
			}
			if left > 0 {
				timer.Reset(left)
			} else {
				cancel()
			}
		}
	}()
	return ctx, cancel
}
