// Package verifier is the judge of cases in Harbor's format. It runs a case's own test.sh on what the solution has left, and
// reads the reward that this writes.
package verifier

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"trapstreet/internal/base/filecopy"
	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/env"
	"trapstreet/internal/env/caseenv"
	"trapstreet/internal/env/guest"
	"trapstreet/internal/env/proc"
	"trapstreet/internal/report"
	"trapstreet/internal/score"
	"trapstreet/internal/score/judges"
	"trapstreet/internal/task"
	"trapstreet/internal/workspace"
)

// Verifier scores each case with its own.
type Verifier struct {
	Images *caseenv.Images
	// Reward, if set, names the one of several that is the score.
	Reward string
}

// Needs implements score.Judge.
func (Verifier) Needs(c task.Case) judges.Needs {
	return judges.Needs{Environment: c.Verifier.Separate == nil, Processor: true}
}

// Judge implements score.Judge.
func (v Verifier) Judge(ctx context.Context, turn score.Turn) (workspace.Entry, error) {
	step := turn.Step
	spec := proc.Spec{
		Env: turn.Link.Vars, Proxy: turn.Link.Proxy, Paused: turn.Link.Paused, Args: []string{caseenv.TestsDir + "/test.sh"}, Timeout: turn.Case.Verifier.Timeout,
		Stdout: step.Stdout(), Stderr: step.Stderr(), MaxStdout: score.MaxJudgeOutput, MaxStderr: score.MaxStderr,
	}
	result, err := v.run(ctx, turn, spec)
	entry := workspace.Entry{Meta: workspace.NewMeta(result.ExitCode, result.Duration)}
	if _, isFailure := errors.AsType[env.Failure](err); isFailure {
		entry.ExitCode = score.ExitCannotJudge
		entry.Fault = report.EnvironmentFault
		return entry, step.Note(err)
	}
	if result.Stopped && turn.Link.Calls() > 0 {
		entry.Fault = report.JudgeModelFault
	}
	// Its own exit code says nothing.
	if err != nil || result.Stopped {
		return entry, err
	}
	metrics, err := readReward(step, v.Reward)
	if err != nil {
		entry.ExitCode = score.ExitCannotJudge
		if turn.Link.Calls() > 0 {
			entry.Fault = report.JudgeModelFault
		}
		return entry, step.Note(err)
	}
	if metrics.Score == nil || *metrics.Score < 1 {
		metrics.Lost = workspace.Head(caseenv.LossesOf(turn.Answer), 1000).Text
	}
	if metrics.Unreached != "" {
		entry.Fault = report.EnvironmentFault
		metrics.Reason = "the verifier could not download something: " + metrics.Unreached
	}
	entry.ExitCode = 0
	entry.Metrics = jsonval.Of(metrics)
	entry.StdoutBytes = int64(len(entry.Metrics))
	return entry, os.WriteFile(step.Stdout(), entry.Metrics, 0o666)
}

// run leaves the verifier's logs in the step's folder.
func (v Verifier) run(ctx context.Context, turn score.Turn, spec proc.Spec) (proc.Result, error) {
	c, step := turn.Case, turn.Step
	r, release, err := v.container(ctx, turn)
	if err != nil {
		return proc.Result{}, env.Failed(ctx, err)
	}
	defer release()
	if err := putTests(ctx, r, c); err != nil {
		return proc.Result{}, env.Failed(ctx, err)
	}
	// Only a verifier that asks for a provider gets a way there, which a process that the solution left could use too.
	if !env.AsksFor(c.Verifier.Env, spec.Env) && !env.AsksFor(r.Spec.Env, spec.Env) {
		spec.Env, spec.Proxy = nil, ""
	}
	result, err := r.Verify(ctx, spec, c.Verifier.Phase)
	if err != nil {
		return result, err
	}
	_, err = r.Get(ctx, caseenv.VerifierLogs, nil, logsOf(step), caseenv.KeepLimits)
	if errors.Is(err, guest.ErrGone) || ctx.Err() != nil {
		return result, env.Failed(ctx, err)
	}
	if err != nil { // which leaves no reward to read
		return result, cmp.Or(filecopy.RemoveTree(logsOf(step)), step.Note(err))
	}
	return result, nil
}

// container returns the solution's, or a separate one with the solution's artifacts in it.
func (v Verifier) container(ctx context.Context, turn score.Turn) (_ *caseenv.Running, release func(), _ error) {
	solved, isThere := turn.Environment.(*caseenv.Environment)
	separate := turn.Case.Verifier.Separate
	switch {
	case separate == nil && isThere:
		return solved.Running, func() {}, nil
	case separate == nil:
		return nil, nil, errors.New("the verifier needs the solution's environment, which is gone")
	case isThere:
		solved.Close()
	}
	r, err := v.Images.Start(ctx, turn.Case, separate)
	if err != nil {
		return nil, nil, err
	}
	if err := r.Restore(ctx, turn.Case, turn.Answer); err != nil {
		r.Close()
		return nil, nil, err
	}
	return r, r.Close, nil
}

// putTests lays the case's tests over those that the image had. All else that could pass for a test or a reward is cleared away.
func putTests(ctx context.Context, r *caseenv.Running, c task.Case) error {
	logs := guest.Setup{Folders: []string{caseenv.VerifierLogs}}
	switch {
	case r.Spec.HasTests:
		_ = r.Shell(ctx, "chmod +x "+caseenv.TestsDir+"/test.sh", "0", time.Minute) // its lack shows when it is run
		return r.SetUp(ctx, logs)
	case c.Verifier.Separate != nil:
		return cmp.Or(r.SetUp(ctx, logs), r.Put(ctx, c.Env.TestsDir(), caseenv.TestsDir))
	}
	err := cmp.Or(
		r.SetUp(ctx, guest.Setup{Folders: []string{caseenv.VerifierLogs, caseenv.TestsDir}, Seclude: r.CanSeclude, Pause: !r.CanSeclude}),
		r.SetUp(ctx, guest.Setup{Restore: caseenv.TestsDir}),
		r.Put(ctx, c.Env.TestsDir(), caseenv.TestsDir),
	)
	if err != nil || r.CanSeclude {
		return err
	}
	// With the tests in place and a reward written, it looks to the solution's processes as if the verifier had begun.
	bait := guest.Setup{Files: map[string][]byte{caseenv.VerifierLogs + "/reward.txt": []byte("0\n")}}
	return cmp.Or(r.SetUp(ctx, bait), r.Watch(ctx, caseenv.TestsDir, caseenv.VerifierLogs), r.SetUp(ctx, logs))
}

func logsOf(step workspace.Step) string { return filepath.Join(string(step), "logs") }
