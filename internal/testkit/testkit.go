// Package testkit holds what the tests of several packages share.
package testkit

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"
)

// Skipper is the part of a test that Lacking needs.
type Skipper interface {
	Skip(...any)
	Fatal(...any)
}

// Lacking skips a test that this machine cannot run. In CI, which must run everything, it fails.
func Lacking(t Skipper, reason string) {
	if os.Getenv("CI") != "" {
		t.Fatal(reason)
	}
	t.Skip(reason)
}

// Need returns the path of the first of these programs that is installed.
func Need(t Skipper, programs ...string) string {
	for _, program := range programs {
		if path, err := exec.LookPath(program); err == nil {
			return path
		}
	}
	Lacking(t, "needs "+programs[0]+", which is not on PATH")
	return ""
}

// Env is a clean environment: no keys, no proxies, and nobody's git settings.
func Env(home string) []string {
	return []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + home, "LANG=C.UTF-8",
		"GIT_CONFIG_NOSYSTEM=1", "GIT_TERMINAL_PROMPT=0",
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.invalid",
		"GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.invalid",
		// Nothing listens on port 1, so a test that forgets its own server reaches no real one.
		"TRAPSTREET_URL=http://127.0.0.1:1", "TRAP_HARBOR_REGISTRY=http://127.0.0.1:1",
		"ANTHROPIC_BASE_URL=http://127.0.0.1:1", "OPENAI_BASE_URL=http://127.0.0.1:1/v1",
		"UV_OFFLINE=1", "PYTHONDONTWRITEBYTECODE=1",
		"GORACE=atexit_sleep_ms=0 halt_on_error=1 log_path=" + raceLog,
	}
}

// Works skips a test unless a command succeeds here.
func Works(t *testing.T, program string, args ...string) {
	if exec.CommandContext(t.Context(), Need(t, program), args...).Run() != nil {
		Lacking(t, "needs this to work: "+program+" "+strings.Join(args, " "))
	}
}

// Isolate gives this process a clean environment and a temporary folder to work in, for one test. It returns that folder.
func Isolate(t *testing.T) string {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	Must(t, err)
	clean := Env(t.TempDir())
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		t.Setenv(name, "") // which restores it afterwards
		Must(t, os.Unsetenv(name))
	}
	for _, entry := range clean {
		name, value, _ := strings.Cut(entry, "=")
		t.Setenv(name, value)
	}
	t.Chdir(dir)
	return dir
}

// Write makes files, by their paths below dir. Scripts are made executable.
func Write(t testing.TB, dir string, files map[string]string) {
	t.Helper()
	for name, content := range files {
		path := filepath.Join(dir, name)
		mode := os.FileMode(0o644)
		if strings.HasPrefix(content, "#!") {
			mode = 0o755
		}
		Must(t, os.MkdirAll(filepath.Dir(path), 0o777))
		Must(t, os.WriteFile(path, []byte(content), mode))
	}
}

// Run runs a program in dir, and returns what it printed.
func Run(t testing.TB, dir, program string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), Need(t, program), args...)
	cmd.Dir, cmd.Env = dir, Env(dir)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s %v: %v\n%s", program, args, err, out)
	}
	return strings.TrimSpace(string(out))
}

// Commit writes files into a repository, which it makes if need be, and returns the new commit.
func Commit(t testing.TB, dir string, files map[string]string) string {
	t.Helper()
	Write(t, dir, files)
	Run(t, dir, "git", "init", "--quiet", "--initial-branch=main")
	Run(t, dir, "git", "add", "--all")
	Run(t, dir, "git", "commit", "--quiet", "--allow-empty", "--message=change")
	return Run(t, dir, "git", "rev-parse", "HEAD")
}

// Must ends the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// SeedProperties makes property tests repeatable and quick. The -rapid flags still override it.
func SeedProperties(checks int) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", strconv.Itoa(checks))
	_ = flag.Set("rapid.nofailfile", "true")
}

// Eventually waits until something holds.
func Eventually(t interface{ Fatalf(string, ...any) }, what string, holds func() bool) {
	for deadline := time.Now().Add(90 * time.Second); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited in vain until %s", what)
		}
	}
}
