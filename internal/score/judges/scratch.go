package judges

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"trapstreet/internal/base/filecopy"
	"trapstreet/internal/base/filehash"
	"trapstreet/internal/base/paths"
	"trapstreet/internal/score/judges/testrun"
	"trapstreet/internal/solvers/changes"
	"trapstreet/internal/task"
)

// work is what a solution hands to the tests.
type work struct {
	outputs filehash.Listing
	edits   changes.Record
	// code is saved as the answer's file, unless it is empty.
	code, answerFile string
	// leftOut names what does not count, as it would replace or steer the tests.
	leftOut []string
}

// workFor takes what counts of a solution's outputs.
func workFor(suite *testrun.Tests, c Input, edits changes.Record) work {
	w := work{outputs: filehash.List(c.OutputsDir)}
	listed := w.outputs.Files
	w.outputs.Files = nil
	for _, file := range listed {
		source := w.outputs.Path(file.Name)
		switch {
		case file.Name == changes.File:
		case !paths.Within(paths.Resolved(c.OutputsDir), paths.Resolved(source)): // a link to what the sandbox is there to hide
		case suite.Counts(file.Name, source):
			w.outputs.Files = append(w.outputs.Files, file)
		default:
			w.leftOut = append(w.leftOut, file.Name)
		}
	}
	for _, change := range edits.Changes {
		if suite.Counts(change.Name, "") {
			w.edits.Changes = append(w.edits.Changes, change)
		} else if change.Kind == changes.Deleted || change.Link != "" {
			w.leftOut = append(w.leftOut, change.Name)
		}
	}
	return w
}

// names are those of the solution's files in the scratch folder.
func (w work) names(c task.Case) (names []string) {
	for _, file := range w.outputs.Files {
		if !c.Expected.Has(file.Name) {
			names = append(names, file.Name)
		}
	}
	return append(names, filepath.Clean(w.answerFile))
}

// layOut fills the scratch folder. Each layer replaces what is in its way, so the tests are always the task's.
func (w work) layOut(root *os.Root, c task.Case) error {
	scratch := root.Name()
	defer w.edits.Add(root) // last, so that nothing is written through a link
	if err := errors.Join(lay(scratch, c.Inputs.Listing), w.edits.Remove(root), lay(scratch, w.outputs)); err != nil {
		return err
	}
	if strings.TrimSpace(w.code) != "" {
		path, err := clearWay(scratch, w.answerFile)
		if err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(w.code+"\n"), 0o777); err != nil {
			return err
		}
	}
	expected := c.Expected.Listing
	expected.Files = slices.DeleteFunc(slices.Clone(expected.Files), func(file filehash.File) bool { return file.Name == ReferenceFile })
	return lay(scratch, expected)
}

func lay(scratch string, layer filehash.Listing) error {
	for _, file := range layer.Files {
		path, err := clearWay(scratch, file.Name)
		if err != nil {
			return err
		}
		if err := filecopy.File(layer.Path(file.Name), path); err != nil {
			return err
		}
	}
	return nil
}

// clearWay makes room for a file, whatever has its name or that of one of its folders.
func clearWay(scratch, name string) (path string, err error) {
	for dir := filepath.Dir(name); dir != "."; dir = filepath.Dir(dir) {
		path = filepath.Join(scratch, dir)
		if !paths.IsDir(path) {
			_ = os.Remove(path)
		}
	}
	path = filepath.Join(scratch, name)
	return path, errors.Join(os.RemoveAll(path), os.MkdirAll(filepath.Dir(path), 0o777))
}
