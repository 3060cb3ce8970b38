package judges

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/dustin/go-humanize"

	"trapstreet/internal/base/paths"
	"trapstreet/internal/config"
	"trapstreet/internal/env"
	"trapstreet/internal/env/backends"
	"trapstreet/internal/env/proc"
)

// AllowUnsandboxedVar is how a user lets tests run on a machine that has no sandbox.
const AllowUnsandboxedVar = "TRAP_ALLOW_UNSANDBOXED"

// Limits on the tests of one case, besides those that flags set.
const (
	mostProcesses = 256
	mostDiskBytes = 1 << 30
)

// toolVars are all that tests inherit. Any other variable may hold a key.
var toolVars = strings.Fields("PATH HOME PYENV_ROOT PYENV_VERSION VIRTUAL_ENV CONDA_PREFIX JAVA_HOME GOROOT RUSTUP_HOME NODE_PATH")

func (j *tests) validate() (err error) {
	if j.timeout, err = config.ParseTimeout(j.timeLimit); err != nil {
		return fmt.Errorf("--timeout %w", err)
	}
	j.memoryBytes, err = humanize.ParseBytes(j.memory)
	switch {
	case err != nil || j.memoryBytes == 0 || j.memoryBytes > 1<<50:
		return errors.New("--memory must be a size, such as 500MB or 2GiB")
	case strings.TrimSpace(j.run) == "":
		return errors.New("the tests judge needs a command\nadd --run CMD, such as --run 'python3 -m pytest'")
	case j.answerFile != "" && (!filepath.IsLocal(j.answerFile) || filepath.Clean(j.answerFile) == "."):
		return errors.New("--answer-file must name a file inside the tests' folder, such as solution.py")
	case j.junit != "" && !isPattern(j.junit):
		return errors.New("--junit must name files inside the tests' folder, such as junit.xml or 'reports/*.xml'")
	}
	j.junit = strings.TrimPrefix(j.junit, "./")
	return j.answerOptions.validate()
}

func isPattern(pattern string) bool {
	_, err := filepath.Match(pattern, "")
	return err == nil && filepath.IsLocal(pattern)
}

// Prepare opens a sandbox that lets tests see the user's tools, and neither the network nor the task.
func (j *tests) Prepare(ctx context.Context, s Setting) (err error) {
	j.vars = env.Vars{"LANG=C.UTF-8", "PYTHONDONTWRITEBYTECODE=1", "UV_OFFLINE=1"}
	for _, name := range toolVars {
		if value := s.Vars.Get(name); value != "" {
			j.vars = j.vars.With(name, value)
		}
	}
	if caches, err := os.UserCacheDir(); err == nil {
		j.libraries = filepath.Join(caches, "trapstreet", "test-libraries")
	}
	policy := env.Policy{
		Read: env.SystemFiles(), Tools: filepath.SplitList(s.Vars.Get("PATH")),
		Scratch: []env.Scratch{{At: "/tmp", Bytes: mostDiskBytes}, {At: "/dev/shm", Bytes: mostDiskBytes}},
		Hide:    func(func(string) bool) []string { return []string{paths.Resolved(s.ExpectedDir)} },
		Limits:  proc.Limits{Processes: mostProcesses, MemoryBytes: int64(j.memoryBytes), DiskBytes: mostDiskBytes},
	}
	if home := filepath.Clean(s.Vars.Get("HOME")); filepath.IsAbs(home) && home != "/" {
		policy.Scratch = append(policy.Scratch, env.Scratch{At: paths.Resolved(home), Bytes: mostDiskBytes})
		policy.Read = append(policy.Read, env.UserLibraries(home)...)
	}
	if j.backend, err = backends.New(ctx, config.SandboxOffline, policy); err == nil {
		return nil
	}
	if s.AllowUnsandboxed {
		j.backend, err = backends.New(ctx, "", policy)
		return err
	}
	return fmt.Errorf("tp judge tests runs the solution's code, and only in the sandbox: %w\n"+
		"to run that code as yourself instead, with your files and network, start tp with %s=1", err, AllowUnsandboxedVar)
}
