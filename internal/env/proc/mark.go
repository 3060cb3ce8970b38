package proc

import (
	"fmt"
	"math/rand/v2"
	"sync/atomic"
	"syscall"
	"time"
)

// mark tells a step's processes from all others, even those that have left its group and lost
// their parent. The high half stands for one tp process, and the low half numbers its steps.
// A mark with no step number covers all the steps of its owner.
//
// Processes inherit it in two ways, as each has a gap. A variable is there from the start, but
// env -i and servers that set their title wipe it. A stamp survives those, but is put on a moment
// after the start.
type mark uint64

var (
	self  = mark(1<<62 | uint64(rand.Uint32N(1<<30))<<32)
	steps atomic.Uint32
)

func newMark() mark { return self | mark(steps.Add(1)) }

func (m mark) owner() mark { return m >> 32 << 32 }

func (m mark) covers(other mark) bool { return m == other || m == other.owner() }

// variable has the owner in its name, so that a tp which a step starts does not replace it.
func (m mark) variable() string { return fmt.Sprintf("TRAP_STEP_%X", uint32(m>>32)) }

func (m mark) entry() string { return fmt.Sprintf("%s=%d", m.variable(), uint32(m)) }

// end gives the tree until killAt to leave by itself, and kills what has not.
func (m mark) end(killAt time.Time) {
	const pause = 20 * time.Millisecond
	for time.Now().Before(killAt) && m.signal(0, 0) {
		time.Sleep(pause)
	}
	// A process may have started another before it was killed.
	for giveUp := time.Now().Add(grace); m.signal(syscall.SIGKILL, 0) && time.Now().Before(giveUp); {
		time.Sleep(pause)
	}
}
