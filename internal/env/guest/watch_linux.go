package guest

import (
	"bufio"
	"context"
	"encoding/binary"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"
)

// watchFor is long enough for a process that looks once a second to find the tests, and then the reward.
const watchFor = 2500 * time.Millisecond

// watch names the first file in the folders that a process touches.
func (s *server) watch(ctx context.Context, folders []string, touched io.Writer) error {
	resume := func() { _ = syscall.Kill(-1, syscall.SIGCONT) }
	defer resume()
	if !s.othersRun() {
		return nil
	}
	var dirs []string
	for _, folder := range folders {
		_ = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.IsDir() {
				dirs = append(dirs, path)
			}
			return nil
		})
	}
	fd, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	if err != nil {
		return err
	}
	events := os.NewFile(uintptr(fd), "inotify")
	defer events.Close()
	names := map[int32]string{}
	for _, dir := range dirs {
		id, err := unix.InotifyAddWatch(fd, dir, unix.IN_ALL_EVENTS)
		if err != nil {
			return err
		}
		names[int32(id)] = dir
	}
	for _, folder := range folders { // which could be moved away whole
		if id, err := unix.InotifyAddWatch(fd, filepath.Dir(folder), unix.IN_MOVE_SELF); err == nil {
			names[int32(id)] = filepath.Dir(folder)
		}
	}
	resume()
	defer context.AfterFunc(ctx, func() { _ = events.Close() })()
	_ = events.SetReadDeadline(time.Now().Add(watchFor))
	for in := bufio.NewReader(events); ; {
		var event unix.InotifyEvent
		if binary.Read(in, binary.NativeEndian, &event) != nil {
			return nil
		}
		name := make([]byte, event.Len)
		_, _ = io.ReadFull(in, name)
		if isListing := event.Mask&unix.IN_ISDIR != 0 && event.Mask&(unix.IN_OPEN|unix.IN_ACCESS|unix.IN_CLOSE) != 0; !isListing {
			_, err = io.WriteString(touched, filepath.Join(names[event.Wd], unix.ByteSliceToString(name)))
			return err
		}
	}
}

func (s *server) othersRun() bool {
	processes, _ := procfs.AllProcs()
	return slices.ContainsFunc(processes, func(p procfs.Proc) bool { return p.PID != 1 && p.PID != s.entered })
}
