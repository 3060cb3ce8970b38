package env_test

import (
	"errors"
	"os"
	"runtime"
	"testing"
	"time"

	"trapstreet/internal/base/filehash"
	"trapstreet/internal/base/paths"
	"trapstreet/internal/config"
	"trapstreet/internal/env"
	"trapstreet/internal/env/backends"
	"trapstreet/internal/env/proc"
	"trapstreet/internal/task"
	"trapstreet/internal/testkit"
)

// opened is a case with one input, in an environment that may write to one folder.
type opened struct {
	env.Environment
	t   *testing.T
	dir string
}

func open(t *testing.T, sandbox string, adjust func(dir string, policy *env.Policy)) opened {
	if sandbox != "" {
		if runtime.GOOS != "linux" {
			t.Skip("the sandbox needs Linux")
		}
		testkit.Need(t, "bwrap")
	}
	dir := paths.Resolved(t.TempDir())
	testkit.Write(t, dir, map[string]string{"inputs/q": "question", "own/secret": "secret", "own/settings": "kept", "state/x": ""})
	policy := env.Policy{Write: []string{dir + "/own"}}
	adjust(dir, &policy)
	backend, err := backends.New(t.Context(), sandbox, policy)
	testkit.Must(t, err)
	environment, err := backend.Open(t.Context(), env.Files{
		Case: task.Case{Inputs: task.InFolder(dir + "/inputs")}, Secret: func(string) bool { return false }, Outputs: dir + "/outputs", TempDir: dir + "/state",
	})
	testkit.Must(t, err)
	return opened{environment, t, dir}
}

func (o opened) sh(script string) (string, error) {
	at := o.Paths()
	_, err := o.Exec(o.t.Context(), proc.Spec{
		Path: "/bin/sh", Args: []string{"/bin/sh", "-c", script, "sh", at.Inputs, at.Outputs}, Dir: o.dir + "/own",
		Env: []string{"PATH=/usr/bin:/bin"}, Stdout: o.dir + "/stdout", Stderr: o.dir + "/stderr",
		Timeout: time.Minute, MaxStdout: 1000, MaxStderr: 1000,
	})
	return o.read("stdout"), err
}

func (o opened) read(name string) string {
	text, _ := os.ReadFile(o.dir + "/" + name)
	return string(text)
}

func onEachBackend(t *testing.T, test func(t *testing.T, sandbox string)) {
	t.Run("host", func(t *testing.T) { test(t, "") })
	t.Run("bwrap", func(t *testing.T) { test(t, config.SandboxOn) })
}

func TestAnEnvironmentOutlivesItsFirstCommand(t *testing.T) {
	onEachBackend(t, func(t *testing.T, sandbox string) {
		o := open(t, sandbox, func(string, *env.Policy) {})
		_, err := o.sh(`cp "$1/q" "$2/answer"`)
		testkit.Must(t, err)
		testkit.Must(t, o.Collect(t.Context()))
		second, err := o.sh(`cat "$2/answer"`)
		testkit.Must(t, err)
		o.Close()
		if left, _ := os.ReadDir(o.dir + "/state"); second != "question" || o.read("outputs/answer") != "question" || len(left) != 1 {
			t.Errorf("the second command saw %q, and %v is left", second, left)
		}
	})
}

func TestLimitsHoldForTheWholeTree(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux counts a tree")
	}
	onEachBackend(t, func(t *testing.T, sandbox string) {
		o := open(t, sandbox, func(_ string, policy *env.Policy) { policy.Limits.Processes = 8 })
		defer o.Close()
		_, err := o.sh(`for i in $(seq 12); do setsid sleep 60 & done; wait`)
		if _, over := errors.AsType[proc.OverLimit](err); !over {
			t.Errorf("got %v", err)
		}
	})
}

func TestASandboxKeepsToItsPolicy(t *testing.T) {
	o := open(t, config.SandboxOn, func(dir string, policy *env.Policy) {
		policy.Hide = func(func(string) bool) []string { return []string{dir + "/own/secret"} }
		policy.Protect = func() []string { return []string{dir + "/own/settings", dir + "/own/absent/file"} }
		policy.Reserve = []string{dir + "/own/reserved"}
	})
	seen, err := o.sh(`cat secret ../inputs/q; rm settings; (echo > settings); mkdir absent; touch absent/file reserved/file; echo new > new`)
	testkit.Must(t, err)
	o.Close()
	if seen != "" || o.read("own/settings") != "kept" || o.read("own/new") != "new\n" ||
		paths.Exists(o.dir+"/own/absent") || paths.Exists(o.dir+"/own/reserved") {
		t.Errorf("it saw %q, and left %v", seen, filehash.List(o.dir+"/own").Files)
	}
}
