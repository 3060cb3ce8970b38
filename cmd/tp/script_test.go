package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"github.com/rogpeppe/go-internal/testscript"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/testkit"
	"trapstreet/internal/workspace"
)

func TestMain(m *testing.M) {
	testkit.SeedProperties(25)
	testscript.Main(cleaningUp{m}, map[string]func(){"tp": main, "test-agent": testkit.Agent})
}

// cleaningUp does what a deferred call cannot, as testscript.Main ends the process.
type cleaningUp struct{ *testing.M }

func (m cleaningUp) Run() int {
	defer testkit.RemoveDatabases()
	code := m.M.Run()
	if races := testkit.TakeRaces(); races != "" {
		fmt.Print(races)
		return 1
	}
	return code
}

// TestScripts runs each file in testdata/*/ as a user's session with the real binary.
func TestScripts(t *testing.T) {
	runScripts(t, "testdata/*/*.txtar", func(*testscript.Env) error { return nil })
}

func runScripts(t *testing.T, pattern string, setUp func(*testscript.Env) error) {
	files, err := filepath.Glob(pattern)
	testkit.Must(t, err)
	root, err := filepath.Abs("../..")
	testkit.Must(t, err)
	cache, _ := exec.Command("go", "env", "GOCACHE").Output()
	testscript.Run(t, testscript.Params{
		Files: files, Cmds: commands,
		Condition: func(name string) (bool, error) {
			if name != "root" {
				return false, fmt.Errorf("unknown condition %q", name)
			}
			return os.Geteuid() == 0, nil
		},
		Setup: func(env *testscript.Env) error {
			home := filepath.Join(env.WorkDir, ".home")
			env.Vars = append(append(env.Vars, testkit.Env(home)...), "REPO="+root,
				"BUILD_CACHE="+strings.TrimSpace(string(cache)))
			env.Values[skipperKey{}] = env.T()
			return errors.Join(os.Mkdir(home, 0o777), setUp(env))
		},
	})
}

type skipperKey struct{}

type command = func(ts *testscript.TestScript, negated bool, args []string)

var commands = map[string]command{
	// exits CODE PROGRAM ARG…
	"exits": func(ts *testscript.TestScript, _ bool, args []string) {
		code, err := 0, ts.Exec(args[1], args[2:]...)
		if exit, ok := errors.AsType[*exec.ExitError](err); ok {
			code = exit.ExitCode()
			if status := exit.Sys().(syscall.WaitStatus); status.Signaled() {
				code = -int(status.Signal())
			}
		} else {
			ts.Check(err)
		}
		if strconv.Itoa(code) != args[0] {
			ts.Fatalf("exit code %d, want %s", code, args[0])
		}
	},
	// field FILE PATH JSON, where * in the path maps over a list and # is its length.
	"field": func(ts *testscript.TestScript, negated bool, args []string) {
		got := string(fieldOf(ts, args[0], args[1]))
		if got == "" && negated { // or a missing key would pass for one with another value
			ts.Fatalf("there is no %s", args[1])
		}
		if (got == args[2]) == negated {
			ts.Fatalf("%s is %.500s; the script says %s", args[1], got, args[2])
		}
	},
	// keep NAME FILE PATH sets a variable to a field.
	"keep": func(ts *testscript.TestScript, _ bool, args []string) {
		ts.Setenv(args[0], fieldOf(ts, args[1], args[2]).Text())
	},
	// latest [WORKSPACE] sets RUN to the newest run's folder, and ID to its id.
	"latest": func(ts *testscript.TestScript, _ bool, args []string) {
		runs := workspace.Open(ts.MkAbs(append(args, ".trap")[0])).Runs("", "")
		if len(runs) == 0 {
			ts.Fatalf("no runs")
		}
		ts.Setenv("RUN", runs[0].Dir)
		ts.Setenv("ID", runs[0].ID)
	},
	// cases DIR N gives a task the cases c1 to cN, each with its number as question and answer.
	"cases": func(ts *testscript.TestScript, _ bool, args []string) {
		count, _ := strconv.Atoi(args[1])
		var list strings.Builder
		list.WriteString("cases:\n")
		for i := 1; i <= count; i++ {
			fmt.Fprintf(&list, "- c%d\n", i)
			for _, file := range []string{"inputs/c%d/question.txt", "expected/c%d/answer.txt"} {
				path := ts.MkAbs(filepath.Join(args[0], fmt.Sprintf(file, i)))
				ts.Check(os.MkdirAll(filepath.Dir(path), 0o777))
				ts.Check(os.WriteFile(path, fmt.Appendln(nil, i), 0o666))
			}
		}
		path := ts.MkAbs(filepath.Join(args[0], "traptask.yaml"))
		rest, _ := os.ReadFile(path)
		ts.Check(os.WriteFile(path, append(rest, list.String()...), 0o666))
	},
	// write FILE TEXT, with the escapes of a Go string.
	"write": func(ts *testscript.TestScript, _ bool, args []string) {
		text, err := strconv.Unquote(`"` + strings.ReplaceAll(args[1], `"`, `\"`) + `"`)
		ts.Check(err)
		ts.Check(os.MkdirAll(filepath.Dir(ts.MkAbs(args[0])), 0o777))
		ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(text), 0o666))
	},
	// commit DIR commits everything in a repository, and sets COMMIT.
	"commit": func(ts *testscript.TestScript, _ bool, args []string) {
		ts.Check(ts.Exec("sh", "-c",
			`cd "$0" && git init -q -b main 2>/dev/null && git add -A && git commit -qm change --allow-empty && git rev-parse HEAD`, args[0]))
		ts.Setenv("COMMIT", strings.TrimSpace(ts.ReadFile("stdout")))
	},
	// await FILE waits until a file has content.
	"await": func(ts *testscript.TestScript, _ bool, args []string) {
		testkit.Eventually(ts, args[0]+" appears", func() bool {
			info, err := os.Stat(ts.MkAbs(args[0]))
			return err == nil && info.Size() > 0
		})
	},
	// gone FILE waits until the process whose id is in the file has ended.
	"gone": func(ts *testscript.TestScript, _ bool, args []string) {
		pid := strings.TrimSpace(ts.ReadFile(args[0]))
		testkit.Eventually(ts, "process "+pid+" ends", func() bool {
			_ = ts.Exec("ps", "-o", "stat=", "-p", pid)
			state := strings.TrimSpace(ts.ReadFile("stdout"))
			return state == "" || state[0] == 'Z'
		})
	},
	// fits FILE checks that no line, paths aside, is wider than 80 columns.
	"fits": func(ts *testscript.TestScript, _ bool, args []string) {
		for line := range strings.Lines(ts.ReadFile(args[0])) {
			if ansi.StringWidth(strings.TrimSuffix(line, "\n")) > 80 && !strings.Contains(line, ".trap/") {
				ts.Fatalf("too wide: %s", line)
			}
		}
	},
	// serve COMMAND [FLAG…] runs tp serve or tp view until the script ends, and sets TRAPSTREET_URL.
	"serve": func(ts *testscript.TestScript, _ bool, args []string) {
		cmd := exec.Command("tp", append(args, "--addr=127.0.0.1:0")...)
		cmd.Dir, cmd.Env = ts.MkAbs("."), testkit.Env(ts.Getenv("HOME"))
		address, err := testkit.StartServing(cmd)
		ts.Check(err)
		ts.Setenv("TRAPSTREET_URL", address)
		ts.Defer(func() { _, _ = cmd.Process.Signal(syscall.SIGTERM), cmd.Wait() })
	},
	// get STATUS PATH [HEADER VALUE]… fetches a page of that server to stdout.
	"get": func(ts *testscript.TestScript, _ bool, args []string) {
		reply := testkit.Send("GET", ts.Getenv("TRAPSTREET_URL")+args[1], "", args[2:]...)
		_, _ = fmt.Fprint(ts.Stdout(), reply.Body)
		if strconv.Itoa(reply.Status) != args[0] {
			ts.Fatalf("status %d, want %s", reply.Status, args[0])
		}
	},
	// provider [tools] starts a stand-in for the models' sellers, and points Anthropic and OpenAI at it.
	"provider": func(ts *testscript.TestScript, _ bool, args []string) {
		handler := testkit.Provider()
		if len(args) > 0 {
			handler = http.HandlerFunc(testkit.ToolModel)
		}
		server := httptest.NewServer(handler)
		ts.Defer(server.Close)
		for name, value := range map[string]string{"PROVIDER": server.URL, "ANTHROPIC_BASE_URL": server.URL, "OPENAI_BASE_URL": server.URL + "/v1"} {
			ts.Setenv(name, value)
		}
	},
	// service starts a stand-in for a user's chatbot, and sets SERVICE.
	"service": func(ts *testscript.TestScript, _ bool, _ []string) {
		server := httptest.NewServer(testkit.Service())
		ts.Defer(server.Close)
		ts.Setenv("SERVICE", server.URL)
	},
	// needs PROGRAM [ARG…] skips unless the program is there and, given arguments, succeeds.
	"needs": func(ts *testscript.TestScript, _ bool, args []string) {
		t := ts.Value(skipperKey{}).(testkit.Skipper)
		if path := testkit.Need(t, args[0]); len(args) > 1 && ts.Exec(path, args[1:]...) != nil {
			testkit.Lacking(t, "needs this to work: "+strings.Join(args, " "))
		}
	},
}

func fieldOf(ts *testscript.TestScript, file, path string) jsonval.Value {
	value, err := jsonval.Clean([]byte(ts.ReadFile(file)), 1000)
	ts.Check(err)
	return follow(value, strings.FieldsFunc(path, func(r rune) bool { return r == '.' }))
}

func follow(value jsonval.Value, path []string) jsonval.Value {
	if len(path) == 0 {
		return value
	}
	var list []jsonval.Value
	if json.Unmarshal(value, &list) != nil {
		return follow(value.Get(path[0]), path[1:])
	}
	if i, err := strconv.Atoi(path[0]); err == nil && i < len(list) {
		return follow(list[i], path[1:])
	}
	if path[0] == "#" {
		return jsonval.Of(len(list))
	}
	for i := range list {
		list[i] = follow(list[i], path[1:])
	}
	return jsonval.Of(list)
}
