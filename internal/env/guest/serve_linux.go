package guest

import (
	"archive/tar"
	"context"
	"encoding/gob"
	"errors"
	"io"
	"math"
	"net"
	"os"
	"os/signal"
	"path/filepath"

	"golang.org/x/sys/unix"

	"trapstreet/internal/base/paths"
	"trapstreet/internal/base/tarball"
)

// Serve does the host's jobs until it has gone. Self is the command that starts tp inside.
func Serve(self []string) error {
	if os.Getpid() != 1 {
		return errors.New("this is for tp's own use, as a container's first process")
	}
	// Then not even root inside can open our stdin and stdout, or our memory.
	if err := unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0); err != nil {
		return err
	}
	signal.Notify(make(chan os.Signal, 1)) // such as those of a careless pkill
	unix.Umask(0o022)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	go Relay(listener, "unix", func() string { return Socket })
	s := &server{replies: newSender(os.Stdout), self: self, children: reapChildren()}
	s.jobs = startThread()
	s.jobs.do(func() { err = withhold(unix.CAP_SYS_ADMIN, unix.CAP_SETPCAP) })
	if err != nil {
		return err
	}
	if err := s.replies.send(reply{Address: listener.Addr().String()}); err != nil {
		return err
	}
	s.serve(gob.NewDecoder(os.Stdin))
	return nil
}

type server struct {
	replies  *sender
	self     []string
	children *children
	// jobs has the capabilities that commands inherit, and the mounts that they see.
	jobs thread
	// entered is the process that was left to run on, which only sleeps.
	entered int
	// saved is an archive without a name.
	saved *os.File
}

func (s *server) serve(requests *gob.Decoder) {
	stop, feed := func() {}, new(io.PipeWriter)
	for {
		var r request
		switch err := requests.Decode(&r); {
		case err != nil:
			return
		case r.Stop:
			stop()
		case r.End:
			_ = feed.Close()
		case r.Run == nil && r.Setup == nil && r.Put == "" && r.Get == "" && r.Watch == nil:
			_, _ = feed.Write(r.Data) // which fails once the job has
		default:
			stop, feed = s.start(r)
		}
	}
}

func (s *server) start(r request) (stop func(), feed *io.PipeWriter) {
	ctx, stop := context.WithCancel(context.Background())
	archive, feed := io.Pipe()
	go func() {
		defer stop()
		var exit int
		var err error
		s.jobs.do(func() { exit, err = s.do(ctx, r, archive) })
		_ = archive.Close()
		last := reply{Done: true, Exit: exit}
		if err != nil {
			last.Error = err.Error()
			last.NotFound = r.Get != "" && !paths.Exists(r.Get)
		}
		_ = s.replies.send(last)
	}()
	return stop, feed
}

func (s *server) do(ctx context.Context, r request, archive io.Reader) (exit int, err error) {
	stdout := writer{s.replies, func(data []byte) any { return reply{Stdout: data} }}
	switch {
	case r.Run != nil:
		return s.run(ctx, *r.Run, stdout, writer{s.replies, func(data []byte) any { return reply{Stderr: data} }})
	case r.Setup != nil:
		return 0, s.setUp(*r.Setup)
	case r.Watch != nil:
		return 0, s.watch(ctx, r.Watch, stdout)
	case r.Get != "":
		return 0, tarball.Pack(untilDone{ctx, stdout}, r.Get, r.Exclude)
	default:
		return 0, put(archive, r.Put, r.KeepModes)
	}
}

type untilDone struct {
	ctx context.Context
	io.Writer
}

func (w untilDone) Write(data []byte) (int, error) {
	if err := w.ctx.Err(); err != nil {
		return 0, err
	}
	return w.Writer.Write(data)
}

func put(archive io.Reader, dest string, keepModes bool) error {
	dest = paths.Resolved(dest)
	merges := paths.IsDir(dest)
	return tarball.Unpack(archive, dest, tarball.Limits{Bytes: math.MaxInt64, Files: math.MaxInt64}, func(header *tar.Header) bool {
		if keepModes {
			return true
		}
		header.Mode |= 0o444
		if header.Mode&0o100 != 0 || filepath.Ext(header.Name) == ".sh" {
			header.Mode |= 0o111
		}
		return !merges || header.Name != "." || header.Typeflag != tar.TypeDir // a folder that is there keeps its mode
	})
}
