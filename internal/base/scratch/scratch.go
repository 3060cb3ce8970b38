// Package scratch makes temporary folders that do not outlast a process which is killed.
//
// Each is locked while it is in use. The kernel drops the lock of a process that dies, so Sweep can tell what was left behind.
package scratch

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"trapstreet/internal/base/filecopy"
)

const prefix = "tp-scratch-"

// New makes a folder, which lasts until remove is called.
func New() (dir string, remove func(), _ error) {
	for {
		dir, err := os.MkdirTemp("", prefix)
		if err != nil {
			return "", nil, err
		}
		// A sweep may take it before it is locked.
		held, err := os.Open(dir)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return "", nil, errors.Join(err, os.Remove(dir))
		}
		for errors.Is(syscall.Flock(int(held.Fd()), syscall.LOCK_SH), syscall.EINTR) {
			continue
		}
		remove = func() {
			_ = filecopy.RemoveTree(dir) // or else the next sweep does
			_ = held.Close()
		}
		if _, err := os.Stat(dir); err == nil {
			return dir, remove, nil
		}
		remove()
	}
}

// Sweep removes this user's folders that nothing holds. On a file system without locks, it removes none.
func Sweep() {
	names, _ := fs.Glob(os.DirFS(os.TempDir()), prefix+"*")
	for _, name := range names {
		dir := filepath.Join(os.TempDir(), name)
		file, err := os.OpenFile(dir, os.O_RDONLY|syscall.O_DIRECTORY|syscall.O_NOFOLLOW, 0)
		if err != nil {
			continue
		}
		info, err := file.Stat()
		isOwn := err == nil && int(info.Sys().(*syscall.Stat_t).Uid) == os.Getuid()
		if isOwn && syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) == nil {
			_ = filecopy.RemoveTree(dir)
		}
		_ = file.Close()
	}
}
