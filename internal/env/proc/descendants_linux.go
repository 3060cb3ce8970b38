package proc

import (
	"bytes"
	"errors"
	"os"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// adoptOrphans makes orphaned descendants our children instead of init's, so we can find them.
func adoptOrphans(on bool) {
	var flag uintptr
	if on {
		flag = 1
	}
	_ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, flag, 0, 0, 0)
}

// KillDescendants kills this process's children, and then theirs as they become ours.
func KillDescendants() {
	for giveUp := time.Now().Add(grace); time.Now().Before(giveUp); {
		pid, err := syscall.Wait4(-1, nil, syscall.WNOHANG, nil)
		if errors.Is(err, syscall.ECHILD) {
			return
		}
		if pid > 0 {
			continue
		}
		for _, child := range byParent()[os.Getpid()] {
			_ = syscall.Kill(child.pid, syscall.SIGKILL)
		}
		time.Sleep(time.Millisecond)
	}
}

type process struct {
	pid   int
	pages int64
}

// byParent lists the machine's processes.
func byParent() map[int][]process {
	entries, _ := os.ReadDir("/proc")
	children := map[int][]process{}
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		// The line reads "pid (name) state parent …", and the name may hold anything.
		const parentField, residentField = 1, 21
		stat, _ := os.ReadFile("/proc/" + entry.Name() + "/stat")
		if fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:]); len(fields) > residentField {
			parent, _ := strconv.Atoi(string(fields[parentField]))
			pages, _ := strconv.ParseInt(string(fields[residentField]), 10, 64)
			children[parent] = append(children[parent], process{pid, pages})
		}
	}
	return children
}

// TreeUse counts a process's descendants, and the memory that they hold.
func TreeUse(pid int) (processes int, memory int64) {
	children := byParent()
	for waiting := []int{pid}; len(waiting) > 0; waiting = waiting[1:] {
		for _, child := range children[waiting[0]] {
			processes = processes + 1
			memory = memory + child.pages*int64(os.Getpagesize())
			waiting = append(waiting, child.pid)
		}
		delete(children, waiting[0])
	}
	return processes, memory
}
