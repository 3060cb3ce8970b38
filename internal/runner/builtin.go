package runner

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/env/proc"
	"trapstreet/internal/report"
	"trapstreet/internal/score/judges"
	"trapstreet/internal/workspace"
)

// BuiltInCase turns a judge's manifest into what a built-in judge looks at.
func BuiltInCase(manifest JudgeManifest, taskDir string, getenv func(string) string) (judges.Input, error) {
	meta, err := workspace.ReadMeta(manifest.Run.Meta)
	return judges.Input{
		TaskDir: taskDir, InputsDir: manifest.InputsDir, ExpectedDir: string(manifest.ExpectedDir),
		OutputsDir: manifest.OutputsDir, Stdout: manifest.Run.Stdout, ExitCode: meta.ExitCode, Getenv: getenv,
	}, err
}

// judgeInProcess saves starting tp again, and leaves the files that tp judge would.
func (s *Scorer) judgeInProcess(ctx context.Context, manifest JudgeManifest, step workspace.Step) (Verdict, error) {
	started := time.Now()
	limited, cancel := context.WithTimeout(ctx, s.judge.Timeout)
	defer cancel()
	c, err := BuiltInCase(manifest, s.task.Dir, s.judge.env.Get)
	if err != nil {
		return Verdict{}, err
	}
	scored, failure := s.BuiltIn.Score(limited, c)
	if ctx.Err() != nil {
		return Verdict{}, ctx.Err()
	}
	verdict := Verdict{Meta: metaOf(proc.Result{Duration: time.Since(started)})}
	var stdout, stderr []byte
	if failure == nil {
		verdict.Metrics = jsonval.Of(scored)
		stdout = fmt.Appendf(nil, "%s\n", verdict.Metrics)
	} else {
		verdict.ExitCode, stderr = 2, fmt.Appendln(nil, "error:", failure)
	}
	if failure != nil && limited.Err() != nil {
		verdict.ExitCode = report.ExitTimeout
	}
	verdict.StdoutBytes = int64(len(stdout))
	return verdict, errors.Join(os.WriteFile(step.Stdout(), stdout, 0o666), os.WriteFile(step.Stderr(), stderr, 0o666))
}
