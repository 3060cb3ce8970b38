package tarball

import (
	"archive/tar"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"trapstreet/internal/base/paths"

	"github.com/dustin/go-humanize"
)

// Limits bound what is unpacked.
type Limits struct{ Bytes, Files int64 }

// Unpacker writes entries into a folder, and counts them against its limits.
type Unpacker struct {
	Root *os.Root
	Limits
	used Limits
}

// Unpack makes dest from what Pack wrote. Keep may change an entry, and leaves it out by returning false.
func Unpack(r io.Reader, dest string, limits Limits, keep func(*tar.Header) bool) error {
	in := tar.NewReader(r)
	header, err := in.Next()
	if err != nil { // before anything is made
		return err
	}
	if err := os.MkdirAll(filepath.Dir(dest), 0o777); err != nil {
		return err
	}
	root, err := os.OpenRoot(filepath.Dir(dest))
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	for u := (&Unpacker{Root: root, Limits: limits}); !errors.Is(err, io.EOF); header, err = in.Next() {
		if err == nil && (!filepath.IsLocal(header.Name) || header.Typeflag == tar.TypeLink) {
			err = leadsOut(header.Name)
		}
		if err == nil && keep(header) {
			header.Name = path.Join(filepath.Base(dest), header.Name)
			err = u.Add(header, in)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// StaysInside reports whether an entry is no link, or one that cannot lead out of the archive.
func StaysInside(header *tar.Header) bool {
	return header.Typeflag != tar.TypeSymlink || paths.LinkStaysInside(header.Name, header.Linkname)
}

func leadsOut(name string) error { return fmt.Errorf("%.200q leads out of its folder", name) }

// Add writes an entry in the place of any that has its name, except that folders are merged. Devices are left
// out, and so is what would let a program run as another user.
func (u *Unpacker) Add(header *tar.Header, content io.Reader) error {
	name := strings.TrimLeft(header.Name, "/")
	name = path.Clean(name)
	if !filepath.IsLocal(name) {
		return leadsOut(header.Name)
	}
	u.used.Files++
	switch {
	case header.Size > u.Bytes-u.used.Bytes:
		return OverLimit(humanize.IBytes(uint64(u.Bytes)))
	case u.used.Files > u.Files:
		return OverLimit(humanize.Comma(u.Files) + " files")
	}
	u.used.Bytes += max(header.Size, 0)
	err := u.write(name, header, content)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok && strings.Contains(pathErr.Err.Error(), "escapes") {
		return leadsOut(header.Name)
	}
	return err
}

// OverLimit is the error for unpacking more than a limit.
type OverLimit string

func (limit OverLimit) Error() string { return "it unpacks to more than the limit of " + string(limit) }

func (u *Unpacker) write(name string, header *tar.Header, content io.Reader) error {
	isDir := header.Typeflag == tar.TypeDir
	mode := fs.FileMode(header.Mode).Perm()
	old, err := u.Root.Lstat(name)
	if err != nil {
		err = u.Root.MkdirAll(path.Dir(name), 0o755)
	} else if !isDir || !old.IsDir() {
		err = u.Root.RemoveAll(name)
	}
	if err != nil {
		return err
	}
	switch header.Typeflag {
	case tar.TypeDir: // which its owner can always fill and remove
		if header.FileInfo().Mode()&fs.ModeSticky != 0 {
			mode |= fs.ModeSticky
		}
		return cmp.Or(u.Root.MkdirAll(name, 0o700), u.Root.Chmod(name, mode|0o700))
	case tar.TypeSymlink:
		return u.Root.Symlink(header.Linkname, name)
	case tar.TypeLink:
		if target := path.Clean(strings.TrimLeft(header.Linkname, "/")); filepath.IsLocal(target) {
			return u.Root.Link(target, name)
		}
		return leadsOut(header.Name)
	case tar.TypeReg, tar.TypeGNUSparse:
		file, err := u.Root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if err != nil {
			return err
		}
		_, err = io.Copy(file, content)
		return cmp.Or(err, file.Chmod(mode), file.Close(), u.Root.Chtimes(name, header.ModTime, header.ModTime))
	default:
		return nil
	}
}
