package runner

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"sync/atomic"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/paths"
	"trapstreet/internal/env"
	"trapstreet/internal/env/proc"
	"trapstreet/internal/runner/plan"
	"trapstreet/internal/task"
	"trapstreet/internal/workspace"
)

const defaultMaxOutput = 1 << 30

// manifest is what a solution is told.
type manifest struct {
	InputsDir  string `json:"inputs_dir"`
	OutputsDir string `json:"outputs_dir"`
}

// solver runs the solution on the cases of one run.
type solver struct {
	plan    *plan.Plan
	journal *workspace.Journal
	meter   *meter
	// vars are those that all cases share.
	vars env.Vars
	// isAnswer recognises the expected files.
	isAnswer func(path string) bool
	// failed is set once a solution has exited with an error.
	failed atomic.Bool
}

func newSolver(p *plan.Plan, journal *workspace.Journal, repeat int, m *meter) *solver {
	s := &solver{plan: p, journal: journal, meter: m}
	s.vars = slices.Clip(p.Solver.Program.Vars.Without(m.variables()...).With(env.RepeatVar, strconv.Itoa(max(repeat, 1))))
	inputs, expected := paths.Resolved(p.Sources.Task.InputsDir()), paths.Resolved(p.Sources.Task.ExpectedDir())
	s.isAnswer = func(path string) bool { return paths.Within(expected, path) && !paths.Within(inputs, path) }
	for _, c := range p.Cases {
		if journal.Progress().Solved[c.ID].ExitCode != 0 {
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
	if err := s.meter.budget.Check(); err != nil {
		return nil, err
	}
	dir := s.journal.Dir
	step, given := dir.Solution(c.ID), c.Inputs.Hash()
	if err := dir.StartCase(c.ID); err != nil {
		return nil, err
	}
	inputs := c.Inputs
	inputs.Dir = c.InputsDir(s.plan.Sources.Task)
	environment, err := s.plan.Solver.Backend.Open(env.Files{
		Inputs: inputs, Secret: s.isAnswer, Outputs: step.Outputs(), TempDir: dir.StatePath(""),
	})
	if err != nil {
		return nil, err
	}
	result, err := s.exec(ctx, environment, c, step)
	if err != nil {
		return environment, err
	}
	if err := environment.Collect(); err != nil {
		return environment, err
	}
	if result.ExitCode != 0 {
		s.failed.Store(true)
	}
	return environment, s.journal.Record(step, workspace.Entry{
		Event: workspace.Solved, Case: c.ID, Meta: workspace.NewMeta(result.ExitCode, result.Duration),
		StdoutBytes: result.StdoutBytes, Given: given,
	})
}

func (s *solver) exec(ctx context.Context, environment env.Environment, c task.Case, step workspace.Step) (proc.Result, error) {
	program, settings, at := s.plan.Solver.Program, s.plan.Settings, environment.Paths()
	limit := cmp.Or(settings.MaxOutput, defaultMaxOutput)
	spec := proc.Spec{
		Path: program.Path, Args: program.Args, Dir: program.Dir,
		Env:   append(s.vars, program.ManifestVar+"="+string(jsonval.Of(manifest{at.Inputs, at.Outputs}))),
		Stdin: c.StdinPath(s.plan.Sources.Solution.Stdin), Stdout: step.Stdout(), Stderr: step.Stderr(),
		Timeout: cmp.Or(settings.Timeout, program.Timeout), MaxStdout: limit, MaxStderr: limit,
	}
	var result proc.Result
	err := s.meter.during(ctx, s.journal, c.ID, func(ctx context.Context, vars []string) (err error) {
		spec.Env = append(spec.Env, vars...)
		result, err = environment.Exec(ctx, spec)
		return err
	})
	return result, err
}
