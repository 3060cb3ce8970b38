// Package proc runs a process to its end, with its output going straight to files. It is the one
// supervisor under every environment: it holds a step to its time, its output and its limits.
//
// A step that is stopped takes its whole tree along. One that exits by itself takes only its
// process group, because some solutions leave a server running for later cases; Supervise ends
// those with the run.
package proc

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"syscall"
	"time"

	"trapstreet/internal/report"
)

// Spec says what to run and within which limits.
type Spec struct {
	// Path is the program, as Find returns it.
	Path string
	Args []string
	Dir  string
	Env  []string
	// Stdin is a file to read from; without one, stdin is empty.
	Stdin string
	// Stdout and Stderr are files to create.
	Stdout, Stderr string
	// ExtraFiles are its descriptors from 3 on.
	ExtraFiles []*os.File
	Timeout    time.Duration
	// Paused, if set, gives the time so far that is not the process's own, and does not count towards Timeout.
	Paused func() time.Duration
	// AsIfAlone also leaves out the time in which the process waited for a processor that others had.
	AsIfAlone bool
	// Halted, if set, names a limit once the process is to be stopped for passing it.
	Halted               func() string
	MaxStdout, MaxStderr int64
	// Proxy is the address on the host's loopback that Env names, for an environment that has another loopback.
	Proxy string
	// OwnSession takes the terminal away, as well as making a process group.
	OwnSession bool
	// Wraps marks a process that takes its children with it when it ends. Only those are asked to stop, so they get time to.
	Wraps  bool
	Limits Limits
}

// Result is how a process ended.
type Result struct {
	// ExitCode is the process's own, -N after signal N, or one of report's stand-ins.
	ExitCode    int
	Duration    time.Duration
	StdoutBytes int64
	// Stopped is set when ExitCode is a stand-in for a limit that the process passed.
	Stopped bool
}

// Run runs the process and ends its group. An error means that the process did not get its
// turn (the run was interrupted, or the machine is out of something), or is an OverLimit.
func Run(ctx context.Context, spec Spec) (Result, error) {
	if err := ctx.Err(); err != nil {
		return Result{}, err
	}
	streams, err := openStreams(spec)
	if err != nil {
		return Result{}, err
	}
	defer streams.close()
	return run(ctx, spec, streams)
}

// RunOn is Run with open files, such as pipes, in place of the spec's. They must stay open until it returns.
func RunOn(ctx context.Context, spec Spec, stdin, stdout, stderr *os.File) (Result, error) {
	return run(ctx, spec, streams{int(stdin.Fd()), int(stdout.Fd()), int(stderr.Fd())})
}

func run(ctx context.Context, spec Spec, streams streams) (Result, error) {
	started, tree := time.Now(), newMark()
	files := []uintptr{uintptr(streams.in), uintptr(streams.out), uintptr(streams.err)}
	for _, file := range spec.ExtraFiles {
		files = append(files, file.Fd())
	}
	pid, err := syscall.ForkExec(spec.Path, spec.Args, &syscall.ProcAttr{
		Dir:   spec.Dir,
		Env:   append(slices.Clip(spec.Env), tree.entry()),
		Files: files,
		Sys:   &syscall.SysProcAttr{Setpgid: !spec.OwnSession, Setsid: spec.OwnSession},
	})
	if err != nil {
		return startFailure(spec, streams, err)
	}
	tree.stamp(pid)
	defer onGuard.Load().watch(pid)()

	watch := startWatch(ctx, func(signal syscall.Signal) {
		tree.signal(signal, pid) // first, while its processes still have their parents
		if !spec.Wraps || signal == syscall.SIGKILL {
			_ = syscall.Kill(-pid, signal)
		}
	}, tree, spec, streams)
	status, err := wait(pid)
	result := Result{ExitCode: exitCode(status), Duration: time.Since(started)}
	reason, killAt := watch.finish()
	endGroup(pid, reason != notStopped, killAt)
	if reason != notStopped {
		tree.end(killAt)
	}

	switch {
	case err != nil:
		return Result{}, fmt.Errorf("waiting for %s: %w", spec.Args[0], err)
	case reason == overLimit:
		return Result{}, watch.overLimit
	case reason == interrupted, reason == notStopped && diedWithUs(ctx, result.ExitCode):
		return Result{}, ctx.Err()
	}

	return streams.settle(spec, result, reason), nil
}

// startFailure tells a program that cannot be run from a machine that cannot run anything.
func startFailure(spec Spec, streams streams, err error) (Result, error) {
	code := report.ExitNotExecutable
	switch {
	case errors.Is(err, syscall.ENOENT), errors.Is(err, syscall.ENOTDIR):
		code = report.ExitNotFound
	case errors.Is(err, syscall.EAGAIN), errors.Is(err, syscall.ENOMEM),
		errors.Is(err, syscall.EMFILE), errors.Is(err, syscall.ENFILE):
		return Result{}, fmt.Errorf("cannot start %s: %w; try fewer --jobs", spec.Args[0], err)
	}
	streams.note(fmt.Sprintf("cannot start %s: %v", spec.Args[0], err))
	return Result{ExitCode: code}, nil
}

// diedWithUs recognises a process that got the same signal as tp, a moment earlier, as when a
// service manager or a batch scheduler stops everything at once. That is no result.
func diedWithUs(ctx context.Context, code int) bool {
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP} {
		if code == -int(signal) || code == 128+int(signal) {
			select {
			case <-ctx.Done():
				return true
			case <-time.After(100 * time.Millisecond):
			}
		}
	}
	return false
}

func wait(pid int) (syscall.WaitStatus, error) {
	var status syscall.WaitStatus
	for {
		if _, err := syscall.Wait4(pid, &status, 0, nil); !errors.Is(err, syscall.EINTR) {
			return status, err
		}
	}
}

func exitCode(status syscall.WaitStatus) int {
	if status.Signaled() {
		return -int(status.Signal())
	}
	return status.ExitStatus()
}

// ShellExitCode is how a process ended, as a shell would give it.
func ShellExitCode(state *os.ProcessState) int {
	if status := state.Sys().(syscall.WaitStatus); status.Signaled() {
		return 128 + int(status.Signal())
	}
	return state.ExitCode()
}
