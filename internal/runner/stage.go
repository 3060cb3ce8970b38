package runner

import (
	"cmp"
	"crypto/rand"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"trapstreet/internal/base/paths"
	"trapstreet/internal/env/proc"
	"trapstreet/internal/sandbox"
	"trapstreet/internal/workspace"
)

// stage is where a sandboxed case's files are while it runs. Its name is random, because a
// process can read the host's paths of its mounts and open files, and those would hold the case's id.
type stage string

func (s stage) step() workspace.Step { return workspace.Step(s) }
func (s stage) inputs() string       { return string(s) + "-inputs" }
func (s stage) stdin() string        { return string(s) + "-stdin" }

func (s stage) clear() { _, _, _ = removeTree(string(s)), removeTree(s.inputs()), os.Remove(s.stdin()) }

// enterBox turns a solution's process into a sandboxed one.
func (r *Run) enterBox(c Case, spec *proc.Spec) (stage, error) {
	s := stage(r.Stored.StatePath("stage-" + rand.Text()))
	inputs := s.inputs()
	if err := cmp.Or(s.step().Make(), os.Mkdir(inputs, 0o777)); err != nil {
		return s, err
	}
	if err := r.stageInputs(c, inputs); err != nil {
		return s, err
	}
	if spec.Stdin != "" { // a copy, as /proc/self/fd/0 can be opened again for writing
		if err := workspace.CopyFile(spec.Stdin, s.stdin()); err != nil {
			return s, err
		}
		spec.Stdin = s.stdin()
	}
	box := r.box.Clone()
	box.Bind(inputs, boxedInputs, false)
	box.Bind(s.step().Outputs(), boxedOutputs, true)
	command := slices.Clone(spec.Args)
	if command[0] == "tp" {
		command[0] = sandbox.ToolDir + "/tp"
	}
	spec.Path, spec.Args, spec.OwnSession = box.Program, box.Args(spec.Dir, command...), true
	spec.Stdout, spec.Stderr = s.step().Stdout(), s.step().Stderr()
	return s, nil
}

// stageInputs puts what links lead to in their place, unless that is an expected file.
func (r *Run) stageInputs(c Case, inputs string) error {
	inputsRoot, expectedRoot := paths.Resolved(r.task.InputsDir()), paths.Resolved(r.task.ExpectedDir())
	for _, file := range c.Inputs.Files {
		source, dest := paths.Resolved(c.Inputs.Path(file.Name)), filepath.Join(inputs, file.Name)
		if paths.Within(expectedRoot, source) && !paths.Within(inputsRoot, source) {
			continue
		}
		if err := os.MkdirAll(filepath.Dir(dest), 0o777); err != nil {
			return err
		}
		if os.Link(source, dest) != nil {
			if err := workspace.CopyFile(source, dest); err != nil {
				return err
			}
		}
	}
	if c.Inputs.Dir == "" {
		return nil
	}
	return fs.WalkDir(os.DirFS(c.Inputs.Dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() { // it may be an empty one
			err = os.MkdirAll(filepath.Join(inputs, name), 0o777)
		}
		return err
	})
}

// leave moves what the solution wrote to its place. Links that lead out of the outputs go,
// or the judge would read the expected files through them as the solution's.
func (s stage) leave(dest workspace.Step) error {
	if err := os.Rename(string(s), string(dest)); err != nil {
		return err
	}
	outputs := dest.Outputs()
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
