package runner

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"sync"
	"sync/atomic"

	"trapstreet/internal/base/jsonval"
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
	meters  meters
	budget  *proxy.Budget
	keys    *redact.Keys
	// vars tell the solution which run this is.
	vars env.Vars
	// isAnswer recognises the expected files.
	isAnswer func(path string) bool
	// failed is set once a solution has exited with an error.
	failed atomic.Bool
}

func (b *Batch) newSolving(r *Run, m meters) *solving {
	p, journal := r.plan, r.journal
	s := &solving{plan: p, journal: journal, unasked: &r.unasked, meters: m, budget: &b.Budget, keys: &b.keys}
	s.vars = s.vars.With(env.RepeatVar, strconv.Itoa(max(r.Header.Run.Repeat, 1)))
	if variant := r.Header.Run.Variant; len(variant) > 0 {
		s.vars = s.vars.With(env.VariantVar, string(jsonval.Of(variant)))
	}
	s.isAnswer = p.Sources.Task.ExpectedFiles()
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
func (s *solving) attempt(ctx context.Context, c task.Case, step workspace.Step) (_ env.Environment, entry workspace.Entry, _ solvers.Ending, err error) {
	turn := solvers.Turn{Step: step, Vars: s.vars, TempDir: s.journal.Dir.TempDir(), Open: s.openBriefly, AsUser: s.asUser(c.ID)}
	var remove func()
	if turn.Case, turn.Environment, remove, err = s.open(ctx, c, step); err != nil {
		return nil, entry, solvers.Ending{}, err
	}
	defer remove()
	var answer solvers.Answer
	spent := workspace.Entry{Event: workspace.Spent, Case: c.ID}
	entry, err = s.meters.solution.During(ctx, s.journal, spent, step, func(ctx context.Context, link meter.Link) (_ workspace.Entry, err error) {
		turn.Link = link
		answer, err = s.plan.Solver.Solve(ctx, turn)
		return workspace.Entry{Meta: workspace.NewMeta(answer.ExitCode, answer.Duration), StdoutBytes: answer.StdoutBytes}, err
	})
	if err == nil {
		err = turn.Environment.Collect(ctx)
	}
	if program := s.meters.solution.RecordAs; err == nil && program != "" && answer.Said != nil {
		err = step.WriteTranscript(answer.Said, program)
	}
	return turn.Environment, entry, answer.Ending, err
}

// open puts a case on disk if the solver needs it there, until remove is called, and opens an environment for it.
func (s *solving) open(ctx context.Context, c task.Case, step workspace.Step) (_ task.Case, _ env.Environment, remove func(), err error) {
	tempDir := s.journal.Dir.TempDir()
	remove = func() {}
	if !s.plan.Solver.InProcess {
		if c, remove, err = c.OnDisk(tempDir); err != nil {
			return c, nil, nil, err
		}
	}
	environment, err := s.plan.Solver.Backend.Open(ctx, env.Files{Case: c, Secret: s.isAnswer, Outputs: step.Outputs(), TempDir: tempDir})
	if err != nil {
		remove()
	}
	return c, environment, remove, err
}

// openBriefly is a solvers.Turn's Open.
func (s *solving) openBriefly(ctx context.Context, c task.Case, step workspace.Step) (task.Case, env.Environment, func(), error) {
	c, environment, remove, err := s.open(ctx, c, step)
	return c, environment, func() {
		environment.Close()
		remove()
	}, err
}

// asUser returns a solvers.Turn's AsUser. The conversation has all that its calls would add to a transcript.
func (s *solving) asUser(caseID string) func(context.Context, func(context.Context, meter.Link)) error {
	m := s.meters.judges
	m.RecordAs = ""
	return func(ctx context.Context, calls func(context.Context, meter.Link)) error {
		_, err := m.During(ctx, s.journal, workspace.Entry{Event: workspace.Judging, Case: caseID}, "", func(ctx context.Context, link meter.Link) (workspace.Entry, error) {
			calls(ctx, link)
			return workspace.Entry{}, nil
		})
		return err
	}
}

// addEnding adds what the solver says of its model to what the proxy has seen. It returns why the case was never put to a model, if it was not.
func (s *solving) addEnding(entry *workspace.Entry, ending solvers.Ending, caseID string) (unasked string) {
	if entry.Fault != "" || entry.Limit != "" {
		return ""
	}
	entry.Unanswered = cmp.Or(entry.Unanswered, ending.Unanswered)
	entry.Fault = ending.Fault
	if ending.Trouble != nil && (s.plan.Settings.IsUnmetered() || ending.Fault != "") {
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
