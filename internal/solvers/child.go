package solvers

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"trapstreet/internal/base/paths"
	"trapstreet/internal/config"
	"trapstreet/internal/env"
	"trapstreet/internal/env/proc"
)

// stopGrace is less than a run gives a shape after its timeout, which leaves time to keep the changed files.
const stopGrace = 700 * time.Millisecond

// child is a program in a process group of its own, so that all which it starts can be stopped with it.
type child struct{ *exec.Cmd }

func newChild(ctx context.Context, args []string, dir string, vars env.Vars, c Case) child {
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Dir = dir
	cmd.Env = vars.In(dir)
	cmd.Stderr = c.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel, cmd.WaitDelay = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }, stopGrace
	return child{cmd}
}

// killGroup ends whatever the program has left running.
func (p child) killGroup() {
	if p.Process != nil {
		_ = syscall.Kill(-p.Process.Pid, syscall.SIGKILL)
	}
}

// checkProgram finds what would keep a command from starting in a copy of the case's inputs.
func checkProgram(args []string, c Case) error {
	if c.WorkDir != "" { // only the environment knows what it has
		return nil
	}
	for i, arg := range args {
		isProgram := config.IsCode(arg) || i == 0 && strings.Contains(arg, "/")
		if isProgram && !filepath.IsAbs(arg) && paths.Exists(paths.From(c.Dir, arg)) && !c.Inputs.Has(arg) {
			return fmt.Errorf("the command runs in a copy of the case's inputs, where there is no %s\nwrite {repo}/%s", arg, filepath.Clean(arg))
		}
	}
	_, err := proc.Find(args[0], c.Inputs.Dir, c.Getenv("PATH"))
	return err
}

// codeAmong returns the code that a command names. Any other file may be one that the program writes.
func codeAmong(args []string) (files []string) {
	for _, arg := range args {
		if filepath.IsAbs(arg) && config.IsCode(arg) && paths.Exists(arg) {
			files = append(files, arg)
		}
	}
	return files
}
