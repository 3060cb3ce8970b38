package solvers

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"time"

	"trapstreet/internal/base/scratch"

	"trapstreet/internal/base/filecopy"
	"trapstreet/internal/base/filehash"
	"trapstreet/internal/base/paths"
	"trapstreet/internal/solvers/changes"
)

// mostSnapshotted is the number of entries up to which an environment's folder is cheap to compare.
const mostSnapshotted = 5000

// folder is where a program works on a case: an environment's own folder, or a scratch copy of the inputs.
type folder struct {
	// remove is set for a scratch folder.
	remove    func()
	dir       string
	isScratch bool
	before    *changes.Snapshot
}

func openFolder(c Case) (*folder, error) {
	if c.WorkDir != "" {
		return &folder{dir: paths.Resolved(c.WorkDir)}, nil
	}
	dir, remove, err := scratch.New()
	if err != nil {
		return nil, err
	}
	f := &folder{dir: paths.Resolved(dir), isScratch: true, remove: remove}
	if err := copyListing(c.Inputs.Listing, dir); err != nil {
		remove()
		return nil, err
	}
	return f, nil
}

// watch notes the folder's state. What changes from now on is the program's work, but for the foreign paths.
func (f *folder) watch(c Case, foreign ...string) {
	most, err := mostSnapshotted, error(nil)
	if f.isScratch {
		most = math.MaxInt
	}
	switch {
	case c.Outputs == "":
	case f.dir == "/":
		err = errors.New("it is the whole system")
	default:
		f.before, err = changes.Take(f.dir, most, append(foreign, paths.Resolved(c.Outputs))...)
	}
	if err != nil {
		_, _ = fmt.Fprintf(c.Stderr, "no diff is kept of %s: %v\n", f.dir, err)
	}
}

// close keeps the program's work, and removes a scratch copy.
func (f *folder) close(c Case) error {
	if f.isScratch {
		defer f.remove()
	}
	if f.before == nil {
		return nil
	}
	record, err := f.before.Keep(c.Outputs)
	if err != nil && f.isScratch { // a judge would score work that it cannot see
		return fmt.Errorf("cannot keep the changed files: %w", err)
	} else if err != nil {
		record.Incomplete = err.Error()
	}
	if record.Incomplete != "" {
		_, _ = fmt.Fprintln(c.Stderr, "not all changes are kept:", record.Incomplete)
	}
	return nil
}

// inFolder runs work in the case's folder, and keeps what that changes however it ends.
func inFolder(c Case, work func(*folder) (int, error)) (int, error) {
	f, err := openFolder(c)
	if err != nil {
		return ExitConfiguration, err
	}
	code, err := work(f)
	if failure := f.close(c); failure != nil {
		return cmp.Or(code, ExitConfiguration), errors.Join(err, failure)
	}
	return code, err
}

// copyListing copies what links lead to, so that the program cannot write through one. The copies
// keep their times, so that even an edit in the same tick of the clock shows.
func copyListing(files filehash.Listing, to string) error {
	for _, file := range files.Files {
		dest := filepath.Join(to, file.Name)
		if err := os.MkdirAll(filepath.Dir(dest), 0o777); err != nil {
			return err
		}
		if err := cmp.Or(filecopy.File(files.Path(file.Name), dest), os.Chtimes(dest, time.Time{}, time.Unix(0, file.Modified))); err != nil {
			return err
		}
	}
	return nil
}
