package runner

import (
	"cmp"
	"context"
	"errors"
	"os"
	"sync"

	"golang.org/x/sync/errgroup"

	"trapstreet/internal/base/filecopy"
	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/redact"
	"trapstreet/internal/env"
	"trapstreet/internal/env/proc"
	"trapstreet/internal/model"
	"trapstreet/internal/provider/meter"
	"trapstreet/internal/provider/proxy"
	"trapstreet/internal/report"
	"trapstreet/internal/runner/plan"
	"trapstreet/internal/solvers"
	"trapstreet/internal/task"
	"trapstreet/internal/wire"
	"trapstreet/internal/workspace"
)

// Untrusted is a stranger's solution, which a server runs. It needs no Planner, which would read the solution's files and run its setup.
type Untrusted struct {
	Spec    solvers.Spec
	Setting solvers.Setting
	Backend env.Backend
	Terms   proxy.Terms
	Jobs    int
	// TempDir takes the files of the cases that are under way.
	TempDir string
}

// Attempt is how an untrusted solution did on a case.
type Attempt struct {
	model.Solved
	// Trouble is set when the provider or this machine may be why it did no better.
	Trouble error
}

const (
	keptStderr     = 64 << 10
	keptTranscript = 4 << 20
	exitKilled     = 137
)

// Answer has the solution answer cases, and tells of each from any goroutine. Their logs are kept only if they are public.
func (u Untrusted) Answer(ctx context.Context, cases []task.Case, arePublic bool, hear func(Attempt) error) error {
	dir, err := os.MkdirTemp(u.TempDir, "run-")
	if err != nil {
		return err
	}
	defer func() { _ = filecopy.RemoveTree(dir) }()
	s := &solving{unasked: &sync.Map{}, budget: &proxy.Budget{}, keys: &redact.Keys{}, isAnswer: func(string) bool { return false }}
	if s.journal, err = (workspace.RunDir{Dir: dir}).OpenJournal(ctx); err != nil {
		return err
	}
	defer s.journal.Close()
	calls, err := proxy.Start(s.budget, s.keys, func(string) {})
	if err != nil {
		return err
	}
	defer calls.Close()
	routes, err := calls.RouteStrictly(ctx, u.Terms)
	if err != nil {
		return err
	}
	if s.meters.solution = meter.New(routes); arePublic {
		s.meters.solution.RecordAs = "solution"
	}
	u.Setting.IsConfined, u.Setting.Cases = true, cases
	solver, err := solvers.Prepare(ctx, u.Spec, u.Setting)
	if err == nil {
		err = solver.Start(ctx)
	}
	if err != nil {
		return err
	}
	defer solver.Close()
	s.plan = &plan.Plan{Solver: &plan.Solver{Prepared: solver, Backend: u.Backend}}

	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(u.Jobs)
	for _, c := range cases {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			attempt := u.attempt(ctx, s, c)
			if err := ctx.Err(); err != nil {
				return err
			}
			if !arePublic {
				attempt.Stderr = ""
			}
			return hear(attempt)
		})
	}
	return group.Wait()
}

// attempt makes a result of whatever the solution does. An error would be a way for it to tell of a hidden case.
func (u Untrusted) attempt(ctx context.Context, s *solving, c task.Case) (a Attempt) {
	step := s.journal.Dir.Solution(c.ID)
	defer func() { _ = filecopy.RemoveTree(string(step)) }()
	environment, err := s.solve(ctx, c)
	if environment != nil {
		environment.Close()
	}
	result, isSolved := s.journal.Result(c.ID, false)
	run := workspace.FinishedRun{RunDir: s.journal.Dir, Report: &report.Report{}}
	a.Cost, a.Stderr = result.Cost, workspace.Tail(step.Stderr(), keptStderr).Text
	a.Transcript, _ = jsonval.Clean([]byte(workspace.Head(step.Trajectory(), keptTranscript).Text), jsonval.MaxDepth)
	fail := func(code int, why string) Attempt {
		result.ExitCode = code
		a.Answer = run.Report.AnswerOf(result)
		a.Stderr += why
		return a
	}
	if limit, isOver := errors.AsType[proc.OverLimit](err); isOver {
		result.Duration = u.Setting.Timeout.Seconds() // as the real one is lost
		return fail(exitKilled, "[trap] "+limit.Error())
	}
	if a.Trouble = err; err != nil {
		return fail(report.ExitNotExecutable, "[trap] the worker could not run it, or could not read what it left")
	}
	if !isSolved { // its stderr says why
		return fail(solvers.ExitConfiguration, "")
	}
	if solved, _ := s.journal.Steps(c.ID); solved.CallError != nil {
		a.Trouble = errors.New(solved.CallError.Message)
	}
	if a.Answer, err = run.Answer(result, u.Setting.MaxOutput, wire.MaxAnswerFiles); err != nil {
		return fail(cmp.Or(result.ExitCode, report.ExitOutputLimit), "[trap] its outputs are too large or too many, or are not plain files")
	}
	return a
}
