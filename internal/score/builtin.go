package score

import (
	"context"
	"fmt"
	"os"
	"time"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/env"
	"trapstreet/internal/report"
	"trapstreet/internal/score/judges"
	"trapstreet/internal/workspace"
)

// BuiltInInput turns a judge's manifest into what a built-in judge looks at.
func BuiltInInput(manifest Manifest, taskDir string, getenv func(string) string) (judges.Input, error) {
	meta, err := workspace.ReadMeta(manifest.Run.Meta)
	return judges.Input{
		TaskDir: taskDir, InputsDir: manifest.InputsDir, ExpectedDir: string(manifest.ExpectedDir),
		OutputsDir: manifest.OutputsDir, Stdout: manifest.Run.Stdout, ExitCode: meta.ExitCode, Getenv: getenv,
	}, err
}

// judgeInProcess saves starting tp again, and leaves the files that tp judge would.
func (s *Scorer) judgeInProcess(ctx context.Context, manifest Manifest, vars env.Vars, step workspace.Step) (workspace.Entry, error) {
	started := time.Now()
	limited, cancel := context.WithTimeout(ctx, s.judge.Timeout)
	defer cancel()
	c, err := BuiltInInput(manifest, s.task.Dir, vars.Get)
	if err != nil {
		return workspace.Entry{}, err
	}
	scored, failure := s.BuiltIn.Score(limited, c)
	if ctx.Err() != nil {
		return workspace.Entry{}, ctx.Err()
	}
	entry := workspace.Entry{Meta: workspace.NewMeta(0, time.Since(started))}
	var stdout, stderr []byte
	if failure == nil {
		entry.Metrics = jsonval.Of(scored)
		stdout = fmt.Appendf(nil, "%s\n", entry.Metrics)
	} else {
		entry.ExitCode, stderr = 2, fmt.Appendln(nil, "error:", failure)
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
