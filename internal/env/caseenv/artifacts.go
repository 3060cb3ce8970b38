package caseenv

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"trapstreet/internal/base/filecopy"
	"trapstreet/internal/base/paths"
	"trapstreet/internal/base/tarball"
	"trapstreet/internal/base/words"
	"trapstreet/internal/env"
	"trapstreet/internal/env/guest"
	"trapstreet/internal/task"
	"trapstreet/internal/workspace"
)

// KeepLimits hold for each thing that is brought out of a container.
var KeepLimits = tarball.Limits{Bytes: 1 << 30, Files: 100_000}

// Collect brings out the outputs and the artifacts. What the solution has made too large, or has not made, is its own loss.
func (e *Environment) Collect(ctx context.Context) error {
	// Withheld is what a verifier would have seen, had it been kept.
	var losses, withheld []error
	_ = os.Remove(LossesOf(workspace.Step(filepath.Dir(e.outputs)))) // an earlier attempt's
	get := func(from string, exclude []string, to string) {
		links, err := e.Get(ctx, paths.From(e.workdir, from), exclude, to, KeepLimits)
		if err != nil {
			_ = filecopy.RemoveTree(to)
		} else if len(links) > 0 {
			err = errors.New("links lead out of it, and are left out: " + words.Some(links))
		} else {
			return
		}
		err = fmt.Errorf("%s is not kept whole: %w", from, err)
		losses = append(losses, err)
		if e.c.Verifier.Separate != nil && from != outputsDir && !errors.Is(err, fs.ErrNotExist) {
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
		if err := e.Shell(ctx, hook.Command, hook.User, hook.Timeout); err != nil {
			err = fmt.Errorf("the task's collect command failed: %w", err)
			losses = append(losses, err)
			withheld = append(withheld, err)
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
		return env.Failed(ctx, guest.ErrGone)
	case lost == nil || errors.Is(lost, syscall.ENOSPC):
		return lost
	}
	step := workspace.Step(filepath.Dir(e.outputs))
	if len(withheld) > 0 {
		if err := os.WriteFile(LossesOf(step), []byte(errors.Join(withheld...).Error()), 0o666); err != nil {
			return err
		}
	}
	return step.Note(lost)
}

// LossesOf is the file that says what of a solution's work its verifier does not get.
func LossesOf(answer workspace.Step) string { return filepath.Join(string(answer), "not-kept") }

func keptArtifacts(outputs string) string { return filepath.Join(outputs, "artifacts") }

// artifactsOf adds the folder that is kept of every case.
func artifactsOf(c task.Case) []task.Artifact {
	return append([]task.Artifact{{Source: artifactsDir, Destination: artifactsDir[1:]}}, c.Env.Artifacts...)
}

// Restore puts the artifacts that were kept of an answer back where they came from. What the solution has deleted does not come back with its image.
func (r *Running) Restore(ctx context.Context, c task.Case, answer workspace.Step) error {
	for _, a := range artifactsOf(c) {
		from := filepath.Join(keptArtifacts(answer.Outputs()), a.Destination)
		to := paths.From(r.workdir, a.Source)
		var err error
		if paths.IsDir(from) || !r.Spec.HasTests {
			err = r.SetUp(ctx, guest.Setup{Remove: to, Spare: a.Exclude})
		}
		if err == nil && paths.Exists(from) {
			err = r.PutBack(ctx, from, to)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
