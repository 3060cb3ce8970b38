package workspace

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"trapstreet/internal/base/paths"
)

// CopyTo copies the step's files, and links as links. They are not shared with the original,
// as a judge may write to the outputs. A step whose folder is gone has nothing to copy.
func (s Step) CopyTo(dest Step) error {
	if !paths.IsDir(string(s)) {
		return nil
	}
	return CopyTree(string(s), string(dest))
}

// CopyTree copies a folder's files and folders, and its links as links.
func CopyTree(from, to string) error {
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
			return CopyFile(path, dest)
		default:
			return nil
		}
	})
}

// CopyFile copies a file's content, and whether it is executable.
func CopyFile(from, to string) error {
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
