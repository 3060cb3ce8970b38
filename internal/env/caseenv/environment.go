package caseenv

import (
	"context"
	"os"
	"path"
	"slices"
	"strings"
	"sync"

	"trapstreet/internal/base/paths"
	"trapstreet/internal/env"
	"trapstreet/internal/env/container"
	"trapstreet/internal/env/guest"
	"trapstreet/internal/env/proc"
	"trapstreet/internal/task"
)

// Places of tp's own in a solution's container.
const (
	inputsDir  = guest.Dir + "/inputs"
	outputsDir = guest.Dir + "/outputs"
	tempDir    = guest.Dir + "/tmp"
	// hostDir has the paths of the host that the policy shows, each at its own path below it.
	hostDir = guest.Dir + "/host"
)

// backend opens the solution's containers.
type backend struct {
	images *Images
	policy env.Policy
	mounts []container.Mount
}

// Backend returns one whose containers show the policy's Read paths, less what it hides in them.
func (s *Images) Backend(policy env.Policy) env.Backend {
	b := backend{images: s, policy: policy}
	shown := outermost(policy.Read)
	for _, path := range shown {
		b.mounts = append(b.mounts, container.Mount{Source: path, At: hostDir + path})
	}
	var hidden []string
	for _, secret := range policy.Hide(b.shows) {
		secret = paths.Resolved(secret)
		if b.shows(secret) && !slices.Contains(shown, secret) && paths.Exists(secret) {
			hidden = append(hidden, secret)
		}
	}
	for _, path := range outermost(hidden) {
		b.mounts = append(b.mounts, container.Mount{At: hostDir + path, IsDir: paths.IsDir(path)})
	}
	return b
}

func (b backend) shows(path string) bool {
	return slices.ContainsFunc(b.policy.Read, func(dir string) bool { return paths.Within(dir, path) })
}

// outermost leaves out the paths that lie in another.
func outermost(all []string) (outer []string) {
	// With a slash at its end, a folder comes right before all that it holds.
	for _, path := range slices.SortedFunc(slices.Values(all), func(a, b string) int { return strings.Compare(a+"/", b+"/") }) {
		if len(outer) == 0 || !paths.Within(outer[len(outer)-1], path) {
			outer = append(outer, path)
		}
	}
	return outer
}

// Open implements env.Backend.
func (b backend) Open(ctx context.Context, files env.Files) (env.Environment, error) {
	c := files.Case
	instruction, err := c.Env.Instruction()
	if err != nil {
		return nil, err
	}
	r, err := b.images.start(ctx, c, &c.Env.Container, b.mounts, inputsDir, outputsDir, tempDir)
	if err != nil {
		return nil, env.Failed(ctx, err)
	}
	setup := guest.Setup{Files: map[string][]byte{path.Join(inputsDir, task.QuestionFile): instruction}, Save: TestsDir}
	if err := r.SetUp(ctx, setup); err != nil {
		r.Close()
		return nil, env.Failed(ctx, err)
	}
	return &Environment{Running: r, backend: b, c: c, instruction: instruction, outputs: files.Outputs}, nil
}

// Environment is the container in which a solution works on a case.
type Environment struct {
	*Running
	backend     backend
	c           task.Case
	instruction []byte
	outputs     string
	closed      sync.Once
}

// Paths implements env.Environment.
func (e *Environment) Paths() env.Paths {
	moved := map[string]string{}
	for _, path := range e.backend.policy.Read {
		moved[path] = hostDir + path
	}
	return env.Paths{Inputs: inputsDir, Outputs: outputsDir, Work: e.workdir, Moved: moved}
}

// Exec implements env.Environment.
func (e *Environment) Exec(ctx context.Context, spec proc.Spec) (proc.Result, error) {
	if !e.backend.policy.Proxy {
		spec.Proxy = ""
	}
	command := e.command(e.backend.moveArgs(spec), e.c.Env.Agent.User, nil, spec.Env)
	if spec.Args[0] == "tp" { // which must not count on the image's /tmp
		command.Env = env.Merge(env.Vars{"TMPDIR=" + tempDir}, command.Env)
	}
	if spec.Stdin == e.c.Env.Question() {
		command.Stdin = e.instruction
	} else if spec.Stdin != "" {
		var err error
		if command.Stdin, err = os.ReadFile(spec.Stdin); err != nil {
			return proc.Result{}, err
		}
	}
	return e.exec(ctx, spec, command, false)
}

// moveArgs has a command name the host's files where they are inside. It does not start in its own folder there, so
// the relative paths of the files that it needs become absolute.
func (b backend) moveArgs(spec proc.Spec) []string {
	args := slices.Clone(spec.Args)
	for i, arg := range args {
		value := arg
		if _, after, hasValue := strings.Cut(arg, "="); hasValue && strings.HasPrefix(arg, "-") {
			value = after
		}
		flag := strings.TrimSuffix(arg, value)
		isOnPath := i == 0 && !strings.Contains(arg, "/")
		if file := paths.From(spec.Dir, value); !isOnPath && slices.Contains(b.policy.Need, file) {
			value = file
		}
		if b.shows(value) {
			args[i] = flag + hostDir + value
		}
	}
	return args
}

// Close implements env.Environment. A separate verifier closes it early.
func (e *Environment) Close() { e.closed.Do(e.Running.Close) }
