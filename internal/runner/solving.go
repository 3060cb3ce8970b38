package runner

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"sync"
	"sync/atomic"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/paths"
	"trapstreet/internal/base/redact"
	"trapstreet/internal/env"
	"trapstreet/internal/provider/meter"
	"trapstreet/internal/provider/proxy"
	"trapstreet/internal/report"
	"trapstreet/internal/runner/plan"
	"trapstreet/internal/solvers"
	"trapstreet/internal/task"
	"trapstreet/internal/workspace"
)

// solving has the plan's solver answer the cases of one run, and records the answers.
type solving struct {
	plan    *plan.Plan
	journal *workspace.Journal
	unasked *sync.Map
	meter   meter.Meter
	budget  *proxy.Budget
	keys    *redact.Keys
	// vars tell the solution which run this is.
	vars env.Vars
	// isAnswer recognises the expected files.
	isAnswer func(path string) bool
	// failed is set once a solution has exited with an error.
	failed atomic.Bool
}

func (b *Batch) newSolving(r *Run, m meter.Meter) *solving {
	p, journal := r.plan, r.journal
	s := &solving{plan: p, journal: journal, unasked: &r.unasked, meter: m, budget: &b.Budget, keys: &b.keys}
	s.vars = s.vars.With(env.RepeatVar, strconv.Itoa(max(r.Header.Run.Repeat, 1)))
	if variant := r.Header.Run.Variant; len(variant) > 0 {
		s.vars = s.vars.With(env.VariantVar, string(jsonval.Of(variant)))
	}
	inputs := paths.Resolved(p.Sources.Task.InputsDir())
	expected := paths.Resolved(p.Sources.Task.ExpectedDir())
	s.isAnswer = func(path string) bool { return paths.Within(expected, path) && !paths.Within(inputs, path) }
	for _, c := range p.Cases {
		s.noteFailure(journal.Progress().Solved[c.ID])
	}
	return s
}

func (s *solving) noteFailure(solved workspace.Entry) {
	if solved.ExitCode != 0 && solved.Limit == "" {
		s.failed.Store(true)
	}
}

// solve is a score.Set's Solve.
func (s *solving) solve(ctx context.Context, c task.Case) (env.Environment, error) {
	if failFast := s.plan.Settings.FailFast; failFast != nil && *failFast && s.failed.Load() {
		return nil, nil
	}
	if err := s.budget.Check(); err != nil {
		return nil, err
	}
	given := c.Inputs.Hash()
	wasEdited := c.Inputs.Edited()
	if err := s.journal.Dir.StartCase(c.ID); err != nil {
		return nil, err
	}
	step := s.journal.Dir.Solution(c.ID)
	environment, entry, ending, err := s.attempt(ctx, c.WithoutExpected(), step)
	if failure, ok := errors.AsType[env.Failure](err); ok {
		entry = workspace.Entry{Meta: workspace.Meta{ExitCode: report.ExitNotExecutable}, Fault: report.EnvironmentFault}
		err = step.NoteFailure(failure)
	}
	if err != nil {
		return environment, err
	}
	if why := s.addEnding(&entry, ending, c.ID); why != "" {
		s.unasked.Store(c.ID, s.keys.Text(redact.Report, why))
		return environment, step.Mask(s.keys)
	}
	if entry.HoldsKey, err = s.keys.InFolder(redact.Answer, string(step)); err != nil {
		return environment, err
	}
	s.noteFailure(entry)
	entry.Event, entry.Case, entry.Given = workspace.Solved, c.ID, given
	if wasEdited { // so that it can be retried with either version
		entry.Fault, entry.Given = report.TaskFault, ""
	}
	return environment, s.journal.Record(step, entry)
}

// attempt opens an environment, and has the solver work in it behind the proxy. It returns the environment also with an error.
func (s *solving) attempt(ctx context.Context, c task.Case, step workspace.Step) (_ env.Environment, entry workspace.Entry, ending solvers.Ending, err error) {
	solver := s.plan.Solver
	tempDir := s.journal.Dir.TempDir()
	if !solver.InProcess {
		var remove func()
		if c, remove, err = c.OnDisk(tempDir); err != nil {
			return nil, entry, ending, err
		}
		defer remove()
	}
	environment, err := solver.Backend.Open(ctx, env.Files{Case: c, Secret: s.isAnswer, Outputs: step.Outputs(), TempDir: tempDir})
	if err != nil {
		return nil, entry, ending, err
	}
	spent := workspace.Entry{Event: workspace.Spent, Case: c.ID}
	entry, err = s.meter.During(ctx, s.journal, spent, step, func(ctx context.Context, link meter.Link) (workspace.Entry, error) {
		answer, err := solver.Solve(ctx, solvers.Turn{Case: c, Step: step, Environment: environment, Link: link, Vars: s.vars})
		ending = answer.Ending
		return workspace.Entry{Meta: workspace.NewMeta(answer.ExitCode, answer.Duration), StdoutBytes: answer.StdoutBytes}, err
	})
	if err == nil {
		err = environment.Collect(ctx)
	}
	return environment, entry, ending, err
}

// addEnding adds what the solver says of its model to what the proxy has seen. It returns why the case was never put to a model, if it was not.
func (s *solving) addEnding(entry *workspace.Entry, ending solvers.Ending, caseID string) (unasked string) {
	if entry.Fault != "" || entry.Limit != "" {
		return ""
	}
	entry.Unanswered = cmp.Or(entry.Unanswered, ending.Unanswered)
	if s.plan.Settings.IsUnmetered() && ending.Trouble != nil {
		ending.Trouble.Message = s.keys.Text(redact.Report, ending.Trouble.Message)
		entry.CallError = ending.Trouble
	}
	if ending.Unasked == "" {
		return ""
	}
	if soFar, _ := s.journal.Result(caseID, false); soFar.Cost != nil { // what it paid for must not vanish with it
		entry.Fault = report.EnvironmentFault
		return ""
	}
	return ending.Unasked
}
