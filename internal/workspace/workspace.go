// Package workspace lays out the .trap folder, and keeps what a run needs to be resumed.
//
// Each run has a folder, a RunDir, with a Step's folder for each process that it ran. Its .state
// holds a header and a record of the plan, which are replaced whole, and a journal, which is only
// appended to. A step counts once its line is in the journal, and a run is finished once it has a
// report.json, so stopping tp at any moment leaves a run that can go on.
package workspace

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"trapstreet/internal/base/lazyregexp"
	"trapstreet/internal/base/paths"
	"trapstreet/internal/gitsrc"
)

// DefaultDir is the workspace's name in the current folder.
const DefaultDir = ".trap"

const idLayout = "2006-01-02T15:04:05"

// Workspace is a folder of runs and clones.
type Workspace struct {
	// Root is absolute, with links resolved.
	Root string
}

// Open names a workspace without touching it; it need not exist.
func Open(dir string) Workspace {
	if root, err := paths.ResolveDir(dir); err == nil {
		return Workspace{root}
	}
	root, _ := filepath.Abs(dir)
	return Workspace{root}
}

// Create makes the workspace if need be, hidden from git.
func Create(dir string) (Workspace, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return Workspace{}, fmt.Errorf("cannot make the workspace: %w\nchoose another place with --workspace", err)
	}
	w := Open(dir)
	ignore := filepath.Join(w.Root, ".gitignore")
	if paths.Exists(ignore) {
		return w, nil
	}
	// In a folder that holds other things too, only our own are hidden.
	rule := "*\n"
	if entries, _ := os.ReadDir(w.Root); len(entries) > 0 && filepath.Base(w.Root) != DefaultDir && !paths.IsDir(w.runsDir()) {
		rule = "/.gitignore\n/runs/\n/repos/\n/cache/\n/.pairwise/\n/.labels/\n[0-9][0-9][0-9][0-9]-*T*:*:*\n"
	}
	return w, os.WriteFile(ignore, []byte(rule), 0o666)
}

// ReposDir holds the clones of git sources.
func (w Workspace) ReposDir() string { return filepath.Join(w.Root, "repos") }

// CacheDir holds the replies that can be replayed.
func (w Workspace) CacheDir() string { return filepath.Join(w.Root, "cache") }

func (w Workspace) runsDir() string { return filepath.Join(w.Root, "runs") }

var unsafeInKey = lazyregexp.New(`[^A-Za-z0-9._-]+`)

// LocalKey is the key of the solution in a resolved folder.
func LocalKey(dir string) string { return key(filepath.Base(dir), dir) }

// RemoteKey is the key of the solution at a git source, at any revision.
func RemoteKey(source gitsrc.Source) string {
	if source.Subdir == "" {
		return key(source.FolderName(), source.Repo)
	}
	return key(source.FolderName(), source.Repo+"#"+source.Subdir)
}

func key(name, identity string) string {
	name = cmp.Or(strings.Trim(unsafeInKey.ReplaceAllString(name, "-"), "-."), "solution")
	sum := sha256.Sum256([]byte(identity))
	return name + "-" + hex.EncodeToString(sum[:4])
}

// NewRun makes the folder of a run that starts now, with an id that no other run of the task has, and that is not taken.
func (w Workspace) NewRun(key, alias string, now time.Time, taken ...string) (RunDir, error) {
	series := filepath.Join(w.runsDir(), key, alias)
	if err := os.MkdirAll(series, 0o777); err != nil {
		return RunDir{}, err
	}
	for attempt := 0; ; attempt++ {
		id := now.Truncate(time.Second).Add(time.Duration(attempt) * time.Millisecond).Format(idLayout + ".000")
		run := RunDir{Key: key, Alias: alias, ID: strings.TrimSuffix(id, ".000")}
		if slices.Contains(taken, run.ID) {
			continue
		}
		run.Dir = filepath.Join(series, run.ID)
		err := os.Mkdir(run.Dir, 0o777)
		if err == nil {
			if err = w.link(run); err == nil {
				return run, nil
			}
			_ = os.Remove(run.Dir)
		}
		if !errors.Is(err, fs.ErrExist) {
			return RunDir{}, err
		}
	}
}

// link makes <alias>/<id> lead to the run. It fails only when another run has that name:
// the link is a convenience, and some file systems have none.
func (w Workspace) link(run RunDir) error {
	top, _, _ := strings.Cut(run.Alias, "/")
	dir := filepath.Join(w.Root, run.Alias)
	if top == "runs" || top == "repos" || top == "cache" || os.MkdirAll(dir, 0o777) != nil {
		return nil
	}
	target, _ := filepath.Rel(dir, run.Dir)
	if err := os.Symlink(target, filepath.Join(dir, run.ID)); errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

// Discard removes a run that holds nothing worth keeping.
func (w Workspace) Discard(run RunDir) {
	_ = os.Remove(filepath.Join(w.Root, run.Alias, run.ID))
	_ = os.RemoveAll(run.Dir)
}

// IsRunID reports whether a text has the form of a run's id.
func IsRunID(text string) bool {
	_, err := time.Parse(idLayout, text)
	return err == nil
}
