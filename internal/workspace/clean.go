package workspace

import (
	"errors"
	"os"
	"path/filepath"
	"time"

	"trapstreet/internal/base/atomicfile"
	"trapstreet/internal/base/filecopy"
)

// Remove deletes a run for good. Its report goes first, so that a run which is half removed does not pass for finished.
func (w Workspace) Remove(run RunDir) error {
	_ = os.Remove(run.ReportPath())
	_ = os.Remove(run.StatePath(headerFile))
	link := filepath.Join(w.Root, run.Alias, run.ID)
	if target, err := filepath.EvalSymlinks(link); err == nil && target == run.Dir && link != run.Dir {
		_ = os.Remove(link)
	}
	return errors.Join(filecopy.RemoveTree(run.Dir), w.forgetPairs(run))
}

// Sweep removes the replies and copies that were begun before a time, and never finished.
func (w Workspace) Sweep(before time.Time) {
	atomicfile.Sweep(w.CacheDir(), before)
	atomicfile.Sweep(filepath.Join(w.runsDir(), keptFolder), before)
}
