package harbor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"syscall"

	"trapstreet/internal/base/filecopy"
	"trapstreet/internal/base/paths"
	"trapstreet/internal/base/tarball"
	"trapstreet/internal/base/words"
	"trapstreet/internal/env"
	"trapstreet/internal/env/container"
	"trapstreet/internal/env/guest"
	"trapstreet/internal/env/proc"
	"trapstreet/internal/task"
	"trapstreet/internal/workspace"
)

// The agents that need no model.
const (
	Oracle = "oracle"
	Nop    = "nop"
)

// IsBuiltIn reports whether an agent's id is one of those.
func IsBuiltIn(agent string) bool { return agent == Oracle || agent == Nop }

// Places of tp's own in a solution's container.
const (
	inputsDir  = guest.Dir + "/inputs"
	outputsDir = guest.Dir + "/outputs"
	tempDir    = guest.Dir + "/tmp"
	// HostDir has the folders of the host that the solution needs, each at its own path below it.
	HostDir = guest.Dir + "/host"
)

// keepLimits hold for each thing that is brought out of a container.
var keepLimits = tarball.Limits{Bytes: 1 << 30, Files: 100_000}

// Backend opens the solution's containers.
type Backend struct {
	*Suite
	Mounts []container.Mount
	// Agent is Oracle or Nop, where the solution is one of those.
	Agent string
}

// environment is the container in which a solution works on a case.
type environment struct {
	*running
	agent   string
	c       task.Case
	outputs string
	closed  sync.Once
}

// Open implements env.Backend.
func (b Backend) Open(ctx context.Context, files env.Files) (env.Environment, error) {
	c := files.Case
	r, err := b.start(ctx, c, &c.Env.Container, b.Mounts, inputsDir, outputsDir, tempDir)
	if err != nil {
		return nil, failed(ctx, err)
	}
	err = r.Put(ctx, c.Env.Question(), inputsDir+"/question.txt")
	if err == nil && b.Agent == Oracle {
		err = r.Put(ctx, c.Env.ReferenceDir(), solutionDir)
	}
	if err != nil {
		r.Close()
		return nil, failed(ctx, err)
	}
	return &environment{running: r, agent: b.Agent, c: c, outputs: files.Outputs}, nil
}

func (e *environment) Paths() env.Paths {
	return env.Paths{Inputs: inputsDir, Outputs: outputsDir, Work: e.workdir}
}

func (e *environment) Exec(ctx context.Context, spec proc.Spec) (proc.Result, error) {
	var own map[string]string
	switch e.agent {
	case Oracle:
		spec.Args, own = []string{solutionDir + "/solve.sh"}, e.c.Env.ReferenceVars
	case Nop:
		spec.Args = nil
	}
	command := e.command(spec.Args, e.c.Env.Agent.User, own, spec.Env)
	if len(spec.Args) > 0 && spec.Args[0] == "tp" { // which must not count on the image's /tmp
		command.Env = env.Merge(env.Vars{"TMPDIR=" + tempDir}, command.Env)
	}
	if spec.Stdin != "" {
		var err error
		if command.Stdin, err = os.ReadFile(spec.Stdin); err != nil {
			return proc.Result{}, err
		}
	}
	return e.exec(ctx, spec, command, false)
}

// Collect brings out the outputs and the artifacts. What the solution has made too large, or has not made, is its own loss.
func (e *environment) Collect(ctx context.Context) error {
	// Withheld is what a verifier would have seen, had it been kept.
	var losses, withheld []error
	_ = os.Remove(lossesOf(workspace.Step(filepath.Dir(e.outputs)))) // an earlier attempt's
	get := func(from string, exclude []string, to string) {
		links, err := e.Get(ctx, paths.From(e.workdir, from), exclude, to, keepLimits)
		if err != nil {
			_ = filecopy.RemoveTree(to)
		} else if len(links) > 0 {
			err = errors.New("links lead out of it, and are left out: " + words.Some(links))
		} else {
			return
		}
		err = fmt.Errorf("%s is not kept whole: %w", from, err)
		if losses = append(losses, err); e.c.Verifier.Separate != nil && from != outputsDir && !errors.Is(err, fs.ErrNotExist) {
			withheld = append(withheld, err)
		}
	}
	get(outputsDir, nil, e.outputs)
	if !paths.IsDir(e.outputs) {
		_ = os.Remove(e.outputs)
	}
	if err := cmp.Or(os.MkdirAll(e.outputs, 0o777), filecopy.RemoveTree(keptArtifacts(e.outputs))); err != nil {
		return err
	}
	for _, hook := range e.c.Env.Collect {
		if err := e.shell(ctx, hook.Command, hook.User, hook.Timeout); err != nil {
			err = fmt.Errorf("the task's collect command failed: %w", err)
			losses, withheld = append(losses, err), append(withheld, err)
		}
	}
	for _, a := range artifactsOf(e.c) {
		get(a.Source, a.Exclude, filepath.Join(keptArtifacts(e.outputs), a.Destination))
	}
	for dir := filepath.Join(keptArtifacts(e.outputs), artifactsDir); dir != e.outputs && os.Remove(dir) == nil; { // if they are empty
		dir = filepath.Dir(dir)
	}
	lost := errors.Join(losses...)
	switch {
	case ctx.Err() != nil || errors.Is(lost, guest.ErrGone):
		return failed(ctx, guest.ErrGone)
	case lost == nil || errors.Is(lost, syscall.ENOSPC):
		return lost
	}
	step := workspace.Step(filepath.Dir(e.outputs))
	if len(withheld) > 0 {
		if err := os.WriteFile(lossesOf(step), []byte(errors.Join(withheld...).Error()), 0o666); err != nil {
			return err
		}
	}
	return step.Note(lost)
}

// lossesOf is the file that says what of a solution's work its verifier does not get.
func lossesOf(answer workspace.Step) string { return filepath.Join(string(answer), "not-kept") }

func (e *environment) Close() { e.closed.Do(e.running.Close) }

func keptArtifacts(outputs string) string { return filepath.Join(outputs, "artifacts") }

// artifactsOf adds the folder that is kept of every case.
func artifactsOf(c task.Case) []task.Artifact {
	return append([]task.Artifact{{Source: artifactsDir, Destination: artifactsDir[1:]}}, c.Env.Artifacts...)
}
