// Package filelock keeps processes apart with locks that the kernel drops when their holder dies.
package filelock

import (
	"context"
	"errors"
	"os"
	"syscall"
	"time"
)

const retryEvery = 20 * time.Millisecond

// Lock waits until it holds the lock on an open file or folder. Closing the file releases it.
// On a file system without locks it succeeds at once: working unguarded beats not working.
func Lock(ctx context.Context, file *os.File) error {
	for isTaken(file, syscall.LOCK_EX) {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(retryEvery):
		}
	}
	return nil
}

// With runs work while holding the lock on an existing file or folder.
func With(ctx context.Context, path string, work func() error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := Lock(ctx, file); err != nil {
		return err
	}
	return work()
}

// Held reports whether some process holds the lock on path.
func Held(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	return isTaken(file, syscall.LOCK_SH)
}

func isTaken(file *os.File, how int) bool {
	err := syscall.Flock(int(file.Fd()), how|syscall.LOCK_NB)
	return errors.Is(err, syscall.EWOULDBLOCK) || errors.Is(err, syscall.EINTR)
}
