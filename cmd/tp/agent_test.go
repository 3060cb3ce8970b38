package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"trapstreet/internal/base/paths"
	"trapstreet/internal/solvers/agents"
	"trapstreet/internal/testkit"
	"trapstreet/internal/testkit/images"
)

const loopbackOnlyVar = "TRAP_TEST_LOOPBACK_ONLY"

// editingModel has Claude Code fix one file and delete another, and then says so.
func editingModel(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	turns := testkit.ToolTurns["/messages"]
	events := strings.NewReplacer(`"lookup"`, `"Bash"`, `{\"ord`, `{\"comm`, `er\": 7}`, `and\": \"echo fixed >a.txt; rm old.txt\"}`).Replace(turns[0].Events)
	if strings.Contains(string(body), "rm old.txt") {
		events = turns[1].Events
	}
	w.Header().Set("Content-Type", "text/event-stream")
	_, _ = io.WriteString(w, testkit.Stream(events))
}

// inLoopbackOnly runs this test again where there is no other network, as a third party's program may call anywhere.
func inLoopbackOnly(t *testing.T, agentID string) {
	agent, err := agents.Named(agentID)
	testkit.Must(t, err)
	dir, err := agent.Dir()
	if err != nil || !paths.Exists(dir) {
		testkit.Lacking(t, "needs "+agent.String()+" in the cache, or in "+agents.DirVar)
	}
	if exec.Command(testkit.Need(t, "node"), "-e", "process.exit(+(parseInt(process.versions.node) < 22))").Run() != nil {
		testkit.Lacking(t, "needs Node 22 or later")
	}
	self, err := os.Executable()
	testkit.Must(t, err)
	cmd := exec.CommandContext(t.Context(), testkit.Need(t, "bwrap"), "--dev-bind", "/", "/", "--unshare-net", "--die-with-parent", self, "-test.run=^"+t.Name()+"$")
	cmd.Env = append(testkit.Env(t.TempDir()), loopbackOnlyVar+"=1", agents.DirVar+"="+filepath.Dir(dir))
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}

func TestClaudeCodeEditsARepository(t *testing.T) {
	if os.Getenv(loopbackOnlyVar) == "" {
		t.Parallel()
		inLoopbackOnly(t, "claude-acp")
		return
	}
	model := httptest.NewServer(http.HandlerFunc(editingModel))
	defer model.Close()
	dir := t.TempDir()
	testkit.Write(t, dir, map[string]string{
		"task/traptask.yaml":          "judge: {cmd: tp judge tests --run 'grep fixed a.txt && test ! -e old.txt'}\ncases: [c1]\n",
		"task/inputs/c1/question.txt": "Fix a.txt.", "task/inputs/c1/a.txt": "broken\n", "task/inputs/c1/old.txt": "old\n",
		// These settings of the user's would lead it around the proxy, and into the conversation.
		".claude/settings.json": `{"env": {"ANTHROPIC_BASE_URL": "http://127.0.0.1:1"}}`, ".claude/CLAUDE.md": "My own notes.",
	})
	tp := tpAsking(t, dir, model.URL)
	for _, flag := range []string{"--cost", "--sandbox=off"} {
		shown := tp("run", "task", "--agent=claude-acp", "--model=claude-haiku-4-5", "--timeout=120", flag) + tp("report", "--case=c1", "--full")
		for _, want := range []string{"score 1.00", "Refunded ✓", "-broken\n  +fixed", "deleted old.txt", "2 calls, tokens: 2,000 in, 400 out", "(metered)", "Bash"} {
			if !strings.Contains(shown, want) || strings.Contains(shown, "My own notes") {
				t.Fatalf("with %s, want %q and none of the user's notes in:\n%s", flag, want, shown)
			}
		}
	}
}

func tpAsking(t *testing.T, dir, model string) func(args ...string) string {
	return func(args ...string) string {
		return testkit.Run(t, dir, "env", append([]string{
			agents.DirVar + "=" + os.Getenv(agents.DirVar), "ANTHROPIC_BASE_URL=" + model, "ANTHROPIC_API_KEY=stand-in-key", "tp",
		}, args...)...)
	}
}

// withLibraries is a layer with this machine's bash, and the libraries that it and Node need.
func withLibraries(t *testing.T) (layer []images.Entry) {
	bash := testkit.Need(t, "bash")
	listed := testkit.Run(t, t.TempDir(), "ldd", bash, testkit.Need(t, "node"))
	for _, path := range append(regexp.MustCompile(`\s(/usr)?/lib\S+`).FindAllString(listed, -1), bash) {
		content, err := os.ReadFile(strings.TrimSpace(path))
		testkit.Must(t, err)
		layer = append(layer, images.File(strings.Replace(strings.TrimSpace(path), bash, "/bin/bash", 1)[1:], string(content)))
	}
	return layer
}

func TestClaudeCodeWorksInATasksOwnEnvironment(t *testing.T) {
	if os.Getenv(loopbackOnlyVar) == "" {
		t.Parallel()
		testkit.Need(t, "busybox")
		inLoopbackOnly(t, "claude-acp")
		return
	}
	model, registry := httptest.NewServer(http.HandlerFunc(editingModel)), images.NewRegistry()
	defer model.Close()
	defer registry.Close()
	system, err := images.Busybox()
	testkit.Must(t, err)
	image, err := registry.Push("glibc", v1.ConfigFile{Config: v1.Config{WorkingDir: "/app"}}, system, withLibraries(t))
	testkit.Must(t, err)
	dir := t.TempDir()
	testkit.Write(t, dir, map[string]string{
		"fix/task.toml":      "[environment]\nnetwork_mode = 'no-network'\ndocker_image = '" + image + "'\n",
		"fix/instruction.md": "Fix a.txt.", "fix/environment/a.txt": "broken\n", "fix/environment/old.txt": "old\n",
		"fix/tests/test.sh": "#!/bin/sh\ntest ! -e old.txt && grep -c fixed a.txt > /logs/verifier/reward.txt\n",
	})
	tp := tpAsking(t, dir, model.URL)
	shown := tp("run", "fix", "--agent=claude-acp", "--model=claude-haiku-4-5", "--engine=bwrap", "--timeout=120") + tp("report", "--case=fix")
	for _, want := range []string{"score 1.00", "-broken\n  +fixed", "2 calls, tokens: 2,000 in, 400 out"} {
		if !strings.Contains(shown, want) {
			t.Fatalf("want %q in:\n%s", want, shown)
		}
	}
}
