package proc

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

// onGuard is the guard while this process supervises, and otherwise nil.
var onGuard atomic.Pointer[guard]

// Supervise takes charge of every descendant that this process gets from now on, and sees to it
// that none outlives the call of stop, or the process. Whatever detached earlier, such as a server
// that a setup command started, is left alone. A server, which has other children, must not call it.
func Supervise() (stop func()) {
	adoptOrphans(true)
	onGuard.Store(startGuard())
	return func() {
		onGuard.Swap(nil).close()
		KillDescendants()
		adoptOrphans(false)
	}
}

// GuardFlag starts tp as the guard's helper, which calls EndSteps.
const GuardFlag = "--end-steps"

// EndSteps kills all that the steps of a tp which has died left running.
func EndSteps(owner string) {
	if number, err := strconv.ParseUint(owner, 10, 64); err == nil && number>>62 == 1 {
		mark(number).owner().end(time.Now())
	}
}

// guardScript waits for a line that says all is well. When its stdin closes without one, tp has
// died. It then has a new tp end the steps' trees, and kills the groups listed in descriptor 3,
// which needs neither Linux nor the binary.
const guardScript = `read -r _ && exit; "$@"
while read -r group; do [ -z "$group" ] || kill -s KILL -- "-$group"; done <&3`

// slotWidth is the length of a line in the guard's list.
const slotWidth = 12

// guard is a shell that stops running solutions when tp is killed outright. Left alone they
// would go on spending, and write into the folders of the resumed run.
type guard struct {
	shell *exec.Cmd
	alive io.WriteCloser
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
	tp, _ := os.Executable()
	shell := exec.Command("/bin/sh", "-c", guardScript, "sh", tp, GuardFlag, strconv.FormatUint(uint64(self), 10))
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
	_, _ = io.WriteString(g.alive, "\n")
	_ = g.alive.Close()
	_ = g.shell.Wait()
	_ = g.list.Close()
}
