// Package tarball moves files between places that do not trust each other. Nothing that it unpacks can
// land outside its folder, or pass its limits.
package tarball

import (
	"archive/tar"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Pack writes a file or a folder, under the name ".". If that is a link it is followed. The links
// inside are kept as links, and what matches a pattern of exclude is left out.
func Pack(w io.Writer, source string, exclude []string) error {
	source, err := filepath.EvalSymlinks(source)
	if err != nil {
		return err
	}
	out := tar.NewWriter(w)
	err = filepath.Walk(source, func(file string, info fs.FileInfo, err error) error {
		name, _ := filepath.Rel(source, file)
		switch excluded := isExcluded(name, exclude); {
		case err != nil:
			return err
		case excluded && info.IsDir():
			return filepath.SkipDir
		case excluded, info.Mode().Type()&^(fs.ModeDir|fs.ModeSymlink) != 0: // such as a socket
			return nil
		default:
			return add(out, name, file, info)
		}
	})
	if err != nil {
		return err
	}
	return out.Close()
}

// Remove deletes what Pack would write, as far as it can. A folder that is the source stays.
func Remove(source string, exclude []string) {
	var files []string
	_ = filepath.WalkDir(source, func(file string, entry fs.DirEntry, err error) error {
		switch name, _ := filepath.Rel(source, file); {
		case err != nil, name == "." && entry.IsDir():
		case !isExcluded(name, exclude):
			files = append(files, file)
		case entry.IsDir():
			return filepath.SkipDir
		}
		return nil
	})
	for _, file := range slices.Backward(files) {
		_ = os.Remove(file) // a folder with something excluded in it stays
	}
}

// isExcluded matches as tar's --exclude does: from the start of any part of the name.
func isExcluded(name string, patterns []string) bool {
	for more := name != "."; more; _, name, more = strings.Cut(name, "/") {
		if slices.ContainsFunc(patterns, func(pattern string) bool {
			matched, _ := path.Match(path.Clean(pattern), name)
			return matched
		}) {
			return true
		}
	}
	return false
}

func add(out *tar.Writer, name, file string, info fs.FileInfo) error {
	header := &tar.Header{Name: name, Mode: int64(info.Mode().Perm()), ModTime: info.ModTime(), Typeflag: tar.TypeDir}
	switch {
	case info.IsDir():
		return out.WriteHeader(header)
	case info.Mode().Type() == fs.ModeSymlink:
		header.Typeflag = tar.TypeSymlink
		header.Linkname, _ = os.Readlink(file)
		return out.WriteHeader(header)
	}
	content, err := os.Open(file)
	if err != nil {
		return err
	}
	defer content.Close()
	header.Typeflag = tar.TypeReg
	header.Size = info.Size()
	if err := out.WriteHeader(header); err != nil {
		return err
	}
	_, err = io.CopyN(out, content, header.Size)
	return err
}
