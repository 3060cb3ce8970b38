// Package task loads every kind of task into the same cases, from a folder or from a commit. It also says what is wrong with
// their files and whether those have changed, and lays hidden answers over them. Package config reads the traptask.yaml.
package task

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"trapstreet/internal/base/paths"
	"trapstreet/internal/config"
	"trapstreet/internal/gitsrc"
)

// Task is a task's settings and its cases.
type Task struct {
	config.TaskSettings
	// Cases leaves out the skipped ones, which are in Skipped. Their files are not looked at until List.
	Cases, Skipped []Case
}

// ErrNone is the error for a folder that holds no task.
var ErrNone = errors.New("it has no " + config.TaskFile + ", and no case folders in inputs/ or with a " + harborFile)

// Open loads a task that a user has named by its folder or by its file.
func Open(path string) (*Task, error) {
	dir, err := paths.ResolveDir(Folder(path))
	if err != nil {
		return nil, fmt.Errorf("%s: %w\nname a task's folder", path, paths.Cause(err))
	}
	return Load(dir)
}

// Folder returns a task's folder, given that or its file.
func Folder(path string) string {
	if name := filepath.Base(path); name == config.TaskFile || name == harborFile {
		return filepath.Dir(path)
	}
	return path
}

// Load loads the task in a folder, whose path is absolute and has no links.
func Load(dir string) (*Task, error) {
	t, err := find(onDisk(dir), dir)
	here := config.Pos{File: dir}
	if errors.Is(err, ErrNone) {
		return nil, here.Problem("this is not a task: %v\ncheck the task's source", err)
	}
	if err != nil {
		return nil, err
	}
	if !t.HasEnvironments() && !paths.Exists(t.Pos().File) {
		if near := config.Misnamed(dir, config.TaskFile); near != "" {
			t.Warnings = append(t.Warnings, here.Problem("%s is not read, so nothing is scored\nrename it to %s", near, config.TaskFile))
		}
	}
	return t, nil
}

// LoadCommitted loads the task in a snapshot's folder, which has these entries. Its cases cannot be listed.
func LoadCommitted(ctx context.Context, s gitsrc.Snapshot, entries []gitsrc.Entry) (*Task, error) {
	return find(&committed{ctx: ctx, snapshot: s, entries: entries}, "")
}

// find goes by the traptask.yaml. Without one, each folder of inputs is a case, or else each folder with a task.toml.
func find(files tree, dir string) (*Task, error) {
	file, err := files.taskFile()
	if err == nil {
		return &Task{TaskSettings: file.TaskSettings, Cases: casesOf(file.Cases), Skipped: casesOf(file.Skipped)}, nil
	}
	if !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	t := &Task{TaskSettings: config.NewTask(dir).TaskSettings}
	here := config.Pos{File: dir}
	ids := files.folders(t.Inputs)
	switch {
	case len(ids) == 0 || files.has(harborFile):
		t.findHarborCases(files)
	case len(ids) > config.MaxCases:
		return nil, here.Problem("inputs has more than the limit of 1,000,000 cases\nsplit the task")
	default:
		for _, id := range ids {
			t.Cases = append(t.Cases, Case{CaseEntry: config.CaseEntry{ID: id, Pos: here}})
		}
	}
	if len(t.Cases) == 0 {
		return nil, ErrNone
	}
	return t, nil
}

func casesOf(entries []config.CaseEntry) []Case {
	cases := make([]Case, len(entries))
	for i, entry := range entries {
		cases[i] = newCase(entry)
	}
	return cases
}

// HasEnvironments reports whether the task's cases bring their own.
func (t *Task) HasEnvironments() bool { return len(t.Cases) > 0 && t.Cases[0].Env != nil }

// IsScored reports whether the task has a judge or checks, or its cases have verifiers.
func (t *Task) IsScored() bool { return t.HasJudge() || t.HasEnvironments() }

// CheckIDs finds the ids that cannot each have a folder of their own in a run.
func (t *Task) CheckIDs() config.Problems { return config.CheckIDs(t.entries) }

func (t *Task) entries(yield func(config.CaseEntry) bool) {
	for _, c := range t.Cases {
		if !yield(c.CaseEntry) {
			return
		}
	}
}

// CaseProblems are those of cases whose own files are wrong.
func (t *Task) CaseProblems() (problems config.Problems) {
	for _, c := range t.Cases {
		if c.Env != nil && c.Env.Problem != nil {
			problems = append(problems, *c.Env.Problem)
		}
	}
	return problems
}
