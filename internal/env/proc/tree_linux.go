package proc

import (
	"errors"
	"os"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/prometheus/procfs"
	"github.com/shirou/gopsutil/v4/process"
	"golang.org/x/sync/singleflight"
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

// stamp puts the mark in a process's limit on file locks, which Linux passes on and never enforces.
func (m mark) stamp(pid int) {
	_ = unix.Prlimit(pid, unix.RLIMIT_LOCKS, &unix.Rlimit{Cur: uint64(m), Max: unix.RLIM_INFINITY}, nil)
}

// listed is a living process. Its mark is 0 unless it has one of the owner that was asked about.
type listed struct {
	*process.Process
	parent int
	mark   mark
}

// scans lets steps that time out together share one reading of /proc.
var scans singleflight.Group

func scan(owner mark) []listed {
	all, _, _ := scans.Do("", func() (any, error) {
		process.EnableBootTimeCache(true)
		pids, _ := process.Pids()
		list := make([]listed, 0, len(pids))
		for _, pid := range pids {
			p := listed{Process: &process.Process{Pid: pid}}
			if parent, err := p.Ppid(); err == nil {
				p.parent = int(parent)
				p.mark = p.readMark(owner)
				list = append(list, p)
			}
		}
		return list, nil
	})
	return all.([]listed)
}

func (p listed) readMark(owner mark) mark {
	var limit unix.Rlimit
	if unix.Prlimit(int(p.Pid), unix.RLIMIT_LOCKS, nil, &limit) != nil {
		return 0
	}
	if stamped := mark(limit.Cur); stamped.owner() == owner {
		return stamped
	}
	if owner == self && p.parent != os.Getpid() { // an orphan of ours would be our child
		return 0
	}
	variables, _ := p.Environ()
	for _, entry := range variables {
		if step, found := strings.CutPrefix(entry, owner.variable()+"="); found {
			number, _ := strconv.ParseUint(step, 10, 32)
			return owner | mark(number)
		}
	}
	return 0
}

// members finds the living processes of a tree: those with its mark, and all their descendants.
// It stamps them, so that they are still found once their parents have gone.
func (m mark) members() (found []listed) {
	children := map[int][]listed{}
	var waiting []listed
	for _, p := range scan(m.owner()) {
		if m.covers(p.mark) {
			waiting = append(waiting, p)
		} else {
			children[p.parent] = append(children[p.parent], p)
		}
	}
	for ; len(waiting) > 0; waiting = waiting[1:] {
		p := waiting[0]
		waiting = append(waiting, children[int(p.Pid)]...)
		delete(children, int(p.Pid))
		// Not p itself, which other steps may be reading.
		if status, err := (&process.Process{Pid: p.Pid}).Status(); err == nil && status[0] != process.Zombie {
			m.stamp(int(p.Pid))
			found = append(found, p)
		}
	}
	return found
}

// signal reports whether the tree had any process left. Those in the group, if one is
// named, are passed over: they have had the signal already.
func (m mark) signal(signal syscall.Signal, group int) bool {
	members := m.members()
	for _, p := range members {
		if its, _ := syscall.Getpgid(int(p.Pid)); its != group {
			_ = syscall.Kill(int(p.Pid), signal)
		}
	}
	return len(members) > 0
}

// use counts the tree's processes, and the memory that they hold.
func (m mark) use() (processes int, memory int64) {
	members := m.members()
	for _, p := range members {
		if held, err := p.MemoryInfo(); err == nil {
			memory += int64(held.RSS)
		}
	}
	return len(members), memory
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
		for _, p := range scan(self) {
			if p.parent == os.Getpid() {
				_ = syscall.Kill(int(p.Pid), syscall.SIGKILL)
			}
		}
		time.Sleep(time.Millisecond)
	}
}

// tick is the unit of the times in /proc.
const tick = 10 * time.Millisecond

// demand counts the time of children that have ended with their parents'.
func (m mark) demand() (d demand) {
	for _, p := range m.members() {
		if stat, err := statOf(procfs.NewProc(int(p.Pid))); err == nil {
			d.used += tick * time.Duration(int(stat.UTime+stat.STime)+stat.CUTime+stat.CSTime)
		}
		threads, _ := procfs.AllThreads(int(p.Pid))
		for _, thread := range threads {
			if stat, err := thread.Stat(); err == nil && stat.State == "R" {
				d.ready++
			}
		}
	}
	return d
}

func statOf(p procfs.Proc, err error) (procfs.ProcStat, error) {
	if err != nil {
		return procfs.ProcStat{}, err
	}
	return p.Stat()
}
