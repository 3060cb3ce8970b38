package guest

import (
	"cmp"
	"io"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// openStreams returns a program's three descriptors. Finish returns once all that it has printed is passed on.
func openStreams(stdin []byte, stdout, stderr io.Writer) (files []uintptr, finish func(), err error) {
	in, feed, errIn := os.Pipe()
	out, finishOut, errOut := passOn(stdout)
	log, finishLog, errLog := passOn(stderr)
	if err := cmp.Or(errIn, errOut, errLog); err != nil {
		return nil, nil, err
	}
	go func() {
		_, _ = feed.Write(stdin) // it need not read all
		_ = feed.Close()
	}()
	for _, file := range []*os.File{in, out, log} {
		_ = file.Chmod(0o666) // or another user could not open /dev/stdout
		files = append(files, file.Fd())
	}
	return files, func() {
		_ = in.Close()
		_ = out.Close()
		_ = log.Close()
		finishOut()
		finishLog()
	}, nil
}

// passOn copies what comes through a pipe. A server that the program leaves running may keep that open for
// good, so finish takes only what is there already, and the rest is read and dropped.
func passOn(to io.Writer) (pipe *os.File, finish func(), err error) {
	from, pipe, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	passed := make(chan struct{})
	go func() {
		defer from.Close()
		_, _ = io.Copy(to, from)
		_ = from.SetReadDeadline(time.Time{})
		var waiting int
		if raw, err := from.SyscallConn(); err == nil {
			_ = raw.Control(func(fd uintptr) { waiting, _ = unix.IoctlGetInt(int(fd), unix.TIOCINQ) })
		}
		_, _ = io.CopyN(to, from, int64(waiting))
		close(passed)
		_, _ = io.Copy(io.Discard, from)
	}()
	return pipe, func() {
		_ = from.SetReadDeadline(time.Now())
		<-passed
	}, nil
}
