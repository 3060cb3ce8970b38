package changes

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/paths"
)

// What one case may keep.
const (
	mostChanges   = 10_000
	mostBytes     = 256 << 20
	mostDiffBytes = 2 << 20
)

// Keep copies what has been made or changed since the snapshot to the outputs, and writes the record
// beside it. A folder that has not changed leaves nothing.
func (s *Snapshot) Keep(outputs string) (Record, error) {
	to, err := os.OpenRoot(outputs)
	if err != nil {
		return Record{}, err
	}
	defer func() { _ = to.Close() }()
	k := keeper{before: s.entries, to: to}
	if err := k.compare(s); err != nil {
		k.lacks("the folder cannot be compared: %v", err)
	}
	if len(k.record.Changes) == 0 && k.record.Incomplete == "" {
		return k.record, nil
	}
	return k.record, to.WriteFile(File, append(jsonval.Of(k.record), '\n'), 0o666)
}

// keeper goes through the changes of one folder.
type keeper struct {
	before, after map[string]entry
	from, to      *os.Root
	record        Record
	// copied and diffed count bytes.
	copied, diffed int64
}

func (k *keeper) lacks(format string, args ...any) {
	k.record.Incomplete = cmp.Or(k.record.Incomplete, fmt.Sprintf(format, args...))
}

func (k *keeper) compare(s *Snapshot) (err error) {
	if info, err := os.Lstat(s.dir); err != nil || !info.IsDir() {
		return errors.New("it is gone")
	}
	if k.from, err = os.OpenRoot(s.dir); err != nil {
		return err
	}
	defer func() { _ = k.from.Close() }()
	if k.after, err = s.list(len(k.before)+10*mostChanges, k.isSkipped); err != nil {
		return err
	}
	for _, name := range sortedNames(k.before, k.after) {
		change, differs := k.change(name)
		switch {
		case !differs:
			continue
		case len(k.record.Changes) == mostChanges:
			k.lacks("more than %d files were changed", mostChanges)
			return nil
		case !utf8.ValidString(name + change.Link):
			k.lacks("the name %q is not UTF-8", name)
		case k.after[name].mode.IsRegular() && change.Kind != Deleted:
			if err := k.copy(name); err != nil {
				change.Note = "not kept"
				k.lacks("%s is not kept: %v", name, err)
			}
		}
		k.record.Changes = append(k.record.Changes, change)
	}
	return nil
}

func sortedNames(listings ...map[string]entry) (names []string) {
	for _, listing := range listings {
		names = slices.AppendSeq(names, maps.Keys(listing))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (k *keeper) isSkipped(folder string) bool {
	_, existed := k.before[folder]
	return !existed && paths.IsToolFolder(filepath.Base(folder))
}

// change says what became of a path, if that is worth a line in the record.
func (k *keeper) change(name string) (c Change, differs bool) {
	was, existed := k.before[name]
	is, exists := k.after[name]
	c = Change{Name: name, Kind: Changed, Link: is.link}
	if !existed {
		c.Kind, was.content = Added, []byte{}
	} else if !exists {
		c.Kind, is.content = Deleted, []byte{}
	}
	switch {
	case is.unread && !was.unread:
		k.lacks("%s cannot be read", name)
		return c, false
	case is.mode.IsDir() && k.isSkipped(name):
		return Change{Name: name, Kind: Skipped, Note: "packages and caches are not kept"}, true
	case is.mode.IsDir(), was.mode.IsDir():
		return c, !exists || !existed && !is.hasEntries
	case is.link != "", was.link != "":
		return c, is.link != was.link
	}
	if exists && was.content != nil && is.size <= largestHeld && !isInGit(name) {
		is.content, _ = readFile(k.from, name, largestHeld)
	}
	isHeld := was.content != nil && is.content != nil
	same := c.Kind == Changed && was.size == is.size && (isHeld && bytes.Equal(was.content, is.content) || !isHeld && was.modified == is.modified)
	if c.Kind == Changed && was.mode != is.mode {
		c.Note = fmt.Sprintf("mode %o → %o", was.mode, is.mode)
	}
	switch {
	case same:
		return c, c.Note != ""
	case !isHeld || k.diffed > mostDiffBytes:
		c.Note = cmp.Or(c.Note, "no diff is kept")
	case !isText(was.content) || !isText(is.content):
		c.Note = cmp.Or(c.Note, "binary")
	default:
		c.Diff = udiff.Unified("before", "after", string(was.content), string(is.content))
		k.diffed += int64(len(c.Diff))
	}
	return c, true
}

func isText(content []byte) bool { return utf8.Valid(content) && !bytes.Contains(content, []byte{0}) }

func (k *keeper) copy(name string) error {
	e := k.after[name]
	if k.copied+e.size > mostBytes {
		return fmt.Errorf("the changed files pass the limit of %d MiB", mostBytes>>20)
	}
	source, err := openFile(k.from, name)
	if err != nil {
		return err
	}
	defer source.Close()
	if err := k.to.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	dest, err := k.to.Create(name)
	if err != nil {
		return err
	}
	k.copied += e.size
	_, err = io.Copy(dest, io.LimitReader(source, e.size))
	return errors.Join(err, dest.Chmod(e.mode|0o600), dest.Close())
}
