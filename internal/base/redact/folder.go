package redact

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"trapstreet/internal/base/buffers"
	"trapstreet/internal/base/filecopy"
)

// InFolder reports whether any file below a folder holds a secret that is masked in this place.
func (k *Keys) InFolder(place Place, dir string) (bool, error) {
	found := false
	err := k.walk(place, dir, func(string, span) error {
		found = true
		return filepath.SkipAll
	})
	return found, err
}

// MaskFiles masks the secrets in a file, or in all files below a folder.
func (k *Keys) MaskFiles(place Place, root string) error {
	return k.walk(place, root, func(path string, found span) error {
		info, err := os.Stat(path)
		if err != nil {
			return err
		}
		// A hard link may be to a file of the user's own, such as the one that holds the key.
		if info.Mode()&0o200 == 0 || info.Sys().(*syscall.Stat_t).Nlink > 1 {
			if err := filecopy.File(path, path+".masked"); err != nil {
				return err
			}
			if err := os.Rename(path+".masked", path); err != nil {
				return err
			}
		}
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		_, err = file.WriteAt(found.mask(), int64(found.start))
		return errors.Join(err, file.Close())
	})
}

// walk follows no link.
func (k *Keys) walk(place Place, root string, found func(path string, at span) error) error {
	if len(k.all()) == 0 {
		return nil
	}
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		var file *os.File
		if err == nil && entry.Type().IsRegular() {
			file, err = os.Open(path)
		}
		if errors.Is(err, fs.ErrPermission) || errors.Is(err, fs.ErrNotExist) { // nor can it be published
			return nil
		}
		if file == nil {
			return err
		}
		defer file.Close()
		return k.scan(place, file, func(at span) error { return found(path, at) })
	})
}

// scan reads a file in pieces, each with room before it for a label and after it for the rest of a secret.
func (k *Keys) scan(place Place, file io.ReaderAt, found func(span) error) error {
	buffer := buffers.Pool{}.Get()
	defer buffers.Pool{}.Put(buffer)
	pieceBytes := len(buffer) - labelBytes - longest - 1
	for piece := 0; ; piece += pieceBytes {
		offset := max(piece-labelBytes, 0)
		n, err := file.ReadAt(buffer, int64(offset))
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		for _, at := range k.find(place, buffer[:n]) {
			at.start += offset
			at.end += offset
			if at.start < piece || at.start >= piece+pieceBytes {
				continue
			}
			if err := found(at); err != nil {
				return err
			}
		}
		if offset+n <= piece+pieceBytes {
			return nil
		}
	}
}
