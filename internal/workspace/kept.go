package workspace

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"trapstreet/internal/base/atomicfile"
	"trapstreet/internal/base/filehash"
	"trapstreet/internal/base/paths"
	"trapstreet/internal/base/redact"
	"trapstreet/internal/base/textfile"
	"trapstreet/internal/base/words"
)

// Kept maps the names of a solution's files to the hashes under which the workspace has their copies.
type Kept map[string]string

// keptFolder lies among the solutions' folders of runs. No key starts with a dot.
const keptFolder = ".files"

// Keep stores a file's content, once however many runs have it, and returns its hash.
func (w Workspace) Keep(content []byte) (string, error) {
	hash := filehash.Bytes(content)
	dir := filepath.Join(w.runsDir(), keptFolder)
	if filehash.Content(filepath.Join(dir, hash)) == hash || paths.Exists(filepath.Join(dir, hash+maskedSuffix)) {
		return hash, nil
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return "", err
	}
	return hash, atomicfile.Write(filepath.Join(dir, hash), dir, 0o600, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}

// maskedSuffix marks a copy that stands in for the one with that hash, which proved to hold a key. Its first line is the hash of the rest.
const maskedSuffix = ".masked"

// MaskKept takes out of these copies the keys that were not known when they were made. Every run that has one of them gets the masked text.
func (w Workspace) MaskKept(kept Kept, keys *redact.Keys) error {
	dir := filepath.Join(w.runsDir(), keptFolder)
	for _, hash := range kept {
		content, _ := readKept(dir, hash)
		text, err := textfile.Decode(content)
		if _, holdsKey := keys.Find(redact.Answer, text); err != nil || !holdsKey {
			continue
		}
		masked := keys.Masked(redact.Answer, text)
		path := filepath.Join(dir, hash)
		if err := atomicfile.WritePrivate(path+maskedSuffix, fmt.Appendf(nil, "%s\n%s", filehash.Bytes(masked), masked)); err != nil {
			return err
		}
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// readKept checks the hash, so nothing else that a stranger's workspace leads to can be read through it.
func readKept(dir, hash string) (content []byte, found bool) {
	path := filepath.Join(dir, filepath.Base(hash))
	text := Head(path, 1<<20).Text
	if masked := Head(path+maskedSuffix, 1<<20); masked.Size > 0 {
		hash, text, _ = strings.Cut(masked.Text, "\n")
	}
	return []byte(text), filehash.Bytes([]byte(text)) == hash
}

// KeepAgain stores the files of a run from another workspace: that one's copies, or else the solution's own if they are unchanged.
func (w Workspace) KeepAgain(kept Kept, run RunDir, solutionDir string) error {
	for name, hash := range kept {
		content, found := run.keptContent(hash)
		if !found {
			content = []byte(Head(filepath.Join(solutionDir, name), 1<<20).Text)
		}
		if filehash.Bytes(content) != hash {
			continue
		}
		if _, err := w.Keep(content); err != nil {
			return err
		}
	}
	return nil
}

func (r RunDir) keptContent(hash string) (content []byte, found bool) {
	dir, _ := filepath.Abs(r.Dir)
	for dir = paths.Resolved(dir); dir != "/" && !paths.IsDir(filepath.Join(dir, keptFolder)); {
		dir = filepath.Dir(dir)
	}
	return readKept(filepath.Join(dir, keptFolder), hash)
}

// File returns one of the solution's files as it was in this run. Masked is set when keys were taken out of it.
func (r RunDir) File(name string) (content []byte, masked bool, err error) {
	record, _ := r.PlanRecord()
	names := slices.Sorted(maps.Keys(record.Kept))
	name = filepath.Clean(name)
	// The user may name it from another folder than the solution's.
	if alike := slices.DeleteFunc(slices.Clone(names), func(other string) bool {
		return !strings.HasSuffix("/"+other, "/"+name) && !strings.HasSuffix(name, "/"+other)
	}); record.Kept[name] == "" && len(alike) == 1 {
		name = alike[0]
	}
	hash, original := record.Kept[name], record.Solution.Files[name]
	switch content, found := r.keptContent(hash); {
	case found:
		return content, filehash.Bytes(content) != cmp.Or(original, hash), nil
	case hash != "":
		return nil, false, fmt.Errorf("the copy of %s is missing or damaged\nit was in the folder runs/%s of the run's workspace", name, keptFolder)
	case original != "" && len(names) > 0:
		return nil, false, fmt.Errorf("run %s did not keep %s\nruns keep text files of up to 256 KiB, and no dotenv files or keys", r.ID, name)
	case len(names) == 0:
		return nil, false, fmt.Errorf("run %s kept no files", r.ID)
	default:
		return nil, false, fmt.Errorf("run %s has no file %q%s\nit kept: %s", r.ID, name, words.DidYouMean(name, names), words.Some(names))
	}
}

// ForgetUnused removes the copies that no run has any more.
func (w Workspace) ForgetUnused() (err error) {
	dir := filepath.Join(w.runsDir(), keptFolder)
	used := map[string]bool{}
	entries, _ := os.ReadDir(dir)
	for _, run := range w.RunDirs("", "") {
		record, _ := run.PlanRecord()
		for _, hash := range record.Kept {
			used[hash] = true
		}
	}
	for _, entry := range entries {
		if !used[strings.TrimSuffix(entry.Name(), maskedSuffix)] && paths.Resolved(dir) == dir {
			err = errors.Join(err, os.Remove(filepath.Join(dir, entry.Name())))
		}
	}
	return err
}
