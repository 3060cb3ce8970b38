package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"trapstreet/internal/base/filehash"
	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/machine"
	"trapstreet/internal/base/paths"
	"trapstreet/internal/base/redact"
	"trapstreet/internal/config"
	"trapstreet/internal/env"
	"trapstreet/internal/env/proc"
	"trapstreet/internal/provider/meter"
	"trapstreet/internal/provider/proxy"
	"trapstreet/internal/report"
	"trapstreet/internal/runner/plan"
	"trapstreet/internal/shapes"
	"trapstreet/internal/task"
	"trapstreet/internal/workspace"
)

const defaultMaxOutput = 1 << 30

// solver runs the solution on the cases of one run.
type solver struct {
	plan    *plan.Plan
	journal *workspace.Journal
	unasked *sync.Map
	meter   meter.Meter
	budget  *proxy.Budget
	keys    *redact.Keys
	// vars are those that all cases share.
	vars env.Vars
	// isAnswer recognises the expected files.
	isAnswer func(path string) bool
	// failed is set once a solution has exited with an error.
	failed atomic.Bool
}

func (b *Batch) newSolver(r *Run, m meter.Meter) *solver {
	p, journal := r.plan, r.journal
	s := &solver{plan: p, journal: journal, unasked: &r.unasked, meter: m, budget: &b.Budget, keys: &b.keys}
	s.vars = slices.Clip(p.Solver.Program.Vars.With(env.RepeatVar, strconv.Itoa(max(r.Header.Run.Repeat, 1))))
	if variant := r.Header.Run.Variant; len(variant) > 0 {
		s.vars = slices.Clip(s.vars.With(env.VariantVar, string(jsonval.Of(variant))))
	}
	inputs, expected := paths.Resolved(p.Sources.Task.InputsDir()), paths.Resolved(p.Sources.Task.ExpectedDir())
	s.isAnswer = func(path string) bool { return paths.Within(expected, path) && !paths.Within(inputs, path) }
	for _, c := range p.Cases {
		if solved := journal.Progress().Solved[c.ID]; solved.ExitCode != 0 && solved.Limit == "" {
			s.failed.Store(true)
		}
	}
	return s
}

// solve is a score.Set's Solve.
func (s *solver) solve(ctx context.Context, c task.Case) (env.Environment, error) {
	if failFast := s.plan.Settings.FailFast; failFast != nil && *failFast && s.failed.Load() {
		return nil, nil
	}
	if err := s.budget.Check(); err != nil {
		return nil, err
	}
	dir := s.journal.Dir
	step, given, wasEdited := dir.Solution(c.ID), c.Inputs.Hash(), c.Inputs.Edited()
	if err := dir.StartCase(c.ID); err != nil {
		return nil, err
	}
	inputs := c.Inputs.Listing
	var entry workspace.Entry
	environment, err := s.plan.Solver.Backend.Open(ctx, env.Files{
		Case: c, Secret: s.isAnswer, Outputs: step.Outputs(), TempDir: dir.TempDir(),
	})
	if err == nil {
		entry, err = s.run(ctx, environment, c, inputs)
	}
	if failure, ok := errors.AsType[env.Failure](err); ok {
		entry, err = workspace.Entry{Meta: workspace.Meta{ExitCode: report.ExitNotExecutable}, Fault: report.EnvironmentFault}, step.NoteFailure(failure)
	}
	if err != nil {
		return environment, err
	}
	if why := s.readEnding(&entry, step, c.ID); why != "" {
		s.unasked.Store(c.ID, s.keys.Text(redact.Report, why))
		return environment, step.Mask(s.keys)
	}
	if entry.HoldsKey, err = s.keys.InFolder(redact.Answer, string(step)); err != nil {
		return environment, err
	}
	if entry.ExitCode != 0 && entry.Limit == "" {
		s.failed.Store(true)
	}
	if wasEdited { // so that it can be retried with either version
		entry.Fault, given = report.TaskFault, ""
	}
	entry.Event, entry.Case, entry.Given = workspace.Solved, c.ID, given
	return environment, s.journal.Record(step, entry)
}

// readEnding adds what a built-in solution's exit says to what the proxy has seen. It returns why the case was never put to a model, if it was not.
func (s *solver) readEnding(entry *workspace.Entry, step workspace.Step, caseID string) (unasked string) {
	shape := s.plan.Solver.Shape
	if shape == nil || entry.Fault != "" {
		return ""
	}
	exit := shapes.Exit{Code: entry.ExitCode, Blank: entry.StdoutBytes <= int64(len("\n"))}
	if exit.Code != 0 {
		exit.Start = workspace.Head(step.Stderr(), 4<<10).Text
		exit.End = workspace.Tail(step.Stderr(), 4<<10).Text
	}
	ending := shape.Ending(exit)
	entry.Unanswered = cmp.Or(entry.Unanswered, ending.Unanswered)
	if s.plan.Settings.IsUnmetered() && ending.Trouble != nil {
		ending.Trouble.Message = s.keys.Text(redact.Report, ending.Trouble.Message)
		entry.CallError = ending.Trouble
	}
	if soFar, _ := s.journal.Result(caseID, false); ending.Unasked != "" && soFar.Cost != nil { // what it paid for must not vanish with it
		entry.Fault = report.EnvironmentFault
		return ""
	}
	return ending.Unasked
}

func (s *solver) run(ctx context.Context, environment env.Environment, c task.Case, inputs filehash.Listing) (workspace.Entry, error) {
	step, spent := s.journal.Dir.Solution(c.ID), workspace.Entry{Event: workspace.Spent, Case: c.ID}
	entry, err := s.meter.During(ctx, s.journal, spent, step, func(ctx context.Context, link meter.Link) (workspace.Entry, error) {
		result, err := s.exec(ctx, environment, s.command(environment.Paths(), link, c, step), inputs)
		return workspace.Entry{Meta: workspace.NewMeta(result.ExitCode, result.Duration), StdoutBytes: result.StdoutBytes}, err
	})
	if err != nil {
		return entry, err
	}
	return entry, environment.Collect(ctx)
}

func (s *solver) exec(ctx context.Context, environment env.Environment, spec proc.Spec, inputs filehash.Listing) (proc.Result, error) {
	shape := s.plan.Solver.InProcess
	if shape == nil {
		return environment.Exec(ctx, spec)
	}
	var failure error
	result, err := proc.Call(ctx, spec, func(ctx context.Context, stdout, stderr io.Writer) (code int) {
		code, failure = shape.Run(ctx, shapes.Case{Dir: spec.Dir, Inputs: inputs, Getenv: env.Vars(spec.Env).Get, Stdout: stdout, Stderr: stderr})
		if failure != nil && ctx.Err() == nil {
			_, _ = fmt.Fprintln(stderr, "error:", strings.ReplaceAll(failure.Error(), "\n", "\n  "))
		}
		return code
	})
	if machine.IsOutOfFiles(failure) { // tp's own shortage, and no result of the solution's
		return result, fmt.Errorf("%w\n%s", failure, machine.FilesRemedy)
	}
	return result, err
}

func (s *solver) command(at env.Paths, link meter.Link, c task.Case, step workspace.Step) proc.Spec {
	program, settings := s.plan.Solver.Program, s.plan.Settings
	limit := cmp.Or(settings.MaxOutput, defaultMaxOutput)
	timeout := program.Timeout
	if c.Env != nil {
		timeout = cmp.Or(c.Env.Agent.Timeout, timeout)
		if s.plan.Solver.Sandbox == config.SandboxOffline {
			link.Proxy = ""
		}
	}
	timeout = cmp.Or(settings.Timeout, timeout)
	manifest := env.Manifest{InputsDir: at.Inputs, OutputsDir: at.Outputs, WorkDir: at.Work, SolutionDir: s.plan.Solver.DirInside}
	return proc.Spec{
		Proxy: link.Proxy, Path: program.Path, Args: program.Args, Dir: program.Dir,
		Env:   env.Merge(s.vars, link.Vars, []string{program.ManifestVar + "=" + string(jsonval.Of(manifest)), env.TimeoutEntry(timeout)}),
		Stdin: c.StdinPath(s.plan.Sources.Solution.Stdin), Stdout: step.Stdout(), Stderr: step.Stderr(),
		Timeout: timeout, Paused: link.Paused, Halted: link.Halted, MaxStdout: limit, MaxStderr: limit,
	}
}
