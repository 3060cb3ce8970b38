// Package machine tells a failure of this computer from a failure of the program that met it.
package machine

import (
	"errors"
	"math"
	"os"
	"syscall"
)

// FilesRemedy goes with an error that IsOutOfFiles.
const FilesRemedy = "use fewer jobs, or raise the limit with ulimit -n"

// IsOutOfFiles reports whether an error is for lack of descriptors, or of the kernel's buffers.
func IsOutOfFiles(err error) bool {
	return errors.Is(err, syscall.EMFILE) || errors.Is(err, syscall.ENFILE) || errors.Is(err, syscall.ENOBUFS)
}

// OpenFileLimit is how many files and connections this process may have open.
func OpenFileLimit() int {
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) != nil {
		return math.MaxInt32
	}
	return int(min(limit.Cur, math.MaxInt32))
}

// Room returns the bytes that are free on a path's disk, and its size. With no free inode, nothing is free.
func Room(path string) (free, size uint64) {
	var disk syscall.Statfs_t
	if syscall.Statfs(path, &disk) != nil || disk.Blocks == 0 {
		return math.MaxUint64, math.MaxUint64
	}
	if disk.Files > 0 && disk.Ffree == 0 {
		disk.Bavail = 0
	}
	if os.Geteuid() == 0 && disk.Bavail == 0 && disk.Ffree > 0 { // root may use the reserve
		disk.Bavail = disk.Bfree
	}
	return disk.Bavail * uint64(disk.Bsize), disk.Blocks * uint64(disk.Bsize)
}
