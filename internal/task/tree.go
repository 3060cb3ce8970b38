package task

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"trapstreet/internal/base/paths"
	"trapstreet/internal/base/textfile"
	"trapstreet/internal/config"
	"trapstreet/internal/gitsrc"
)

// tree is a task's folder, on disk or in a commit. Its paths start from that folder.
type tree interface {
	// name is the folder's own. A whole repository has none, as each clone may have another.
	name() string
	// taskFile returns fs.ErrNotExist where there is no traptask.yaml.
	taskFile() (*config.Task, error)
	has(name string) bool
	folders(dir string) []string
	read(name string, limit int64) ([]byte, error)
	// find returns the first file of this name below a folder, or "".
	find(dir, name string) string
}

// onDisk is the tree of a folder.
type onDisk string

func (d onDisk) path(name string) string         { return filepath.Join(string(d), name) }
func (d onDisk) taskFile() (*config.Task, error) { return config.LoadTask(string(d)) }
func (d onDisk) has(name string) bool            { return paths.Exists(d.path(name)) }
func (d onDisk) folders(dir string) []string     { return paths.Folders(d.path(dir)) }

func (d onDisk) name() string {
	if d.has(".git") {
		return ""
	}
	return filepath.Base(string(d))
}

func (d onDisk) read(name string, limit int64) ([]byte, error) {
	return textfile.Read(d.path(name), limit)
}

func (d onDisk) find(dir, name string) (found string) {
	_ = fs.WalkDir(os.DirFS(string(d)), dir, func(file string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Name() != name {
			return nil
		}
		found = file
		return fs.SkipAll
	})
	return found
}

// committed is the tree of a snapshot.
type committed struct {
	ctx      context.Context
	snapshot gitsrc.Snapshot
	entries  []gitsrc.Entry
	// These are filled when first needed, which a task with a traptask.yaml never does.
	byPath   map[string]gitsrc.Entry
	children map[string][]string
	blobs    map[string]string
}

func (c *committed) name() string {
	return strings.TrimPrefix(path.Base("/"+c.snapshot.Source.Subdir), "/")
}

func (c *committed) taskFile() (*config.Task, error) {
	text, err := c.snapshot.Read(c.ctx, config.TaskFile, config.MaxFileBytes)
	if err != nil {
		return nil, err
	}
	return config.ParseTask(text)
}

func (c *committed) index() {
	if c.byPath != nil {
		return
	}
	c.byPath = map[string]gitsrc.Entry{}
	c.children = map[string][]string{}
	for _, entry := range c.entries {
		c.byPath[entry.Path] = entry
		if entry.IsDir {
			parent := path.Dir(entry.Path)
			c.children[parent] = append(c.children[parent], path.Base(entry.Path))
		}
	}
}

func (c *committed) has(name string) bool {
	c.index()
	_, exists := c.byPath[name]
	return exists
}

// folders are in byte order, as on disk, so that a server and its entrants list the cases alike.
func (c *committed) folders(dir string) []string {
	c.index()
	return slices.Sorted(slices.Values(c.children[path.Clean(dir)]))
}

// read fetches all files of the first one's name at once, as each would be a fetch of its own.
func (c *committed) read(name string, limit int64) ([]byte, error) {
	const mostAtOnce = 32 << 20
	c.index()
	if c.blobs == nil {
		var ids []string
		for _, entry := range c.entries {
			if path.Base(entry.Path) == path.Base(name) && !entry.IsDir && !entry.IsLink {
				ids = append(ids, entry.ID)
			}
		}
		c.blobs, _ = c.snapshot.Blobs(c.ctx, ids, int(limit), mostAtOnce) // what it lacks is read by itself
	}
	if text, isFetched := c.blobs[c.byPath[name].ID]; isFetched {
		return []byte(text), nil
	}
	return c.snapshot.Read(c.ctx, name, limit)
}

func (c *committed) find(dir, name string) string {
	for _, folder := range c.folders(dir) {
		below := path.Join(dir, folder)
		if file := path.Join(below, name); c.has(file) {
			return file
		}
		if file := c.find(below, name); file != "" {
			return file
		}
	}
	return ""
}
