// Package filecopy copies and removes files and folders as programs leave them: with links,
// special files and folders that are read-only.
package filecopy

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Tree copies a folder's files and folders, and its links as links.
func Tree(from, to string) error { return tree(from, to, File) }

// Share is Tree for files that nobody will write to. They get a second name, where the file system allows that.
func Share(from, to string) error {
	return tree(from, to, func(from, to string) error {
		if os.Link(from, to) == nil {
			return nil
		}
		return File(from, to)
	})
}

func tree(from, to string, copyFile func(from, to string) error) error {
	return filepath.WalkDir(from, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		dest := to + strings.TrimPrefix(path, from)
		switch {
		case entry.IsDir():
			return os.MkdirAll(dest, 0o777)
		case entry.Type() == fs.ModeSymlink:
			target, err := os.Readlink(path)
			if err != nil {
				return err
			}
			return os.Symlink(target, dest)
		case entry.Type().IsRegular():
			return copyFile(path, dest)
		default:
			return nil
		}
	})
}

// File copies a file's content, and whether it is executable.
func File(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	info, err := source.Stat()
	if err != nil {
		return err
	}
	dest, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, info.Mode().Perm()|0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(dest, source)
	return errors.Join(err, dest.Close())
}

// RemoveTree also removes folders that a solution made read-only, as Go's module cache is.
func RemoveTree(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	_ = filepath.WalkDir(dir, func(path string, entry os.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	return os.RemoveAll(dir)
}

// MoveInto moves a folder's entries into another. Folders of the same name are merged, and anything else is replaced.
func MoveInto(from, to string) error {
	entries, err := os.ReadDir(from)
	for _, entry := range entries {
		source, dest := filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name())
		if there, _ := os.Lstat(dest); entry.IsDir() && there != nil && there.IsDir() {
			err = cmp.Or(err, MoveInto(source, dest))
		} else {
			err = cmp.Or(err, RemoveTree(dest), os.Rename(source, dest))
		}
	}
	return err
}
