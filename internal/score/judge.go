package score

import (
	"context"

	"trapstreet/internal/config"
	"trapstreet/internal/env"
	"trapstreet/internal/provider/meter"
	"trapstreet/internal/report"
	"trapstreet/internal/score/checks"
	"trapstreet/internal/score/judges"
	"trapstreet/internal/task"
	"trapstreet/internal/workspace"
)

// Judge scores one case. It is a built-in kind, a list of checks, a program of the task's, or the cases' own verifiers. It is safe for concurrent use.
type Judge interface {
	Needs(task.Case) judges.Needs
	// Judge leaves what it prints in the turn's Step. An error means that it did not get its turn; a failure of its own is
	// the entry's exit code.
	Judge(context.Context, Turn) (workspace.Entry, error)
}

// Turn is a judge's work on one case.
type Turn struct {
	Case task.Case
	// Answer is the solution's folder. Step is the judge's own, which is there and empty.
	Answer, Step workspace.Step
	// Solved is how the solution ended.
	Solved report.CaseResult
	// Environment is the solution's, or nil where that is gone.
	Environment env.Environment
	Link        meter.Link
	TempDir     string
}

// Limits on what a step may print.
const (
	MaxJudgeOutput  = 16 << 20
	maxGraderOutput = 64 << 20
	MaxStderr       = 1 << 30
)

// ExitCannotJudge is the exit code of a judge that is part of tp, and has no score to give.
const ExitCannotJudge = 2

// newJudge returns the one that a traptask.yaml names.
func newJudge(ctx context.Context, t *task.Task, vars env.Vars) (Judge, config.Problems) {
	// The consent comes from tp's own variables, as the others may be from a file of the task.
	setting := judges.Setting{TaskDir: t.Dir, ExpectedDir: t.ExpectedDir(), Vars: vars, AllowUnsandboxed: env.IsOn(judges.AllowUnsandboxedVar)}
	if t.HasChecks {
		list, problems := checks.New(ctx, t, setting)
		return checklist{list, t, vars}, problems
	}
	if !judges.IsBuiltIn(t.Judge.Args) {
		found, problems := env.Find(*t.Judge, t.Dir, vars)
		return program{found}, problems
	}
	kind, err := judges.Parse(t.Judge.Args[2:])
	if err != nil {
		return nil, config.Problems{t.Judge.Pos.Problem("%v", err)}
	}
	judge := builtIn{kind: kind, vars: vars, timeout: t.Judge.Timeout}
	if err := kind.Prepare(ctx, setting); err != nil {
		return judge, config.Problems{t.Judge.Pos.Problem("%v", err)}
	}
	return judge, nil
}
