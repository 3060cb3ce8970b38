package task

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"trapstreet/internal/base/filecopy"
	"trapstreet/internal/base/parallel"
	"trapstreet/internal/base/paths"
	"trapstreet/internal/config"
)

// Case is one case of a task, of whichever kind.
type Case struct {
	config.CaseEntry
	// Expected has no Dir where the case has no such folder.
	Inputs, Expected Files
	// Env is nil for a case that runs in the run's own environment.
	Env *Environment
	// Verifier is nil for a case that the task's judge scores.
	Verifier *Verifier

	// lacksFolder is set when Inputs.Dir is only where its inputs would be.
	lacksFolder bool
	// hasIdleFolder is set for an inline case that has a folder of inputs too.
	hasIdleFolder bool
}

// List returns some of the task's cases, with their files as they are now. The paths have their links resolved.
func (t *Task) List(selected []Case) []Case {
	inputs := paths.Resolved(t.InputsDir())
	expected := paths.Resolved(t.ExpectedDir())
	cases := slices.Clone(selected)
	parallel.OnAllCores(len(cases), func(i int) {
		c := &cases[i]
		switch {
		case c.Env != nil:
			c.Inputs = InFolder(c.Env.Dir, harborInputs...)
			c.Expected = InFolder(c.Env.TestsDir())
		case c.Inline != nil && config.ValidID(c.ID):
			c.hasIdleFolder = paths.IsDir(filepath.Join(inputs, c.ID))
			if c.Inline.Expected == nil {
				c.Expected = listFolder(expected, c.ID)
			}
		case c.Inputs.texts == nil && config.ValidID(c.ID):
			c.Inputs = listFolder(inputs, c.ID)
			c.Expected = listFolder(expected, c.ID)
			if c.Inputs.Dir == "" {
				c.lacksFolder = true
				c.Inputs.Dir = filepath.Join(inputs, c.ID)
			}
		}
		c.Expected.withheld = t.hashChecks(*c)
	})
	return cases
}

func listFolder(parent, id string) Files {
	dir := filepath.Join(parent, id)
	info, err := os.Lstat(dir)
	if err == nil && (!info.IsDir() || strings.Contains(id, "/")) {
		dir, err = paths.ResolveDir(dir)
	}
	if err != nil {
		return Files{}
	}
	return InFolder(dir)
}

// FoldersOf returns those that hold a case's files, as paths from the task's folder if the task is not on disk.
func (t *Task) FoldersOf(c Case) []string {
	if c.Env != nil {
		return []string{path.Join(c.Env.Dir, "environment"), c.Env.TestsDir(), path.Join(c.Env.Dir, "steps")}
	}
	return []string{path.Join(t.Dir, t.Inputs, c.ID), path.Join(t.Dir, t.Expected, c.ID)}
}

// OnDisk returns the case for a process to read. Files that are in memory are written below tempDir, until remove is called.
func (c Case) OnDisk(tempDir string) (_ Case, remove func(), err error) {
	if !c.Inputs.isOnlyInMemory() && !c.Expected.isOnlyInMemory() {
		return c, func() {}, nil
	}
	dir, err := os.MkdirTemp(tempDir, "case-")
	if err != nil {
		return c, nil, err
	}
	remove = func() { _ = filecopy.RemoveTree(dir) }
	var errInputs, errExpected error
	c.Inputs, errInputs = c.Inputs.writeOut(filepath.Join(dir, "inputs"))
	c.Expected, errExpected = c.Expected.writeOut(filepath.Join(dir, "expected"))
	if err := cmp.Or(errInputs, errExpected); err != nil {
		remove()
		return c, nil, err
	}
	return c, remove, nil
}

// WithoutExpected returns the case as a solution may have it.
func (c Case) WithoutExpected() Case {
	c.Expected = Files{}
	c.Checks = nil
	return c
}

// StdinPath is the path of the input with this name, or "" for no name. The case must be on disk.
func (c Case) StdinPath(name string) string {
	switch {
	case c.Env != nil && name == QuestionFile:
		return c.Env.Question()
	case name == "" || filepath.IsAbs(name):
		return name
	default:
		return filepath.Join(c.Inputs.Dir, name)
	}
}

// ChangedFiles names the cases' files that are no longer as they were listed.
func ChangedFiles(t *Task, cases []Case) []string {
	changed := make([][]string, len(cases))
	parallel.OnAllCores(len(cases), func(i int) { changed[i] = slices.Concat(cases[i].Inputs.Changed(), cases[i].Expected.Changed()) })
	var names []string
	for _, path := range slices.Concat(changed...) {
		if rel, err := filepath.Rel(t.Dir, path); err == nil {
			names = append(names, rel)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// IDs lists the ids of cases.
func IDs(cases []Case) []string {
	ids := make([]string, len(cases))
	for i, c := range cases {
		ids[i] = c.ID
	}
	return ids
}
