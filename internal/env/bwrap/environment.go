package bwrap

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"

	"trapstreet/internal/base/scratch"

	"trapstreet/internal/base/filecopy"
	"trapstreet/internal/base/paths"
	"trapstreet/internal/env"
	"trapstreet/internal/env/guest"
	"trapstreet/internal/env/proc"
)

var cacheVars = map[string]string{
	"XDG_CACHE_HOME": "", "UV_CACHE_DIR": "/uv", "PIP_CACHE_DIR": "/pip", "npm_config_cache": "/npm",
	"GOCACHE": "/go-build", "GOMODCACHE": "/go-mod",
}

// environment keeps a case's files under random names while it runs. A process can read the
// host's paths of its mounts and open files, and the real ones hold the case's id.
type environment struct {
	backend *Backend
	files   env.Files
	view    view
	prefix  string
	shadows []shadow
	// undo holds what Close has to do.
	undo []func()
}

// Open implements env.Backend.
func (b *Backend) Open(_ context.Context, files env.Files) (env.Environment, error) {
	e := &environment{backend: b, files: files, view: b.view.clone(), prefix: filepath.Join(files.TempDir, "sandbox-"+rand.Text())}
	if err := e.prepare(); err != nil {
		e.Close()
		return nil, err
	}
	return e, nil
}

// temp names a file or folder that Close removes.
func (e *environment) temp(name string) string {
	path := e.prefix + "-" + name
	e.undo = append(e.undo, func() { _ = filecopy.RemoveTree(path) })
	return path
}

func (e *environment) prepare() error {
	for _, dir := range e.backend.reserved {
		release, err := reserve(dir)
		if errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS) { // nor can a step make it
			continue
		}
		if err != nil {
			return err
		}
		e.undo = append(e.undo, release)
		e.view.scratch(dir, 0)
	}
	for dir, names := range e.backend.guarded {
		s, err := newShadow(&e.view, dir, e.temp("shadow"+strconv.Itoa(len(e.shadows))), names)
		if err != nil {
			return err
		}
		e.shadows = append(e.shadows, s)
	}
	if e.files.Outputs == "" {
		return nil
	}
	inputs := e.temp("inputs")
	outputs := e.temp("outputs")
	e.view.bind(inputs, inputsDir, false)
	e.view.bind(outputs, outputsDir, true)
	if err := os.Mkdir(outputs, 0o777); err != nil {
		return err
	}
	return copyInputs(e.files, inputs)
}

// copyInputs puts what links lead to in their place, unless that is secret.
func copyInputs(files env.Files, to string) error {
	if !paths.IsDir(files.Case.Inputs.Dir) {
		return os.Mkdir(to, 0o777)
	}
	err := fs.WalkDir(os.DirFS(files.Case.Inputs.Dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() { // it may be an empty one
			err = os.Mkdir(filepath.Join(to, name), 0o777)
		}
		return err
	})
	if err != nil {
		return err
	}
	return files.Case.Inputs.CopyTo(to, files.Secret, func(from, to string) error {
		if os.Link(from, to) == nil {
			return nil
		}
		return filecopy.File(from, to)
	})
}

func (e *environment) Paths() env.Paths { return env.Paths{Inputs: inputsDir, Outputs: outputsDir} }

func (e *environment) Exec(ctx context.Context, spec proc.Spec) (proc.Result, error) {
	inside := spec
	inside.Stdout = e.temp("stdout")
	inside.Stderr = e.temp("stderr")
	if spec.Stdin != "" { // a copy, as /proc/self/fd/0 can be opened again for writing
		inside.Stdin = e.temp("stdin")
		if err := filecopy.File(spec.Stdin, inside.Stdin); err != nil {
			return proc.Result{}, err
		}
	}
	command := slices.Clone(spec.Args)
	if command[0] == "tp" {
		command[0] = toolDir + "/tp"
	}
	if e.backend.policy.Proxy && spec.Proxy != "" {
		stop, err := e.leadToProxy(spec.Proxy)
		if err != nil {
			return proc.Result{}, err
		}
		defer stop()
		command = slices.Concat([]string{toolDir + "/tp", guest.ForwardFlag, spec.Proxy}, command)
	}
	inside.Dir = "/" // the step's own folder may exist only in the sandbox
	inside.Path = e.backend.program
	inside.Args = e.backend.args(e.view, spec.Dir, command)
	inside.Env = e.vars(spec.Env)
	inside.Limits = e.backend.policy.Limits.Including(e.view.holder(outputsDir).source)
	if e.backend.policy.Filtered {
		filter, err := openFilter()
		if err != nil {
			return proc.Result{}, err
		}
		defer filter.Close()
		inside.ExtraFiles = []*os.File{filter}
		inside.Args = slices.Insert(inside.Args, 1, "--seccomp", "3")
	}
	inside.OwnSession = true // so that it has no terminal to type into
	inside.Wraps = true
	result, err := proc.Run(ctx, inside)
	if err == nil {
		err = os.Rename(inside.Stdout, spec.Stdout)
	}
	if err == nil {
		err = os.Rename(inside.Stderr, spec.Stderr)
	}
	return result, err
}

// leadToProxy mounts a socket that reaches one address of the host, and nothing else.
func (e *environment) leadToProxy(address string) (stop func(), err error) {
	dir, remove, err := scratch.New() // a workspace may be where no socket can be
	if err != nil {
		return nil, err
	}
	e.undo = append(e.undo, remove)
	listener, err := guest.ListenAt(dir + "/proxy")
	if err != nil {
		return nil, err
	}
	e.view.bind(dir+"/proxy", guest.Socket, false)
	go guest.Relay(listener, "tcp", func() string { return address })
	return func() { _ = listener.Close() }, nil
}

func (e *environment) vars(vars env.Vars) env.Vars {
	vars = vars.Without("TRAPSTREET_API_KEY", "OLDPWD").With("TMPDIR", "/tmp").Prepend("PATH", toolDir, ":")
	if e.backend.policy.Cache != "" {
		for name, below := range cacheVars {
			vars = vars.With(name, cacheDir+below)
		}
	}
	return vars
}

// Collect removes links that lead out of the outputs, or a judge would read the expected files
// through them as the solution's.
func (e *environment) Collect(context.Context) error {
	outputs := e.files.Outputs
	i := slices.IndexFunc(e.view.mounts, func(m mount) bool { return m.at == outputsDir })
	if from := e.view.mounts[i].source; from != outputs {
		if err := os.Rename(from, outputs); err != nil {
			return err
		}
		e.view.mounts[i].source = outputs
	}
	return filepath.WalkDir(outputs, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || entry.Type().IsRegular():
			return err
		case entry.IsDir():
			return os.Chmod(path, 0o755) // or it could hide links from this walk
		}
		target, _ := os.Readlink(path)
		if resolved, err := filepath.EvalSymlinks(path); err == nil && target != "" && filepath.IsLocal(target) &&
			paths.Within(outputs, resolved) {
			return nil
		}
		return os.Remove(path)
	})
}

func (e *environment) Close() {
	for _, s := range e.shadows {
		s.commit()
	}
	for _, undo := range e.undo {
		undo()
	}
}
