// Package changes keeps what a program did to the folder that it worked in.
//
// The files that it made or changed are copied to the case's outputs. What a copy cannot say, such as
// deletions, links and the diff, goes into one hidden file there, since the outputs are all that leaves
// a sandbox. Any solution can write that file, so nothing that reads it trusts its paths.
package changes

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"trapstreet/internal/base/paths"
	"trapstreet/internal/base/words"
)

// File is the name of the record among the outputs.
const File = ".tp-changes.json"

// MaxRecordBytes is the most that is read of a record.
const MaxRecordBytes = 32 << 20

// Record is how a folder differs from what it was.
type Record struct {
	Changes []Change `json:"changes"`
	// Incomplete, if set, says why the outputs do not hold all the changes.
	Incomplete string `json:"incomplete,omitempty"`
}

// Change is what became of one path. The name of a folder ends in a slash.
type Change struct {
	Name string `json:"name"`
	Kind Kind   `json:"kind"`
	// Link is the target, if the path is now a link.
	Link string `json:"link,omitempty"`
	Diff string `json:"diff,omitempty"`
	// Note says what the diff does not show.
	Note string `json:"note,omitempty"`
}

// Kind is a way to change.
type Kind string

// The kinds of change. Skipped is a new folder of installed packages or caches, which is not kept.
const (
	Added   Kind = "added"
	Changed Kind = "changed"
	Deleted Kind = "deleted"
	Skipped Kind = "skipped"
)

// Title names a change for people.
func (c Change) Title() string {
	title := string(c.Kind) + " " + c.Name
	if c.Link != "" {
		title += " → " + c.Link
	}
	if c.Note != "" {
		title += " (" + c.Note + ")"
	}
	return title
}

// Read returns the record among a case's outputs, which is empty if there is none.
func Read(outputs string) (Record, error) {
	root, err := os.OpenRoot(outputs)
	var text []byte
	if err == nil {
		defer func() { _ = root.Close() }()
		text, err = readFile(root, File, MaxRecordBytes)
	}
	switch {
	case outputs == "" || errors.Is(err, fs.ErrNotExist):
		return Record{}, nil
	case err != nil:
		return Record{}, fmt.Errorf("%s among the outputs cannot be read: %w", File, err)
	}
	return Parse(text)
}

// Parse refuses a record that names a path outside its folder.
func Parse(text []byte) (r Record, err error) {
	if err := json.Unmarshal(text, &r); err != nil {
		return Record{}, fmt.Errorf("%s among the outputs is damaged: %w", File, err)
	}
	for _, change := range r.Changes {
		if name := strings.TrimSuffix(change.Name, "/"); !filepath.IsLocal(name) || name != filepath.Clean(name) || name == "." {
			return Record{}, fmt.Errorf("%s among the outputs names %q, which is no path inside the folder", File, words.Short(change.Name, 200))
		}
	}
	return r, nil
}

// Wrote reports whether the program made or changed a file.
func (r Record) Wrote(name string) bool {
	return slices.ContainsFunc(r.Changes, func(c Change) bool { return c.Name == filepath.Clean(name) && c.Kind != Deleted })
}

// Shown is the set of outputs that someone who has seen the diffs need not see again.
func (r Record) Shown() map[string]bool {
	shown := map[string]bool{File: true}
	for _, change := range r.Changes {
		shown[change.Name] = change.Diff != ""
	}
	return shown
}

// Remove takes from a copy of the original folder what was deleted, or replaced by a link.
func (r Record) Remove(root *os.Root) error {
	for _, change := range r.Changes {
		if name := strings.TrimSuffix(change.Name, "/"); change.Kind == Deleted || change.Link != "" {
			if _, err := root.Lstat(name); err != nil {
				continue
			}
			if err := root.RemoveAll(name); err != nil {
				return err
			}
		}
	}
	return nil
}

// Add makes the empty folders, and the links that stay inside the folder. It replaces nothing, and
// must come after all copying, so that no file is written through a link.
func (r Record) Add(root *os.Root) {
	for _, change := range r.Changes {
		dir := filepath.Dir(change.Name)
		switch {
		case change.Kind == Added && strings.HasSuffix(change.Name, "/"):
			_ = root.MkdirAll(dir, 0o777)
		case paths.LinkStaysInside(change.Name, change.Link):
			_ = root.MkdirAll(dir, 0o777)
			_ = root.Symlink(change.Link, change.Name)
		}
	}
}
