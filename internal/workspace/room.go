package workspace

import (
	"errors"
	"fmt"
	"os"
	"sync"
	"syscall"
	"time"

	"trapstreet/internal/base/filehash"
	"trapstreet/internal/base/lazyregexp"
	"trapstreet/internal/base/machine"
	"trapstreet/internal/base/paths"
)

var noRoom = lazyregexp.New(`(?i)no space left on device|disk quota exceeded|ENOSPC|disk is full`)

// checkRoom returns an error for a step that a full disk may have spoilt. Words alone are not
// believed, or a solution could keep a failure from ever counting; nor is the disk alone enough,
// as a program may remove its files before it exits.
func (s Step) checkRoom(failed bool) error {
	const low = 1 << 30
	free, size := machine.Room(string(s))
	if free < min(max(size/8, 2*reserveBytes), 1<<20) && (failed || s.looksCutShort()) {
		return &os.PathError{Op: "write", Path: paths.Short(string(s)), Err: syscall.ENOSPC}
	}
	if !failed {
		return nil
	}
	said := noRoom.FindString(Tail(s.Stderr(), 8<<10).Text)
	home, _ := os.UserHomeDir()
	for _, dir := range []string{string(s), os.TempDir(), ".", home} {
		if free, _ := machine.Room(dir); said != "" && free < low {
			return fmt.Errorf("%s says %q: %w", paths.Short(s.Stderr()), said, syscall.ENOSPC)
		}
	}
	return nil
}

// looksCutShort recognises output that a full disk ended, which it does at the end of a block.
func (s Step) looksCutShort() bool {
	const block = 4096
	written := int64(0)
	for _, file := range filehash.List(string(s)).Files {
		if file.Name == "meta.json" || file.Name == "stderr" || file.Name == "stdout" && file.Size == 0 {
			continue
		}
		written += file.Size
		if file.Size%block == 0 {
			return true
		}
	}
	return written == 0
}

// shortage remembers the latest failures. While steps that run together fill a disk and clear up
// after themselves, one can fail for lack of room and leave no sign of it.
type shortage struct {
	mu       sync.Mutex
	seen     bool
	failures []failure
}

type failure struct {
	at       time.Time
	takeBack Entry
}

// suspects takes note of a step. Once the disk has been found full, it returns the entries that take
// back the failures of the moments before, and those since.
func (s *shortage) suspects(entry Entry, failed bool, err error) (takeBack []Entry) {
	const moments = 5 * time.Second
	s.mu.Lock()
	defer s.mu.Unlock()
	for len(s.failures) > 0 && time.Since(s.failures[0].at) > moments {
		s.failures = s.failures[1:]
	}
	if notRun := map[Event]Event{Solved: SolutionNotRun, Judged: JudgeNotRun}[entry.Event]; failed && notRun != "" {
		s.failures = append(s.failures, failure{time.Now(), Entry{Event: notRun, Case: entry.Case}})
	}
	s.seen = s.seen || errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT)
	if s.seen {
		for _, f := range s.failures {
			takeBack = append(takeBack, f.takeBack)
		}
		s.failures = nil
	}
	return takeBack
}
