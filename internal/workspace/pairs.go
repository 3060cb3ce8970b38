package workspace

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"trapstreet/internal/base/filecopy"
	"trapstreet/internal/base/filehash"
)

// pairsFolder has a folder for each pair of runs and each judge that has chosen between their answers. Each is a solution with a workspace of its own.
const pairsFolder = ".pairwise"

// mark stands for a run in the name of a folder.
func (r RunDir) mark() string { return filehash.Value([]string{r.Key, r.Alias, r.ID})[:12] }

// PairDir is where one way of judging next against base is kept.
func (w Workspace) PairDir(base, next RunDir, judging any) string {
	return filepath.Join(w.Root, pairsFolder, base.mark()+"-"+next.mark()+"-"+filehash.Value(judging)[:12])
}

// LatestPairing is the newest finished run that judged next against base. Without one it is zero.
func (w Workspace) LatestPairing(base, next RunDir) (latest RunDir) {
	entries, _ := os.ReadDir(filepath.Join(w.Root, pairsFolder))
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), base.mark()+"-"+next.mark()) {
			continue
		}
		run, _ := Series{Workspace: Open(filepath.Join(w.Root, pairsFolder, entry.Name(), DefaultDir))}.Finished(Latest)
		if run.Dir != "" && (latest.Dir == "" || run.Started().After(latest.Started())) {
			latest = run
		}
	}
	return latest
}

// forgetPairs removes those that a run is part of, as they hold its answers.
func (w Workspace) forgetPairs(run RunDir) (err error) {
	entries, _ := os.ReadDir(filepath.Join(w.Root, pairsFolder))
	for _, entry := range entries {
		if slices.Contains(strings.Split(entry.Name(), "-"), run.mark()) {
			err = errors.Join(err, filecopy.RemoveTree(filepath.Join(w.Root, pairsFolder, entry.Name())))
		}
	}
	return err
}
