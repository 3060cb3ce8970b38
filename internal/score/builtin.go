package score

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/machine"
	"trapstreet/internal/env"
	"trapstreet/internal/provider/llm"
	"trapstreet/internal/provider/meter"
	"trapstreet/internal/report"
	"trapstreet/internal/score/judges"
	"trapstreet/internal/workspace"
)

// BuiltInInput turns a judge's manifest into what a built-in judge looks at.
func BuiltInInput(manifest Manifest, getenv func(string) string) (judges.Input, error) {
	meta, err := workspace.ReadMeta(manifest.Run.Meta)
	return judges.Input{
		InputsDir: manifest.InputsDir, ExpectedDir: string(manifest.ExpectedDir),
		OutputsDir: manifest.OutputsDir, Stdout: manifest.Run.Stdout, Trajectory: string(manifest.Run.Trajectory), ExitCode: meta.ExitCode, Getenv: getenv,
	}, err
}

// judgeInProcess saves starting tp again, and leaves the files that tp judge would.
func (s *Scorer) judgeInProcess(ctx context.Context, link meter.Link, manifest Manifest, called bool, vars env.Vars, step workspace.Step) (workspace.Entry, error) {
	started := time.Now()
	limited, cancel := withPausableTimeout(ctx, s.judge.Timeout, link.Paused)
	defer cancel()
	c, err := BuiltInInput(manifest, vars.Get)
	if err != nil {
		return workspace.Entry{}, err
	}
	c.Called = called
	scored, failure := s.BuiltIn.Score(limited, c)
	if ctx.Err() != nil {
		return workspace.Entry{}, ctx.Err()
	}
	if machine.IsOutOfFiles(failure) {
		return workspace.Entry{}, fmt.Errorf("%w\n%s", failure, machine.FilesRemedy)
	}
	entry := workspace.Entry{Meta: workspace.NewMeta(0, time.Since(started))}
	var stdout, stderr []byte
	if failure == nil {
		entry.Metrics = jsonval.Of(scored)
		stdout = fmt.Appendf(nil, "%s\n", entry.Metrics)
	} else {
		entry.ExitCode, stderr = 2, fmt.Appendln(nil, "error:", strings.ReplaceAll(failure.Error(), "\n", "\n  "))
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
	return entry, os.WriteFile(step.Stderr(), stderr, 0o666)
}

// withPausableTimeout is context.WithTimeout, where the time that paused gives does not count.
func withPausableTimeout(ctx context.Context, timeout time.Duration, paused func() time.Duration) (context.Context, func()) {
	ctx, cancel := context.WithCancel(ctx)
	deadline, timer := time.Now().Add(timeout), time.NewTimer(timeout)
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
