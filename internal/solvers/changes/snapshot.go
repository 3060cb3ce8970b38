package changes

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// The content of small files is held for the diff. Any other counts as changed when its size or time has.
const (
	largestHeld = 256 << 10
	mostHeld    = 32 << 20
)

// Snapshot is a folder as it was before a program ran.
type Snapshot struct {
	dir string
	// foreign are paths that may lie inside dir without being the program's work.
	foreign []string
	entries map[string]entry
}

type entry struct {
	mode           fs.FileMode
	size, modified int64
	link           string
	// content is nil unless it is held.
	content []byte
	// hasEntries is set for a folder that is not empty, and unread for one that could not be listed.
	hasEntries, unread bool
}

// Take notes the state of a folder, and refuses one with more than mostEntries.
func Take(dir string, mostEntries int, foreign ...string) (*Snapshot, error) {
	s := &Snapshot{dir: dir, foreign: foreign}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer func() { _ = root.Close() }()
	if s.entries, err = s.list(mostEntries, func(string) bool { return false }); err != nil {
		return nil, err
	}
	room := int64(mostHeld)
	for _, name := range sortedNames(s.entries) {
		if e := s.entries[name]; e.mode.IsRegular() && e.size <= min(largestHeld, room) && !isInGit(name) {
			e.content, _ = readFile(root, name, largestHeld)
			s.entries[name], room = e, room-e.size
		}
	}
	return s, nil
}

// list follows no link. The names of folders end in a slash.
func (s *Snapshot) list(most int, skipFolder func(name string) bool) (map[string]entry, error) {
	entries := map[string]entry{}
	var walk func(folder string) (entry, error)
	walk = func(folder string) (entry, error) {
		children, err := os.ReadDir(filepath.Join(s.dir, folder))
		self := entry{mode: fs.ModeDir, unread: err != nil}
		for _, child := range children {
			name := folder + child.Name()
			path := filepath.Join(s.dir, name)
			info, err := child.Info()
			self.hasEntries = true
			if len(entries) >= most {
				return self, fmt.Errorf("it holds more than %d files and folders", most)
			}
			switch {
			case errors.Is(err, fs.ErrNotExist), name == File, slices.Contains(s.foreign, path):
			case child.Name() == "__pycache__", child.Name() == ".DS_Store":
			case err != nil:
				self.unread = true
			case info.IsDir() && skipFolder(name+"/"):
				entries[name+"/"] = entry{mode: fs.ModeDir}
			case info.IsDir():
				if entries[name+"/"], err = walk(name + "/"); err != nil {
					return self, err
				}
			case info.Mode().IsRegular():
				entries[name] = entry{mode: info.Mode().Perm(), size: info.Size(), modified: info.ModTime().UnixNano()}
			case info.Mode().Type() == fs.ModeSymlink:
				target, _ := os.Readlink(path)
				entries[name] = entry{mode: fs.ModeSymlink, link: target}
			}
		}
		return self, nil
	}
	top, err := walk("")
	if top.unread {
		err = errors.New("it cannot be read")
	}
	return entries, err
}

func isInGit(name string) bool { return strings.Contains("/"+name, "/.git/") }

// openFile opens nothing but a regular file, whatever has taken its place since it was listed.
func openFile(root *os.Root, name string) (*os.File, error) {
	file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return nil, errors.Join(errors.New("it is not a file"), file.Close())
	}
	return file, nil
}

func readFile(root *os.Root, name string, limit int64) ([]byte, error) {
	file, err := openFile(root, name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, limit+1))
	if int64(len(content)) > limit {
		return nil, errors.New("it is too large")
	}
	return content, err
}
