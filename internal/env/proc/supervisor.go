package proc

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"syscall"
)

// Supervisor runs processes and sees to it that none outlives it.
// It takes charge of every descendant of this process, so a program has one at a time.
type Supervisor struct {
	guard *guard
}

// NewSupervisor starts supervising. Whatever detached earlier, such as a server
// that a setup command started, is left alone.
func NewSupervisor() *Supervisor {
	adoptOrphans(true)
	return &Supervisor{guard: startGuard()}
}

// Close ends everything that detached from its process group.
func (s *Supervisor) Close() {
	s.guard.close()
	KillDescendants()
	adoptOrphans(false)
}

// guardScript waits for its stdin to close, which happens however tp dies, and then kills
// the process groups listed in descriptor 3.
const guardScript = `read -r _; while read -r group; do [ -z "$group" ] || kill -s KILL -- "-$group"; done <&3`

// slotWidth is the length of a line in the guard's list.
const slotWidth = 12

// guard is a shell that stops running solutions when tp is killed outright. Left alone they
// would go on spending, and write into the folders of the resumed run.
type guard struct {
	shell *exec.Cmd
	alive io.Closer
	list  *os.File

	mu    sync.Mutex
	slots int64
	free  []int64
}

// startGuard returns nil when there can be no guard; a run is worth more than its guard.
func startGuard() *guard {
	list, err := os.CreateTemp("", "tp-groups-")
	if err != nil {
		return nil
	}
	_ = os.Remove(list.Name())
	shell := exec.Command("/bin/sh", "-c", guardScript)
	shell.Env = []string{}
	shell.ExtraFiles = []*os.File{list}
	shell.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	alive, err := shell.StdinPipe()
	if err != nil || shell.Start() != nil {
		_ = list.Close()
		return nil
	}
	return &guard{shell: shell, alive: alive, list: list}
}

// watch lists a process group until the returned function is called.
func (g *guard) watch(group int) (forget func()) {
	if g == nil {
		return func() {}
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	slot := g.slots
	if last := len(g.free) - 1; last >= 0 {
		slot, g.free = g.free[last], g.free[:last]
	} else {
		g.slots++
	}
	g.write(slot, group)
	return func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		g.write(slot, "")
		g.free = append(g.free, slot)
	}
}

func (g *guard) write(slot int64, content any) {
	_, _ = g.list.WriteAt(fmt.Appendf(nil, "%*v\n", slotWidth-1, content), slot*slotWidth)
}

func (g *guard) close() {
	if g == nil {
		return
	}
	_ = g.alive.Close()
	_ = g.shell.Wait()
	_ = g.list.Close()
}
