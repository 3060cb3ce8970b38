package solvers

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/config"
	"trapstreet/internal/env"
	"trapstreet/internal/env/proc"
)

// worker is one process of a persistent program. One case uses it at a time.
type worker struct {
	// secret is in its addresses of the proxy.
	secret string
	// requests is the writing end of its stdin, and unread the other.
	requests, unread *os.File
	// written is closed once the latest request is in the pipe.
	written chan struct{}
	// lines are those of its stdout, until it has ended.
	lines chan []byte
	// held is one that has been taken from there, and not yet looked at.
	held []byte
	log  *os.File
	stop context.CancelFunc
	// ended is closed once exitCode is set.
	ended    chan struct{}
	exitCode int
	// isWarm is set once it has begun to read.
	isWarm bool
	// hasReplied is set once it has shown that it repeats a line's id.
	hasReplied bool
}

// leaveWithin is the time that a program has to end by itself, once its stdin is closed.
const leaveWithin = 500 * time.Millisecond

func startWorker(program env.Program, vars env.Vars, maxOutput int64) (*worker, error) {
	w := &worker{lines: make(chan []byte), ended: make(chan struct{})}
	replies, stdout, errOut := os.Pipe()
	var errIn, errLog error
	w.unread, w.requests, errIn = os.Pipe()
	w.log, errLog = newLog()
	if err := cmp.Or(errOut, errIn, errLog); err != nil {
		closeAll(replies, stdout, w.unread, w.requests, w.log)
		return nil, err
	}
	ctx, stop := context.WithCancel(context.Background())
	w.stop = stop
	spec := proc.Spec{Path: program.Path, Args: program.Args, Dir: program.Dir, Env: vars, Timeout: config.LongestTimeout, MaxStdout: maxOutput, MaxStderr: maxOutput}
	go func() {
		result, err := proc.RunOn(ctx, spec, w.unread, stdout, w.log)
		if err != nil && ctx.Err() == nil {
			tell(w.log, err)
		}
		w.exitCode = result.ExitCode
		_ = stdout.Close()
		_ = replies.SetReadDeadline(time.Now().Add(leaveWithin)) // a process that it has detached may hold the pipe
		close(w.ended)
	}()
	go w.readLines(ctx, replies, maxOutput)
	return w, nil
}

// newLog is a file and no pipe, so that all which was written before a reply is there once that has come.
func newLog() (*os.File, error) {
	file, err := os.CreateTemp("", "tp-log-")
	if err != nil {
		return nil, err
	}
	defer file.Close()
	defer os.Remove(file.Name())
	return os.OpenFile(file.Name(), os.O_RDWR|os.O_APPEND, 0)
}

func closeAll(files ...*os.File) {
	for _, file := range files {
		_ = file.Close()
	}
}

func (w *worker) readLines(ctx context.Context, replies *os.File, maxOutput int64) {
	defer close(w.lines)
	defer replies.Close()
	lines := bufio.NewScanner(replies)
	lines.Buffer(nil, int(maxOutput))
	for lines.Scan() {
		select {
		case w.lines <- bytes.Clone(lines.Bytes()):
		case <-ctx.Done():
			return
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		tell(w.log, errors.New("the program printed a line that is longer than --max-output allows"))
		w.stop()
	}
}

// send does not wait, as the program may never read.
func (w *worker) send(request line) {
	written := make(chan struct{})
	w.written = written
	go func() {
		defer close(written)
		_, _ = w.requests.Write(append(jsonval.Of(request), '\n'))
	}()
}

func isClosed(signal chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}

// hasRead reports whether the program has taken the whole of the latest request.
func (w *worker) hasRead() bool {
	if !isClosed(w.written) {
		return false
	}
	waiting, err := unix.Poll([]unix.PollFd{{Fd: int32(w.unread.Fd()), Events: unix.POLLIN}}, 0)
	return err == nil && waiting == 0
}

var errEnded = errors.New("the program ended")

// warmUp waits until the program reads its first request. That is how its start-up is known to be over, with no word from it.
func (w *worker) warmUp(ctx context.Context, log io.Writer) error {
	tick := time.NewTicker(time.Millisecond)
	defer tick.Stop()
	for lines := w.lines; !w.isWarm; w.isWarm = w.hasRead() {
		select {
		case text, isOpen := <-lines:
			switch {
			case !isOpen:
				lines = nil
			case w.hasRead(): // so it may be the reply
				w.held = text
			default:
				_, _ = log.Write(append(text, '\n'))
			}
		case <-tick.C:
			if lines == nil && isClosed(w.ended) && !w.hasRead() {
				return errEnded
			}
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	return nil
}

// idGrace is how long a program that may have forgotten the id has to show that it was only logging.
const idGrace = 3 * time.Second

// receive returns the reply with an id. All else that the program has printed goes to log.
func (w *worker) receive(ctx context.Context, id string, log io.Writer) (jsonval.Value, error) {
	defer w.moveLog(log)
	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	grace := time.AfterFunc(config.LongestTimeout, func() { giveUp(errNoID) })
	defer grace.Stop()
	for {
		text, err := w.nextLine(ctx)
		if err != nil {
			return nil, cmp.Or(context.Cause(ctx), err)
		}
		reply, err := replyIn(text, id)
		if reply != nil {
			w.hasReplied = true
			return reply, nil
		}
		if err != nil && !w.hasReplied {
			grace.Reset(idGrace)
		}
		if len(text) > 0 {
			_, _ = log.Write(append(text, '\n'))
		}
	}
}

func (w *worker) nextLine(ctx context.Context) (text []byte, err error) {
	if w.held != nil {
		text, w.held = w.held, nil
		return text, nil
	}
	select {
	case text, isOpen := <-w.lines:
		if isOpen {
			return text, nil
		}
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	select {
	case <-w.ended:
		return nil, errEnded
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (w *worker) moveLog(to io.Writer) {
	if info, err := w.log.Stat(); err == nil && info.Size() > 0 {
		_, _ = io.Copy(to, io.NewSectionReader(w.log, 0, info.Size()))
		_ = w.log.Truncate(0)
	}
}

// close gives the program a moment to end by itself.
func (w *worker) close() {
	_ = w.requests.Close()
	select {
	case <-w.ended:
	case <-time.After(leaveWithin):
	}
	w.kill()
}

func (w *worker) kill() {
	w.stop()
	<-w.ended
	closeAll(w.requests, w.unread, w.log)
}
