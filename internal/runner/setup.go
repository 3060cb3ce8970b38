package runner

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"

	"trapstreet/internal/base/paths"
	"trapstreet/internal/config"
	"trapstreet/internal/gitsrc"
)

// setUp runs a side's setup_cmd: once for a checkout, and whenever it is asked for.
func (p *pair) setUp(
	ctx context.Context, setup config.Setup, dir string, checkout *gitsrc.Checkout, asked bool, env Environ,
) error {
	run := func() error { return SetUp(ctx, setup, dir, env, p.ui) }
	switch {
	case setup.Script == "":
		return nil
	case checkout != nil:
		return checkout.SetUpOnce(ctx, setup.Script, asked, run)
	case asked:
		return run()
	default:
		return nil
	}
}

// SetUp runs a setup_cmd, if there is one.
func SetUp(ctx context.Context, setup config.Setup, dir string, env Environ, ui UI) error {
	if setup.Script == "" {
		return nil
	}
	ui.Note(fmt.Sprintf("setting up %s: %s", paths.Short(dir), setup.Script))
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", setup.Script)
	cmd.Dir, cmd.Env = dir, env.In(dir)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, ui.SetupOutput, ui.SetupOutput
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = 2 * time.Second
	if err := cmd.Run(); err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return setup.Pos.Problem("setup_cmd failed: %v\nfix what it printed above; it is tried again next time", err)
	}
	return nil
}
