package harbor

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"trapstreet/internal/base/filecopy"
	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/paths"
	"trapstreet/internal/env"
	"trapstreet/internal/env/guest"
	"trapstreet/internal/env/proc"
	"trapstreet/internal/report"
	"trapstreet/internal/score"
	"trapstreet/internal/score/judges"
	"trapstreet/internal/task"
	"trapstreet/internal/workspace"
)

// Verifier scores each case with its own.
type Verifier struct{ *Suite }

// Needs implements score.Judge.
func (Verifier) Needs(c task.Case) judges.Needs {
	return judges.Needs{Environment: c.Verifier.Separate == nil, Processor: true}
}

// Judge implements score.Judge.
func (s Verifier) Judge(ctx context.Context, turn score.Turn) (workspace.Entry, error) {
	c, solved, answer, step := turn.Case, turn.Environment, turn.Answer, turn.Step
	spec := proc.Spec{
		Env: turn.Link.Vars, Proxy: turn.Link.Proxy, Paused: turn.Link.Paused, Timeout: c.Verifier.Timeout,
		Stdout: step.Stdout(), Stderr: step.Stderr(), MaxStdout: score.MaxJudgeOutput, MaxStderr: score.MaxStderr,
	}
	result, err := s.runVerifier(ctx, c, solved, answer, step, spec)
	entry := workspace.Entry{Meta: workspace.NewMeta(result.ExitCode, result.Duration)}
	if _, isFailure := errors.AsType[env.Failure](err); isFailure {
		entry.ExitCode, entry.Fault = score.ExitCannotJudge, report.EnvironmentFault
		return entry, step.Note(err)
	}
	// Its own exit code says nothing.
	if err != nil || result.Stopped {
		return entry, err
	}
	metrics, err := readReward(step)
	if err != nil {
		entry.ExitCode = score.ExitCannotJudge
		return entry, step.Note(err)
	}
	if metrics.Score == nil || *metrics.Score < 1 {
		metrics.Lost = workspace.Head(lossesOf(answer), 1000).Text
	}
	entry.ExitCode, entry.Metrics = 0, jsonval.Of(metrics)
	entry.StdoutBytes = int64(len(entry.Metrics))
	return entry, os.WriteFile(step.Stdout(), entry.Metrics, 0o666)
}

func (s *Suite) runVerifier(ctx context.Context, c task.Case, solved env.Environment, answer, step workspace.Step, spec proc.Spec) (proc.Result, error) {
	shared, isThere := solved.(*environment)
	var r *running
	switch {
	case c.Verifier.Separate != nil:
		if isThere {
			shared.Close()
		}
		var err error
		if r, err = s.start(ctx, c, c.Verifier.Separate, nil); err != nil {
			return proc.Result{}, failed(ctx, err)
		}
		defer r.Close()
		if err := r.restore(ctx, c, keptArtifacts(answer.Outputs())); err != nil {
			return proc.Result{}, failed(ctx, err)
		}
	case isThere:
		r = shared.running
	default:
		return proc.Result{}, env.Failure{Cause: errors.New("the verifier needs the solution's environment, which is gone")}
	}
	if err := r.putTests(ctx, c); err != nil {
		return proc.Result{}, failed(ctx, err)
	}
	// Only a verifier that asks for a provider gets a way there, which a process that the solution left could use too.
	if !asksFor(c.Verifier.Env, spec.Env) && !asksFor(r.spec.Env, spec.Env) {
		spec.Env, spec.Proxy = nil, ""
	}
	result, err := r.exec(ctx, spec, r.command([]string{testsDir + "/test.sh"}, c.Verifier.User, c.Verifier.Env, spec.Env), true)
	if err != nil {
		return result, err
	}
	_, err = r.Get(ctx, verifierLogs, nil, logsOf(step), keepLimits)
	if errors.Is(err, guest.ErrGone) || ctx.Err() != nil {
		return result, failed(ctx, err)
	} else if err != nil { // which leaves no reward to read
		return result, cmp.Or(filecopy.RemoveTree(logsOf(step)), step.Note(err))
	}
	return result, nil
}

// putTests first clears away all that could pass for a test or a reward.
func (r *running) putTests(ctx context.Context, c task.Case) error {
	if r.spec.HasTests {
		_ = r.shell(ctx, "chmod +x "+testsDir+"/test.sh", "0", time.Minute) // its lack shows when it is run
		return r.SetUp(ctx, guest.Setup{Folders: []string{verifierLogs}})
	}
	if err := r.SetUp(ctx, guest.Setup{Folders: []string{verifierLogs, testsDir}}); err != nil {
		return err
	}
	return r.Put(ctx, c.Env.TestsDir(), testsDir)
}

// restore puts the artifacts back where they came from. What the solution has deleted does not come back with its image.
func (r *running) restore(ctx context.Context, c task.Case, kept string) error {
	for _, a := range artifactsOf(c) {
		from, to := filepath.Join(kept, a.Destination), paths.From(r.workdir, a.Source)
		var err error
		if paths.IsDir(from) || !r.spec.HasTests {
			err = r.SetUp(ctx, guest.Setup{Remove: to, Spare: a.Exclude})
		}
		if err == nil && paths.Exists(from) {
			err = r.PutBack(ctx, from, to)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func logsOf(step workspace.Step) string { return filepath.Join(string(step), "logs") }
