// Package atomicfile writes files that are whole or unchanged, even after a power cut.
package atomicfile

import (
	"bufio"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"trapstreet/internal/base/lazyregexp"

	"github.com/google/renameio/v2"
)

// Write replaces the file at path with what write produces. Until it is whole, the new file is
// in tempDir, which must be on the same file system.
func Write(path, tempDir string, mode fs.FileMode, write func(io.Writer) error) error {
	return replace(path, tempDir, mode, write, (*renameio.PendingFile).CloseAtomicallyReplace)
}

// WriteUnsynced does not wait for the disk, so a power cut can damage the file. It is for one with a checksum.
func WriteUnsynced(path, tempDir string, mode fs.FileMode, write func(io.Writer) error) error {
	return replace(path, tempDir, mode, write, func(file *renameio.PendingFile) error {
		if err := file.Close(); err != nil {
			return err
		}
		return os.Rename(file.Name(), path)
	})
}

func replace(path, tempDir string, mode fs.FileMode, write func(io.Writer) error, finish func(*renameio.PendingFile) error) error {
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
	return finish(file)
}

// WritePrivate replaces a file with one that only its owner can read.
func WritePrivate(path string, content []byte) error {
	return Write(path, filepath.Dir(path), 0o600, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}

// pendingName is how renameio and os.CreateTemp(dir, ".…") name a file that is not yet whole.
var pendingName = lazyregexp.New(`^\..*\d$`)

// Sweep removes the files that were begun in tempDir before a time, and never renamed, as when tp was killed.
func Sweep(tempDir string, before time.Time) {
	entries, _ := os.ReadDir(tempDir)
	for _, entry := range entries {
		if !pendingName.MatchString(entry.Name()) {
			continue
		}
		if info, err := entry.Info(); err == nil && info.ModTime().Before(before) {
			_ = os.Remove(filepath.Join(tempDir, entry.Name()))
		}
	}
}
