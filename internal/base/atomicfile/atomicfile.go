// Package atomicfile writes files that are whole or unchanged, even after a power cut.
package atomicfile

import (
	"bufio"
	"io"
	"io/fs"
	"path/filepath"

	"github.com/google/renameio/v2"
)

// Write replaces the file at path with what write produces. Until it is whole, the new file is
// in tempDir, which must be on the same file system.
func Write(path, tempDir string, mode fs.FileMode, write func(io.Writer) error) error {
	file, err := renameio.NewPendingFile(path, renameio.WithTempDir(tempDir), renameio.WithPermissions(mode))
	if err != nil {
		return err
	}
	defer func() { _ = file.Cleanup() }()
	buffered := bufio.NewWriter(file)
	if err := write(buffered); err != nil {
		return err
	}
	if err := buffered.Flush(); err != nil {
		return err
	}
	return file.CloseAtomicallyReplace()
}

// WritePrivate replaces a file with one that only its owner can read.
func WritePrivate(path string, content []byte) error {
	return Write(path, filepath.Dir(path), 0o600, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}
