package solvers

import (
	"cmp"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"trapstreet/internal/task"
	"trapstreet/internal/testkit"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"test-agent": testkit.Agent}) }

// ask runs tp shape acp on a question. What it says is its stderr, and then its error.
func ask(t *testing.T, question string, flags ...string) (answer, says string, code int) {
	t.Helper()
	dir := t.TempDir()
	testkit.Write(t, dir, map[string]string{"in/question.txt": question})
	shape, err := parseShape(append([]string{"acp", "--agent-cmd=test-agent", "--model=small"}, flags...))
	testkit.Must(t, err)
	stderr, err := os.Create(filepath.Join(dir, "stderr"))
	testkit.Must(t, err)
	defer stderr.Close()
	var stdout strings.Builder
	code, err = shape.Run(t.Context(), Case{Dir: dir, Inputs: task.InFolder(dir + "/in"), Getenv: os.Getenv, Stdout: &stdout, Stderr: stderr})
	said, _ := os.ReadFile(stderr.Name())
	if err != nil {
		said = append(said, err.Error()...)
	}
	return strings.TrimSuffix(stdout.String(), "\n"), string(said), code
}

func TestATurnEndsInAnAnswerAndAnExitCode(t *testing.T) {
	for _, c := range []struct {
		name, question, flag, answer, says string
		code                               int
	}{
		{name: "chunks join", question: "say a\nsay b", answer: "ab"},
		{name: "a new id starts a message", question: "id 1\nsay let me see\nid 2\nsay 4\nsay 2", answer: "42", says: "said: let me see"},
		{name: "an id outlasts a tool call", question: "id 1\nsay 4\nrun true\nsay 2\nrun true", answer: "42"},
		{name: "without ids a tool call starts one", question: "say let me see\nrun true\nsay 42", answer: "42"},
		{name: "nothing after a tool call", question: "say let me see\nrun true"},
		{name: "model and option", question: "say $model $effort", flag: "--option=effort=low", answer: "small low"},
		{name: "granted once", question: "offer allow_always reject_once allow_once", answer: "allow_once"},
		{name: "or else always", question: "offer reject_once allow_always", answer: "allow_always"},
		{name: "else cancelled", question: "offer reject_always", answer: "cancelled"},
		{name: "a flood", question: "flood", answer: strings.Repeat(".", 5000)},
		{name: "a stray line in the turn", question: "print oops\nsay 42", answer: "42", says: `skipped: "oops"`},
		{name: "refusal", question: "say no\nstop refusal", answer: "no", code: 20},
		{name: "output limit", question: "say 4\nstop max_tokens", answer: "4", code: 21},
		{name: "turn limit", question: "say 4\nstop max_turn_requests", answer: "4", code: 22},
		{name: "cancelled unasked", question: "say 4\nstop cancelled", code: 23},
		{name: "an error is no answer", question: "say 401\nfail bad login", says: "bad login", code: 23},
		{name: "no model answered", question: "say 401\nunused", says: "no model answered", code: 23},
		{name: "a crash", question: "say 4\ncrash", says: "before it answered session/prompt, with exit code 7", code: 23},
		{name: "unknown model", flag: "--model=huge", says: "use one of large, small", code: 24},
		{name: "unknown option", flag: "--option=speed=1", says: `no option "speed"`, code: 24},
		{name: "missing program", flag: "--agent-cmd=no-such-agent", says: "not on PATH", code: 24},
		{name: "deadline", question: "say so far\nwait", flag: "--deadline=4", answer: "so far", says: "deadline of 4", code: 124},
		{name: "not JSON", flag: "--agent-cmd=sh -c 'echo Welcome; sleep 600'", says: `other than JSON-RPC: "Welcome"`, code: 23},
		{name: "JSON but not JSON-RPC", flag: "--agent-cmd=echo {}", says: "other than JSON-RPC", code: 23},
		{name: "silent exit", flag: "--agent-cmd=false", says: "before it answered initialize, with exit code 1", code: 23},
		{
			name: "a reply of the wrong shape", flag: `--agent-cmd=sh -c 'read x; echo "$0"' '{"jsonrpc":"2.0","id":1,"result":[]}'`,
			says: "does not follow the protocol", code: 23,
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			answer, says, code := ask(t, c.question, cmp.Or(c.flag, "--model=small"))
			if answer != c.answer || code != c.code || !strings.Contains(says, c.says) {
				t.Errorf("answer %.100q and exit %d, want %.100q and %d with %q in:\n%s", answer, code, c.answer, c.code, c.says, says)
			}
		})
	}
}

func TestAnAgentThatHangsInTheHandshakeLeavesNothing(t *testing.T) {
	defer func(limit time.Duration) { handshakeLimit = limit }(handshakeLimit)
	handshakeLimit = time.Second
	pidFile, temp := filepath.Join(t.TempDir(), "pid"), t.TempDir()
	t.Setenv("TMPDIR", temp)
	_, says, code := ask(t, "", `--agent-cmd=sh -c 'trap "" TERM; echo $$ >$0; exec sleep 600' `+pidFile)
	if code != ExitProvider || !strings.Contains(says, "did not finish the handshake within 1") {
		t.Errorf("exit %d: %s", code, says)
	}
	text, _ := os.ReadFile(pidFile)
	if pid, err := strconv.Atoi(strings.TrimSpace(string(text))); err != nil || syscall.Kill(pid, 0) == nil {
		t.Errorf("the agent, process %q, is still there", text)
	}
	if left, _ := os.ReadDir(temp); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}
