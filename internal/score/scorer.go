package score

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/paths"
	"trapstreet/internal/config"
	"trapstreet/internal/env"
	"trapstreet/internal/env/host"
	"trapstreet/internal/env/proc"
	"trapstreet/internal/provider/meter"
	"trapstreet/internal/report"
	"trapstreet/internal/score/harbor"
	"trapstreet/internal/score/judges"
	"trapstreet/internal/task"
	"trapstreet/internal/workspace"
)

// Limits on what a step may print.
const (
	maxJudgeOutput  = 16 << 20
	maxGraderOutput = 64 << 20
	maxStderr       = 1 << 30
)

// Scorer runs a task's judge and grader. It does not change, and is safe for concurrent use.
type Scorer struct {
	// BuiltIn is the judge, when it is tp judge.
	BuiltIn *judges.Judge
	// Verifiers stand in for it, in a task whose cases have their own.
	Verifiers *harbor.Suite

	task          *task.Task
	judge, grader *env.Program
	meter         meter.Meter
}

// NewScorer finds the task's programs, which are to run where this process does.
func NewScorer(ctx context.Context, t *task.Task, vars env.Vars) (*Scorer, config.Problems) {
	s := &Scorer{task: t}
	var ofJudge, ofGrader config.Problems
	if t.Judge != nil {
		s.judge, ofJudge = env.Find(*t.Judge, t.Dir, vars)
	}
	if t.Judge != nil && judges.IsBuiltIn(t.Judge.Args) {
		var err error
		if s.BuiltIn, err = judges.Parse(t.Judge.Args[2:]); err == nil {
			// The consent comes from tp's own variables, as the others may be from a file of the task.
			err = s.BuiltIn.Prepare(ctx, judges.Options{
				TaskDir: t.Dir, ExpectedDir: t.ExpectedDir(), Vars: vars, AllowUnsandboxed: env.IsOn(judges.AllowUnsandboxedVar),
			})
		}
		if err != nil {
			ofJudge = append(ofJudge, t.Judge.Pos.Problem("%v", err))
		}
	}
	if t.Grader != nil {
		s.grader, ofGrader = env.Find(*t.Grader, t.Dir, vars)
	}
	return s, slices.Concat(ofJudge, ofGrader, misplaced(t), outdated(t))
}

// Metered returns a scorer whose judge and grader make their calls through a meter.
func (s Scorer) Metered(m meter.Meter) *Scorer {
	s.meter = m
	return &s
}

// runJudge scores the answer that a run holds for a case. An error means that the judge did not get its turn.
func (s *Scorer) runJudge(ctx context.Context, link meter.Link, journal *workspace.Journal, c task.Case, solved env.Environment) (workspace.Entry, error) {
	answer, step := journal.Dir.Solution(c.ID), journal.Dir.Judge(c.ID)
	if s.Verifiers != nil {
		return s.Verifiers.Verify(ctx, c, solved, answer, step, proc.Spec{
			Env: link.Vars, Proxy: link.Proxy, Paused: link.Paused, MaxStdout: maxJudgeOutput, MaxStderr: maxStderr,
		})
	}
	if err := os.Mkdir(string(step), 0o777); errors.Is(err, os.ErrExist) { // an earlier attempt's transcript is not this one's
		_, _ = os.Remove(step.Calls()), os.Remove(step.Trajectory())
	} else if err != nil {
		return workspace.Entry{}, err
	}
	manifest := newManifest(c.Inputs.Dir, c.Expected.Dir, answer)
	vars := env.Merge(s.judge.Vars, link.Vars, env.Vars{env.TimeoutEntry(s.judge.Timeout)})
	if s.BuiltIn != nil {
		result, _ := journal.Result(c.ID, false)
		return s.judgeInProcess(ctx, link, manifest, result.Cost != nil, vars, step)
	}
	vars = append(vars, s.judge.ManifestVar+"="+string(jsonval.Of(manifest)))
	return s.run(ctx, link, s.judge, vars, step, maxJudgeOutput)
}

// Grade has the grader sum these results up, in a run's folder. An error means that it did not get its turn.
func (s *Scorer) Grade(ctx context.Context, journal *workspace.Journal, results []report.CaseResult) (workspace.Entry, error) {
	return s.meter.During(ctx, journal, workspace.Entry{Event: workspace.Judging}, journal.Dir.Grader(), func(ctx context.Context, link meter.Link) (workspace.Entry, error) {
		return s.runGrader(ctx, link, journal.Dir, results)
	})
}

func (s *Scorer) runGrader(ctx context.Context, link meter.Link, dir workspace.RunDir, results []report.CaseResult) (workspace.Entry, error) {
	step, path := dir.Grader(), dir.StatePath("cases_results.json")
	for _, folder := range []string{string(step), filepath.Dir(path)} {
		if err := os.MkdirAll(folder, 0o777); err != nil {
			return workspace.Entry{}, err
		}
	}
	file, err := os.Create(path)
	if err != nil {
		return workspace.Entry{}, err
	}
	defer os.Remove(path)
	size, err := report.WriteCases(file, results)
	if err := errors.Join(err, file.Close()); err != nil {
		return workspace.Entry{}, err
	}
	vars, name := env.Merge(s.grader.Vars, link.Vars).With(env.ManifestFileVar, path), s.grader.ManifestVar
	if s.passesWhole(size) {
		list := jsonval.Of(results)
		return s.run(ctx, link, s.grader, vars.With(name, string(list)), step, maxGraderOutput)
	}
	vars, remove, err := withHooks(vars, path, name)
	if err != nil {
		return workspace.Entry{}, err
	}
	defer remove()
	return s.run(ctx, link, s.grader, vars, step, maxGraderOutput)
}

func (s *Scorer) passesWhole(listBytes int64) bool {
	return fitsInVariable(s.grader.ManifestVar, listBytes)
}

// ExplainGrader says why the grader of a run failed.
func (s *Scorer) ExplainGrader(dir workspace.RunDir, r *report.Report) string {
	message := "the grader " + dir.Grader().ExplainFailure(*r.GraderExitCode)
	if size, _ := report.WriteCases(io.Discard, r.Cases); !s.passesWhole(size) {
		message += fmt.Sprintf("\nthe results are too big for %s, which only Python and Node graders then get;"+
			" any other must read the file named by %s", s.grader.ManifestVar, env.ManifestFileVar)
	}
	return message + "\nits output is in " + paths.Short(string(dir.Grader()))
}

func (s *Scorer) run(
	ctx context.Context, link meter.Link, p *env.Program, vars env.Vars, step workspace.Step, maxStdout int64,
) (workspace.Entry, error) {
	environment, err := host.Backend{}.Open(ctx, env.Files{})
	if err != nil {
		return workspace.Entry{}, err
	}
	defer environment.Close()
	result, err := environment.Exec(ctx, proc.Spec{
		Path: p.Path, Args: p.Args, Dir: p.Dir, Env: vars, Timeout: p.Timeout, Paused: link.Paused,
		Stdout: step.Stdout(), Stderr: step.Stderr(), MaxStdout: maxStdout, MaxStderr: maxStderr,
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
