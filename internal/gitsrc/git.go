package gitsrc

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// git runs the git program in one folder. The program, not a library, so that
// people's ssh keys, credential helpers and insteadOf rules apply.
type git struct {
	dir   string
	env   []string
	stdin string
	// mostOutput, if set, makes more output than that an error.
	mostOutput int
	// ownGroup lets git's helpers be killed with it, at the price of its access to the terminal.
	ownGroup bool
}

// repoVariables point git at one repository. They are set when tp runs from a git hook.
var repoVariables = []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR", "GIT_PREFIX"}

func gitIn(dir string) git {
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(repoVariables, name)
	})
	return git{dir: dir, env: append(env, "GIT_OPTIONAL_LOCKS=0", "GIT_LITERAL_PATHSPECS=1", "LC_ALL=C")}
}

// with adds a setting through the environment, where neither ps nor the repository sees it.
func (g git) with(key, value string) git {
	count := 0
	for _, entry := range g.env {
		if text, ok := strings.CutPrefix(entry, "GIT_CONFIG_COUNT="); ok {
			count, _ = strconv.Atoi(text)
		}
	}
	g.env = append(slices.Clip(g.env),
		fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", count, key),
		fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", count, value),
		fmt.Sprintf("GIT_CONFIG_COUNT=%d", count+1))
	return g
}

// signedIn lets git use the source's secret without storing it.
func (g git) signedIn(s Source) git {
	if s.secretURL == "" {
		return g
	}
	return g.with("url."+s.secretURL+".insteadOf", s.URL)
}

// run returns git's output without its last line end, or an error with git's own words.
func (g git) run(ctx context.Context, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir, cmd.Env = g.dir, g.env
	// On TERM git removes its lock files; on KILL they would block the next run.
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = time.Second
	if g.ownGroup {
		cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
		cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	}
	if g.stdin != "" {
		cmd.Stdin = strings.NewReader(g.stdin)
	}
	stdout := &boundedText{most: g.mostOutput}
	stderr := &boundedText{most: 1 << 20}
	cmd.Stdout, cmd.Stderr = stdout, stderr
	switch err := cmd.Run(); {
	case stdout.full:
		return "", errors.New("it has too many files")
	case err == nil, errors.Is(err, exec.ErrWaitDelay):
		return strings.TrimSuffix(stdout.text.String(), "\n"), nil
	case ctx.Err() != nil:
		return "", ctx.Err()
	case errors.Is(err, exec.ErrNotFound):
		return "", errors.New("git is not installed, or not on PATH")
	default:
		return "", errors.New(firstComplaint(stderr.text.String(), err))
	}
}

type boundedText struct {
	text strings.Builder
	most int
	full bool
}

func (b *boundedText) Write(data []byte) (int, error) {
	b.full = b.most > 0 && b.text.Len()+len(data) > b.most
	if b.full {
		return 0, io.ErrShortWrite
	}
	return b.text.Write(data)
}

func firstComplaint(stderr string, err error) string {
	for line := range strings.Lines(stderr) {
		line = strings.TrimSpace(line)
		if line != "" && !strings.HasPrefix(line, "hint:") && !strings.HasPrefix(line, "warning:") {
			return Redact(strings.TrimPrefix(strings.TrimPrefix(line, "fatal: "), "error: "))
		}
	}
	return "git: " + err.Error()
}

// steps runs commands in order, up to the first that fails.
func (g git) steps(ctx context.Context, commands ...[]string) error {
	for _, args := range commands {
		if _, err := g.run(ctx, args...); err != nil {
			return err
		}
	}
	return nil
}

// paths runs a command whose output is a NUL-separated list.
func (g git) paths(ctx context.Context, args ...string) ([]string, error) {
	out, err := g.run(ctx, args...)
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 }), err
}

// commitOf returns the commit that a name stands for, or "".
func (g git) commitOf(ctx context.Context, name string) string {
	commit, _ := g.run(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", name+"^{commit}")
	return commit
}
