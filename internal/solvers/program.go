package solvers

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/paths"
	"trapstreet/internal/env"
	"trapstreet/internal/env/proc"
	"trapstreet/internal/task"
)

// Program is any command, started anew for each case.
type Program struct{}

// Traits implements Spec.
func (Program) Traits() Traits { return Traits{OwnCode: true, ReadsFolder: true, Converses: true} }

// Files implements Spec.
func (Program) Files(string) []string { return nil }

// Prepare implements Spec.
func (Program) Prepare(_ context.Context, s Setting) (Prepared, error) {
	mounts := Mounts{Named: s.Program.NamedFiles(s.Program.Dir)}
	// A file outside the solution's folder, such as ../agent.py. One by an absolute path is an image's own.
	for _, arg := range s.Program.Args {
		if path := paths.From(s.Program.Dir, arg); strings.HasPrefix(arg, "../") && slices.Contains(mounts.Named, path) {
			mounts.Paths = append(mounts.Paths, path)
		}
	}
	return Prepared{Solver: process{Setting: s}, Mounts: mounts}, nil
}

// process runs the setting's program in each case's environment.
type process struct {
	stateless
	Setting
}

func (p process) Solve(ctx context.Context, turn Turn) (Answer, error) {
	result, err := turn.Environment.Exec(ctx, p.spec(turn))
	return Answer{Result: result}, err
}

func (s Setting) spec(turn Turn) proc.Spec {
	program := s.Program
	link := turn.Link
	at := turn.Environment.Paths()
	timeout := s.timeoutOf(turn.Case)
	manifest := env.Manifest{InputsDir: at.Inputs, OutputsDir: at.Outputs, WorkDir: at.Work, SolutionDir: at.Moved[program.Dir]}
	manifest.Vars = turn.Case.Inputs.ManifestVars()
	own := env.Vars{program.ManifestVar + "=" + string(jsonval.Of(manifest)), env.TimeoutEntry(timeout)}
	return proc.Spec{
		Path: program.Path, Args: program.Args, Dir: program.Dir, Env: env.Merge(program.Vars, turn.Vars, link.Vars, own),
		Stdin: turn.Case.StdinPath(s.Stdin), Stdout: turn.Step.Stdout(), Stderr: turn.Step.Stderr(), MaxStdout: s.MaxOutput, MaxStderr: s.MaxOutput,
		Timeout: timeout, Proxy: link.Proxy, Paused: link.Paused, Halted: link.Halted,
	}
}

func (s Setting) timeoutOf(c task.Case) time.Duration {
	if c.Env != nil {
		return cmp.Or(s.Timeout, c.Env.Agent.Timeout, s.Program.Timeout)
	}
	return cmp.Or(s.Timeout, s.Program.Timeout)
}
