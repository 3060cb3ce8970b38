package guest

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"

	"trapstreet/internal/env/proc"
	"trapstreet/internal/report"
)

// Relay passes each connection on to an address, until the listener is closed.
func Relay(listener net.Listener, network string, address func() string) {
	for {
		from, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err == nil {
			go relay(from, network, address())
		}
	}
}

// relay ends both ways with either, as that is how the proxy learns that a caller has given up.
func relay(from net.Conn, network, address string) {
	defer from.Close()
	to, err := net.Dial(network, address)
	if err != nil {
		return
	}
	go func() {
		_, _ = io.Copy(to, from)
		_ = to.Close()
	}()
	_, _ = io.Copy(from, to)
}

// ListenAt makes the host's end of Socket. It goes by the folder's descriptor, as a socket's own path can have only 108 bytes.
func ListenAt(path string) (net.Listener, error) {
	dir, err := os.Open(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	listener, err := net.Listen("unix", fmt.Sprintf("/proc/self/fd/%d/%s", dir.Fd(), filepath.Base(path)))
	if err == nil {
		listener.(*net.UnixListener).SetUnlinkOnClose(false) // the descriptor is another's by then
	}
	return listener, err
}

// ForwardFlag starts tp as Forward, in a sandbox that has no network.
const ForwardFlag = "--forward"

// Forward runs a command, for which an address on the sandbox's own loopback leads to Socket. It returns the exit code.
func Forward(address string, command []string) int {
	listener, err := net.Listen("tcp", address)
	if err == nil {
		go Relay(listener, "unix", func() string { return Socket })
		signal.Notify(make(chan os.Signal, 1), syscall.SIGTERM) // the command gets it too, and may still make a call
		cmd := exec.Command(command[0], command[1:]...)
		cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
		err = cmd.Run()
		if cmd.ProcessState != nil {
			return proc.ShellExitCode(cmd.ProcessState)
		}
	}
	_, _ = fmt.Fprintln(os.Stderr, "[trap]", err)
	return report.ExitNotExecutable
}
