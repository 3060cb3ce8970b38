package proc

import (
	"context"
	"io"
	"syscall"
	"time"
)

// Call is Run for a program that is part of tp, and saves starting it. The function gets the same
// files, time and limits as a process would, and is stopped through its context.
func Call(ctx context.Context, spec Spec, program func(ctx context.Context, stdout, stderr io.Writer) (exitCode int)) (Result, error) {
	if err := ctx.Err(); err != nil {
		return Result{}, err
	}
	streams, err := openStreams(spec)
	if err != nil {
		return Result{}, err
	}
	defer streams.close()

	running, stop := context.WithCancel(ctx)
	defer stop()
	started := time.Now()
	watch := startWatch(ctx, func(syscall.Signal) { stop() }, newMark(), spec, streams)
	code := program(running, descriptor(streams.out), descriptor(streams.err))
	result := Result{ExitCode: code, Duration: time.Since(started)}
	reason, _ := watch.finish()
	if ctx.Err() != nil && code != 0 {
		return Result{}, ctx.Err()
	}
	if reason == interrupted {
		reason = notStopped // it had its answer, which is paid for
	}
	return streams.settle(spec, result, reason), nil
}

// descriptor writes to an open file that it does not own.
type descriptor int

func (d descriptor) Write(text []byte) (int, error) {
	n, err := syscall.Write(int(d), text)
	n = max(n, 0)
	if err == nil && n < len(text) {
		err = io.ErrShortWrite
	}
	return n, err
}
