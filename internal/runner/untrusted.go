package runner

import (
	"cmp"
	"context"
	"errors"
	"os"
	"sync"
	"syscall"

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
	// Void is set when the provider or this machine has failed. The case then has a cost, but no result.
	Void bool
}

const (
	keptStderr     = 64 << 10
	keptTranscript = 4 << 20
	exitKilled     = 137
	// mostTries is for a case that meets trouble with a provider which answers others.
	mostTries = 3
)

// Answer has the solution answer cases, and tells of each from any goroutine. Their logs are kept only if they are public.
// An error is never the solution's doing, which would give it a way to tell of a hidden case.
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
	s.meters.solution = meter.New(routes)
	if arePublic {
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

	// After an error no case is begun, but those under way are paid for, and so go on.
	group, failed := errgroup.WithContext(ctx)
	group.SetLimit(u.Jobs)
	for _, c := range cases {
		group.Go(func() error {
			if failed.Err() != nil {
				return ctx.Err()
			}
			solved, err := u.persist(ctx, s, routes, c)
			if ctx.Err() != nil {
				return ctx.Err()
			}
			if !arePublic {
				solved.Stderr = ""
			}
			return cmp.Or(hear(Attempt{solved, err != nil}), err)
		})
	}
	return group.Wait()
}

// persist tries a case again after trouble with a call. If the provider answers a call of our own each time, the trouble comes
// of what the solution sends, and the last try stands. Its cost is that of all the tries.
func (u Untrusted) persist(ctx context.Context, s *solving, routes *proxy.Routes, c task.Case) (solved model.Solved, err error) {
	for range mostTries {
		if solved, err = u.try(ctx, s, c); err != nil {
			return solved, err
		}
		if entry, _ := s.journal.Steps(c.ID); entry.CallError == nil {
			break
		}
		if err := routes.Probe(ctx); err != nil {
			return solved, err
		}
	}
	return solved, nil
}

// machineErrors are those that are the machine's, even where they come of reading what a solution has left.
var machineErrors = []error{syscall.ENOSPC, syscall.EDQUOT, syscall.EIO, syscall.EROFS, syscall.EMFILE, syscall.ENFILE, syscall.ENOMEM, syscall.EAGAIN}

// try makes a result of whatever the solution does.
func (u Untrusted) try(ctx context.Context, s *solving, c task.Case) (solved model.Solved, _ error) {
	step := s.journal.Dir.Solution(c.ID)
	defer func() { _ = filecopy.RemoveTree(string(step)) }()
	environment, err := s.solve(ctx, c)
	result, isSolved := s.journal.Result(c.ID, false)
	solved.Cost = result.Cost
	if environment == nil {
		return solved, err
	}
	environment.Close()
	run := workspace.FinishedRun{RunDir: s.journal.Dir, Report: &report.Report{}}
	solved.Stderr = workspace.Tail(step.Stderr(), keptStderr).Text
	solved.Transcript, _ = jsonval.Clean([]byte(workspace.Head(step.Trajectory(), keptTranscript).Text), jsonval.MaxDepth)
	if err == nil && isSolved {
		if solved.Answer, err = run.Answer(result, u.Setting.MaxOutput, wire.MaxAnswerFiles); err == nil {
			return solved, nil
		}
	}
	for _, each := range machineErrors {
		if errors.Is(err, each) {
			return solved, each // without its path, which the solution has named
		}
	}
	switch limit, isOver := errors.AsType[proc.OverLimit](err); {
	case isOver:
		result.ExitCode, solved.Stderr = exitKilled, "[trap] "+limit.Error()
	case err != nil:
		result.ExitCode = report.ExitOutputLimit
		solved.Stderr += "[trap] it lacked its stdin, or its outputs are too large, too many, too deep, or not plain files"
	default: // it could not be asked, and its stderr says why
		result.ExitCode = solvers.ExitConfiguration
	}
	if !isSolved && err != nil { // its real time is lost
		result.Duration = u.Setting.Timeout.Seconds()
	}
	solved.Answer = run.Report.AnswerOf(result)
	return solved, nil
}
