package container

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"os/exec"
	"path/filepath"
	"slices"
	"sync/atomic"
	"syscall"
	"time"

	"trapstreet/internal/env/guest"
	"trapstreet/internal/env/proc"
)

// endWithin is how long an engine has to remove a container whose guest was told to go.
const endWithin = 30 * time.Second

// Container is a running one, and the way to its guest.
type Container struct {
	*guest.Client
	// Env is what the engine needs every command to have.
	Env []string
	// CanSeclude is set where the guest has what guest.Setup needs for that.
	CanSeclude bool

	lease    *lease
	engine   *exec.Cmd
	stdin    io.Closer
	listener net.Listener
	proxy    atomic.Value
}

// start runs an engine with the arguments for a container's id, its mounts, and its first process.
func start(ctx context.Context, program string, o Options, args func(id string, mounts []Mount, command []string) ([]string, error)) (_ *Container, err error) {
	c, said := &Container{}, &lastWords{}
	defer func() {
		if err != nil {
			c.Close()
			err = cmp.Or(ctx.Err(), said.explain(err))
		}
	}()
	own, err := self()
	if err != nil {
		return nil, err
	}
	if c.lease, err = newLease(ctx, program); err != nil {
		return nil, err
	}
	socket := filepath.Join(c.lease.dir, "proxy")
	if c.listener, err = guest.ListenAt(socket); err != nil {
		return nil, err
	}
	c.LeadTo("")
	go guest.Relay(c.listener, "tcp", func() string { return c.proxy.Load().(string) })
	mounts := slices.Concat(own.mounts, []Mount{{Source: socket, At: guest.Socket}}, c.lease.covering(o.Mounts))
	line, err := args(filepath.Base(c.lease.dir), mounts, slices.Concat(own.command, []string{guest.Flag}, own.command))
	if err != nil {
		return nil, err
	}
	proc.WithholdInherited()
	engine := exec.Command(program, line...)
	// In a group of its own it is spared Ctrl-C, and so can still remove the container.
	engine.Stderr = said
	engine.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	engine.WaitDelay = time.Second
	stdin, errIn := engine.StdinPipe()
	stdout, errOut := engine.StdoutPipe()
	if err = errors.Join(errIn, errOut, engine.Start()); err != nil {
		return nil, err
	}
	c.engine, c.stdin = engine, stdin
	c.Client, err = guest.Connect(ctx, stdin, stdout)
	return c, err
}

// LeadTo has the guest's Address lead to the proxy's address on the host, or for "" nowhere.
func (c *Container) LeadTo(proxy string) { c.proxy.Store(proxy) }

// Close ends the container's processes, and removes it.
func (c *Container) Close() {
	if c.listener != nil {
		_ = c.listener.Close()
	}
	removed := true
	if c.engine != nil {
		_ = c.stdin.Close()
		timer := time.AfterFunc(endWithin, func() { _ = syscall.Kill(-c.engine.Process.Pid, syscall.SIGKILL) })
		removed = c.engine.Wait() == nil
		timer.Stop()
	}
	if c.lease != nil {
		c.lease.release(context.Background(), removed)
	}
}
