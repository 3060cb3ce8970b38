package guest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"trapstreet/internal/base/paths"
	"trapstreet/internal/env"
	"trapstreet/internal/report"
)

const (
	// grace is the time between TERM and KILL, in which a shape can still print the answer so far.
	grace = 2 * time.Second
	// readyWithin is for a program that never makes its Ready file.
	readyWithin = 5 * time.Second
	defaultPath = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
)

func (s *server) run(ctx context.Context, c Command, stdout, stderr io.Writer) (int, error) {
	if len(c.Args) == 0 {
		return 0, nil
	}
	if c.Args[0] == "tp" {
		c.Args = slices.Concat(s.self, c.Args[1:])
	}
	who, err := lookUp(c.User)
	if err != nil {
		return 0, err
	}
	vars := env.Vars(c.Env)
	vars = vars.With("PATH", cmp.Or(vars.Get("PATH"), defaultPath)).With("HOME", cmp.Or(vars.Get("HOME"), who.home)).In(c.Dir)
	files, finish, err := openStreams(c.Stdin, stdout, stderr)
	if err = cmp.Or(err, os.MkdirAll(c.Dir, 0o755)); err != nil {
		return 0, err
	}
	defer finish()
	pid, exited, err := s.children.start(c.Args, &syscall.ProcAttr{
		Dir: c.Dir, Env: vars, Files: files, Sys: &syscall.SysProcAttr{Setsid: true, Credential: who.credential},
	})
	if err != nil {
		_, _ = fmt.Fprintf(stderr, "[trap] cannot start %s in the task's environment: %v\n", c.Args[0], err)
		if errors.Is(err, syscall.ENOENT) {
			return report.ExitNotFound, nil
		}
		return report.ExitNotExecutable, nil
	}
	if c.Last {
		defer func() { _ = syscall.Kill(-1, syscall.SIGKILL) }()
	}
	if c.Ready != "" {
		s.entered = pid
		for giveUp := time.Now().Add(readyWithin); len(exited) == 0 && os.Remove(c.Ready) != nil && time.Now().Before(giveUp); {
			time.Sleep(5 * time.Millisecond)
		}
		return 0, nil
	}
	return wait(ctx, pid, exited), nil
}

func wait(ctx context.Context, pid int, exited <-chan int) int {
	select {
	case code := <-exited:
		return code
	case <-ctx.Done():
	}
	_ = syscall.Kill(-pid, syscall.SIGTERM)
	kill := func() { _ = syscall.Kill(-pid, syscall.SIGKILL) }
	defer time.AfterFunc(grace, kill).Stop()
	defer kill()
	return <-exited
}

// children collects every process that ends, as the first process of a container must.
type children struct {
	mu      sync.Mutex
	awaited map[int]chan int
}

func reapChildren() *children {
	c := &children{awaited: map[int]chan int{}}
	ended := make(chan os.Signal, 1)
	signal.Notify(ended, syscall.SIGCHLD)
	go func() {
		for range ended {
			c.reap()
		}
	}()
	return c
}

func (c *children) reap() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for {
		var status syscall.WaitStatus
		pid, _ := syscall.Wait4(-1, &status, syscall.WNOHANG, nil)
		switch exited := c.awaited[pid]; {
		case pid <= 0:
			return
		case exited == nil:
		case status.Signaled():
			exited <- -int(status.Signal())
		default:
			exited <- status.ExitStatus()
		}
		delete(c.awaited, pid)
	}
}

// start also runs a script that has no #! line, as a shell would.
func (c *children) start(args []string, attr *syscall.ProcAttr) (pid int, exited chan int, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	program := find(args[0], attr)
	if pid, err = syscall.ForkExec(program, args, attr); errors.Is(err, syscall.ENOEXEC) {
		shell := cmp.Or(find("bash", attr), "/bin/sh")
		pid, err = syscall.ForkExec(shell, slices.Concat([]string{shell, program}, args[1:]), attr)
	}
	if errors.Is(err, syscall.ENOENT) && paths.Exists(paths.From(attr.Dir, program)) && program != "" {
		err = fmt.Errorf("the image lacks its interpreter: %w", err)
	}
	exited = make(chan int, 1)
	if err == nil {
		c.awaited[pid] = exited
	}
	return pid, exited, err
}

func find(word string, attr *syscall.ProcAttr) string {
	if strings.Contains(word, "/") {
		return word
	}
	for dir := range strings.SplitSeq(env.Vars(attr.Env).Get("PATH"), ":") {
		if path := paths.From(attr.Dir, dir) + "/" + word; paths.IsExecutable(path) && !paths.IsDir(path) {
			return path
		}
	}
	return ""
}
