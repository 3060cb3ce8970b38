package bwrap

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"trapstreet/internal/base/filecopy"
	"trapstreet/internal/base/paths"
)

// protect keeps steps from changing what a path leads to. What exists is mounted read-only.
// A link on the way, or a name that is missing, cannot be: its folder is shadowed instead.
func (b *Backend) protect(path string) {
	links, end, exists := paths.Trace(path)
	for _, link := range links {
		b.guard(link.At)
	}
	if !exists {
		b.guard(end)
	}
	if !exists || !b.view.canWrite(end) {
		return
	}
	for i, m := range b.view.mounts {
		if paths.Within(end, m.at) {
			b.view.mounts[i].writable = false
		}
	}
	if slices.Contains(b.policy.Write, end) { // steps count on making files there
		b.view.extend(end)
	} else {
		b.view.pin(filepath.Dir(end))
		b.view.bind(end, end, false)
	}
}

func (b *Backend) guard(path string) {
	if dir := filepath.Dir(path); b.view.canWrite(dir) {
		b.view.pin(dir)
		b.guarded[dir] = append(b.guarded[dir], filepath.Base(path))
	}
}

// shadow stands in for a writable folder during one case. It has the same entries, as hard links
// and mounts, so changes to their content are real at once. Changes to the names wait for commit.
type shadow struct {
	dir, copy string
	// fixed are the names whose changes are dropped, and linked the files as they were at first.
	fixed  map[string]bool
	linked map[string]fs.FileInfo
}

func newShadow(v *view, dir, at string, guarded []string) (shadow, error) {
	s := shadow{dir, at, map[string]bool{}, map[string]fs.FileInfo{}}
	entries, err := os.ReadDir(dir)
	if err == nil {
		err = os.Mkdir(at, 0o777)
	}
	if err != nil {
		return s, err
	}
	for _, entry := range entries {
		name := entry.Name()
		switch path := filepath.Join(dir, name); {
		case v.holder(path).at == path:
		case !entry.IsDir() && os.Link(path, filepath.Join(at, name)) == nil:
			s.linked[name], _ = os.Lstat(filepath.Join(at, name))
			continue
		case entry.Type() == fs.ModeSymlink:
			_ = filecopy.Tree(path, filepath.Join(at, name)) // another case may have just removed it
		default:
			v.bind(path, path, true)
		}
		s.fixed[name] = true
	}
	for _, name := range guarded {
		s.fixed[name] = true
	}
	v.bind(at, dir, true)
	return s, nil
}

// commit makes the case's new, replaced and removed entries real. Where cases that ran at the same
// time made the same folder, the first one's stays.
func (s shadow) commit() {
	entries, _ := os.ReadDir(s.copy)
	for _, entry := range entries {
		name := entry.Name()
		now, _ := entry.Info()
		before := s.linked[name]
		delete(s.linked, name)
		if s.fixed[name] || os.SameFile(before, now) {
			continue
		}
		from := filepath.Join(s.copy, name)
		to := filepath.Join(s.dir, name)
		if errors.Is(os.Rename(from, to), syscall.EXDEV) && !paths.Exists(to) {
			_ = filecopy.Tree(from, to)
		}
	}
	for name := range s.linked {
		if !s.fixed[name] {
			_ = os.Remove(filepath.Join(s.dir, name))
		}
	}
}

func isAbsentOrEmpty(dir string) bool {
	info, err := os.Lstat(dir)
	if err != nil || !info.IsDir() {
		return err != nil
	}
	entries, _ := os.ReadDir(dir)
	return len(entries) == 0
}

// reserve makes an empty folder for a mask to be mounted on. Removing it would take the mask from
// every sandbox, so each holds a lock on it, and the last one to let go removes it.
func reserve(dir string) (release func(), err error) {
	for {
		if err := os.Mkdir(dir, 0o777); err != nil && !errors.Is(err, fs.ErrExist) {
			return nil, err
		}
		file, err := os.Open(dir)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return nil, err
		}
		_ = syscall.Flock(int(file.Fd()), syscall.LOCK_SH)
		held, _ := file.Stat()
		if now, _ := os.Stat(dir); os.SameFile(held, now) {
			return func() {
				if syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) == nil {
					_ = syscall.Rmdir(dir)
				}
				_ = file.Close()
			}, nil
		}
		_ = file.Close()
	}
}
