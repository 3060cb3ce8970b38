// Package paths answers small questions about places on disk.
package paths

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// Exists reports whether a path leads to anything.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// IsDir reports whether a path leads to a folder.
func IsDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// IsExecutable reports whether a path leads to something that is marked as a program.
func IsExecutable(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode()&0o111 != 0
}

// From is what a path means to a process that runs in dir.
func From(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// Within reports whether a clean path is dir, or lies below it. Nothing is within "".
func Within(dir, path string) bool {
	return dir != "" && (path == dir || strings.HasPrefix(path, strings.TrimSuffix(dir, "/")+"/"))
}

// Resolved follows a path's links. A path that leads nowhere stays as it is.
func Resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

// ResolveDir makes the path of an existing folder absolute, with links resolved.
func ResolveDir(path string) (string, error) {
	if !filepath.IsAbs(path) {
		cwd, err := os.Getwd()
		if err != nil {
			return "", err
		}
		// Not filepath.Abs, which would apply ".." before links.
		path = cwd + "/" + path
	}
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return "", err
	}
	if !IsDir(path) {
		return "", errors.New("not a folder")
	}
	return path, nil
}

// Short writes a path relative to the current folder, when that is shorter.
func Short(path string) string {
	cwd, err := os.Getwd()
	if err != nil {
		return path
	}
	if rel, err := filepath.Rel(Resolved(cwd), path); err == nil && len(rel) < len(path) {
		return rel
	}
	return path
}

// Folders lists the folders in dir, and the links to folders, in byte order.
func Folders(dir string) []string {
	entries, _ := os.ReadDir(dir)
	var names []string
	for _, entry := range entries {
		if entry.IsDir() || entry.Type() == fs.ModeSymlink && IsDir(filepath.Join(dir, entry.Name())) {
			names = append(names, entry.Name())
		}
	}
	return names
}

// Link is a symbolic link: where it is, and what it says.
type Link struct{ At, Target string }

// Trace follows an absolute path as the kernel does. It returns the links on the way, and where it
// ends: at the resolved path, or at the first name that does not exist.
func Trace(path string) (links []Link, end string, exists bool) {
	const mostLinks = 40
	end = "/"
	for rest := path; rest != ""; {
		var name string
		name, rest, _ = strings.Cut(rest, "/")
		next := filepath.Join(end, name)
		target, err := os.Readlink(next)
		switch {
		case errors.Is(err, syscall.EINVAL): // it is no link
			end = next
		case err != nil || len(links) == mostLinks:
			return links, next, false
		default:
			links = append(links, Link{next, target})
			rest = target + "/" + rest
			if filepath.IsAbs(target) {
				end = "/"
			}
		}
	}
	return links, end, true
}

// Overlap reports whether one of two clean paths lies within the other.
func Overlap(a, b string) bool { return Within(a, b) || Within(b, a) }

// LinkStaysInside reports whether a link, named from the top of a folder, cannot lead out of it whatever other links there are.
func LinkStaysInside(name, target string) bool {
	// Once a target has gone down, ".." could pass through another link.
	parts := slices.DeleteFunc(strings.Split(target, "/"), func(part string) bool { return part == "." || part == "" })
	down := slices.IndexFunc(parts, func(part string) bool { return part != ".." })
	return target != "" && !filepath.IsAbs(target) && (down < 0 || !slices.Contains(parts[down:], "..")) &&
		filepath.Clean(name) != "." && filepath.IsLocal(filepath.Join(filepath.Dir(filepath.Clean(name)), target))
}

var toolFolders = strings.Fields("node_modules .venv venv .pytest_cache .mypy_cache .ruff_cache .tox .cache")

// IsToolFolder recognises by its name a folder that package managers and test runners leave beside a program's own work.
func IsToolFolder(name string) bool { return slices.Contains(toolFolders, name) }

// Cause is a file's error without its path, for a message that names the file itself.
func Cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
