package guest

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"golang.org/x/sys/unix"
)

// thread runs functions on one thread of the system, as capabilities and mounts belong to threads.
type thread chan func()

func startThread() thread {
	t := make(thread)
	go func() {
		runtime.LockOSThread() // for good, so that no other goroutine gets it
		for job := range t {
			job()
		}
	}()
	return t
}

func (t thread) do(job func()) {
	done := make(chan struct{})
	t <- func() {
		defer close(done)
		job()
	}
	<-done
}

// The first thread must keep what new ones are made from, so it is never one of those.
func init() {
	if os.Getpid() == 1 {
		runtime.LockOSThread()
	}
}

// withhold keeps capabilities from the programs that this thread starts. It does nothing in a guest that cannot seclude.
func withhold(capabilities ...int) error {
	header := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	var sets [2]unix.CapUserData
	if err := unix.Capget(&header, &sets[0]); err != nil || sets[0].Effective&(1<<unix.CAP_SYS_ADMIN) == 0 {
		return err
	}
	for _, capability := range capabilities {
		sets[0].Inheritable &^= 1 << capability
		if err := unix.Prctl(unix.PR_CAPBSET_DROP, uintptr(capability), 0, 0, 0); err != nil {
			return err
		}
	}
	return unix.Capset(&header, &sets[0])
}

// seclude gives this thread mounts of its own, with new folders in the place of these.
func seclude(folders []string) error {
	// Others could move or remove a folder from under its mount, unless it is a mount for them too.
	var pinned []string
	for _, folder := range folders {
		if parent := filepath.Dir(folder); parent != "/" {
			pinned = append(pinned, parent)
		}
		pinned = append(pinned, folder)
	}
	for _, dir := range pinned {
		if err := unix.Mount(dir, dir, "", unix.MS_BIND|unix.MS_REC, ""); err != nil {
			return err
		}
		if info, err := os.Lstat(dir); err != nil || !info.IsDir() {
			return fmt.Errorf("%s is no folder", dir)
		}
	}
	if err := cmp.Or(unix.Unshare(unix.CLONE_NEWNS), unix.Mount("", "/", "", unix.MS_REC|unix.MS_SLAVE, "")); err != nil {
		return err
	}
	for _, folder := range folders {
		if err := unix.Mount("tmpfs", folder, "tmpfs", 0, "mode=777"); err != nil {
			return err
		}
	}
	return withhold(unix.CAP_SYS_ADMIN)
}
