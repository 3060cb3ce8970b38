package host

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"
	"time"

	"trapstreet/internal/base/paths"
	"trapstreet/internal/config"
	"trapstreet/internal/env"
)

// SetUp runs a setup_cmd, if there is one. Unlike a step it has the terminal, and may leave a server running.
func SetUp(ctx context.Context, setup config.Setup, dir string, vars env.Vars, note func(string), output io.Writer) error {
	if setup.Script == "" {
		return nil
	}
	note(fmt.Sprintf("setting up %s: %s", paths.Short(dir), setup.Script))
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", setup.Script)
	cmd.Dir, cmd.Env = dir, vars.In(dir)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, output, output
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = 2 * time.Second
	if err := cmd.Run(); err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return setup.Pos.Problem("setup_cmd failed: %v\nfix what it printed above; it is tried again next time", err)
	}
	return nil
}
