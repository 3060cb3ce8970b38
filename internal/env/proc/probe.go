package proc

import (
	"context"
	"os/exec"
	"syscall"
)

// Probe is exec.CommandContext for a program that tp only asks something. Cancelling it also kills its children:
// when bubblewrap alone is killed as it starts, its child waits for it forever. A session of its own spares it Ctrl-C.
func Probe(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	return cmd
}
