package main

import (
	"bufio"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"trapstreet/internal/testkit"
	"trapstreet/internal/testkit/browser"
)

// entrant has a pushed solution to a task of three cases, and reaches its server over a line that can be cut and tapped.
type entrant struct {
	*contest
	solution, line string
	isCut          atomic.Bool

	mu    sync.Mutex
	heard strings.Builder
}

// echoing answers two cases rightly. It waits at the third for as long as there is a file named hold, and fails there if there is one named crash.
const echoing = `read -r question
if [ "$question" = question-three ]; then while [ -f ../hold ]; do sleep 0.05; done; [ -f ../crash ] && exit 1; fi
echo "answer-${question#question-}"`

func newEntrant(t *testing.T) *entrant {
	testkit.Need(t, "bwrap")
	e := &entrant{contest: &contest{host: newHost(t, "")}}
	e.serve()
	e.task = e.register(map[string]string{
		"traptask.yaml":      "judge: {cmd: tp judge exact}\ncases: [first, second, third]",
		"inputs/first/q.txt": "question-one\n", "expected/first/answer.txt": "answer-one",
		"inputs/second/q.txt": "question-two\n", "expected/second/answer.txt": "another",
		"inputs/third/q.txt": "question-three\n", "expected/third/answer.txt": "answer-three",
		"inputs/third/logo.bin": "\xff\xfe",
	})
	e.revision = e.call(http.MethodGet, "/api/tasks/task", "").Get("revision_id").Text()
	e.entrant = e.addUser("entrant")
	e.solution = filepath.Join(e.dir, "solver")
	testkit.Commit(t, e.solution, map[string]string{
		"trap.yaml": "cmd: sh solve.sh\nstdin: q.txt\ntasks: {task: {source: 'git+" + e.task.Repo + "@" + e.task.Commit + "'}}",
		"solve.sh":  echoing, ".gitignore": ".trap",
	})
	testkit.Run(t, e.solution, "sh", "-c", "git clone -q --bare . ../solver.git && git remote add origin file://"+e.solution+".git && git fetch -q")

	address, _ := url.Parse(e.url)
	onward := httputil.NewSingleHostReverseProxy(address)
	line := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		e.mu.Lock()
		e.heard.WriteString(r.Method + " " + r.URL.String() + " " + string(body) + "\n")
		e.mu.Unlock()
		if e.isCut.Load() {
			<-r.Context().Done()
			return
		}
		r.Body = io.NopCloser(strings.NewReader(string(body)))
		onward.ServeHTTP(w, r)
	}))
	t.Cleanup(line.Close)
	e.line = line.URL
	return e
}

func (e *entrant) command(args ...string) *exec.Cmd {
	cmd := e.tp(args...)
	cmd.Dir = e.solution
	cmd.Env = append(cmd.Environ(), "TRAPSTREET_URL="+e.line, "TRAPSTREET_API_KEY="+e.entrant, "TRAP_TRUST_REMOTE=1")
	return cmd
}

// does runs a command that must succeed, and say all these.
func (e *entrant) does(command string, texts ...string) string {
	e.Helper()
	out, err := e.command(strings.Fields(command)...).CombinedOutput()
	if err != nil {
		e.Fatalf("tp %s: %v\n%s", command, err, out)
	}
	e.has(string(out), texts...)
	return string(out)
}

func (e *entrant) has(text string, parts ...string) {
	e.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			e.Fatalf("%q is not in:\n%.3000s", part, text)
		}
	}
}

// start begins a run that is held at its third case, and returns the client's id for it.
func (e *entrant) start(flags ...string) (run *exec.Cmd, clientID string) {
	testkit.Write(e, e.dir, map[string]string{"hold": ""})
	run = e.command(append([]string{"run"}, flags...)...)
	said, err := run.StderrPipe()
	testkit.Must(e, err)
	testkit.Must(e, run.Start())
	for lines := bufio.NewScanner(said); clientID == "" && lines.Scan(); {
		_, clientID, _ = strings.Cut(lines.Text(), "live: "+e.line+"/runs/")
	}
	testkit.Eventually(e, "two cases are heard of", func() bool { return e.status(clientID).Get("cases_answered").Text() == "2" })
	return run, clientID
}

func (e *entrant) release() { testkit.Must(e, os.Remove(filepath.Join(e.dir, "hold"))) }

func (e *entrant) status(id string) testkit.Reply {
	return e.asEntrant(http.MethodGet, "/api/v2/runs/"+id, "")
}

func (e *entrant) board() string {
	return e.call(http.MethodGet, "/api/leaderboard?task_id=task", "").Body
}

func (e *entrant) sent() string {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.heard.String()
}

func TestALiveRunShowsAsItGoesAndKeepsItsPage(t *testing.T) {
	t.Parallel()
	e := newEntrant(t)
	e.does("run --limit 1")
	if strings.Contains(e.sent(), "local-runs") {
		t.Fatal("a run was sent unasked")
	}
	run, clientID := e.start("--live")
	tab := browser.Open(t)
	e.signIn(tab, "entrant", "/users/entrant")
	tab.Sees("solver on task", "running", "2 of 3 cases")
	tab.Fits("live-list")
	tab.Go(e.url + "/runs/" + clientID)
	tab.Sees("0.500", "of the 3 selected", "left", "Only you see this page")
	tab.Fits("live-run")

	e.inDatabase(`UPDATE live_runs SET heard = heard - 46000000`)
	shows := func(text string) {
		testkit.Eventually(t, "the page shows "+text, func() bool { return strings.Contains(tab.Eval("document.body.innerText"), text) })
	}
	shows("is stale")
	testkit.Must(t, run.Process.Signal(os.Interrupt))
	_ = run.Wait()
	shows("was stopped")
	e.release()
	e.does("run --resume", clientID)
	e.await(clientID, "status", "finished")
	e.has(e.status(clientID).Body, `"cases_answered":3`, `"score":0.666`)
	for _, secret := range []string{"first", "second", "third", "question-", "answer-", "another"} {
		if strings.Contains(e.sent(), secret) {
			t.Errorf("the server was told of %q:\n%s", secret, e.sent())
		}
	}
	if report := e.does("report -o json"); strings.Contains(report, clientID) {
		t.Error("the report tells that its run was live")
	}
	e.does("sync", "nothing to sync")
	e.does("submit", "/runs/"+e.status(clientID).Get("run", "id").Text())
}

func TestSyncSendsWhatAHangingServerMissed(t *testing.T) {
	t.Parallel()
	e := newEntrant(t)
	e.admit()
	e.isCut.Store(true)
	said := e.does("run --live --site-grading", "not all progress was sent", "not all answers were handed in", "tp sync")
	_, rest, _ := strings.Cut(said, "/runs/r-")
	clientID := "r-" + rest[:32]
	e.isCut.Store(false)

	own := e.entrant
	e.entrant = e.token
	if out, err := e.command("sync").CombinedOutput(); err == nil || !strings.Contains(string(out), "--claim") {
		t.Errorf("under another account: %v\n%s", err, out)
	}
	e.entrant = own
	e.does("sync", "sent the progress", "only you see their grade")
	e.has(e.status(clientID).Body, `"status":"finished"`, `"cases_answered":3`)
	e.await(clientID+"-site", "status", "graded")
	e.has(e.board(), `"entries":[]`)
	e.does("sync", "nothing to sync")

	graded := e.status(clientID+"-site").Get("run", "id").Text()
	e.does("submit", "submitted: score 0.667", "/runs/"+graded)
	e.does("submit", "already submitted")
	if to := e.asEntrant(http.MethodGet, "/runs/"+clientID, "").Header.Get("Location"); to != "/runs/"+graded {
		t.Errorf("the live page leads to %q", to)
	}
}

func TestAnswersAreHandedInAsCasesEnd(t *testing.T) {
	t.Parallel()
	e := newEntrant(t)
	e.admit()
	run, clientID := e.start("--live", "--site-grading")
	testkit.Eventually(t, "two answers are in", func() bool { return e.status(clientID+"-site").Get("cases_answered").Text() == "2" })
	testkit.Write(t, e.dir, map[string]string{"crash": ""})
	e.release()
	testkit.Must(t, run.Wait())
	e.has(e.status(clientID+"-site").Body, `"status":"answering"`)
	e.asEntrant(http.MethodPost, "/api/v2/runs/"+clientID+"/publish", "")

	testkit.Must(t, os.Remove(filepath.Join(e.dir, "crash")))
	e.does("run --resume --retry-failed")
	graded := e.status(clientID+"-site").Get("run", "id").Text()
	e.does("submit", "score 0.667", graded)
	if to := testkit.Send(http.MethodGet, e.url+"/runs/"+clientID, "").Header.Get("Location"); to != "/runs/"+graded {
		t.Errorf("those who watched are led to %q", to)
	}

	kept := path.Base(strings.TrimSpace(e.does("run --site-grading", "only you see their grade")))
	e.await(kept, "status", "graded")
	e.does("leaderboard task", "1 graded run not published")
	tab := browser.Open(t)
	e.signIn(tab, "entrant", "/runs/"+kept)
	tab.Sees("0.667", "Only you see this run")
	tab.Fits("personal-run")
	tab.Click("Publish the run")
	e.has(e.board(), `"runs":2`, `"total":1`)
	if strings.Contains(e.board(), "unpublished_runs") {
		t.Error("the row still tells of an unpublished run")
	}
}

func TestACaseThatSawAnEditIsNotSent(t *testing.T) {
	t.Parallel()
	e := newEntrant(t)
	e.admit()
	run, clientID := e.start("--live", "--site-grading")
	testkit.Write(t, e.solution, map[string]string{"solve.sh": echoing + "\n"})
	e.release()
	if run.Wait() == nil {
		t.Fatal("the run went on")
	}
	e.has(e.status(clientID).Body, `"cases_answered":2`, "cancelled")
	e.has(e.status(clientID+"-site").Body, `"cases_answered":2`)
}

func TestAnAgentSitsATaskOverHTTP(t *testing.T) {
	t.Parallel()
	e := newEntrant(t)
	e.admit()
	post := func(path, body string, status int, texts ...string) testkit.Reply {
		t.Helper()
		reply := e.asEntrant(http.MethodPost, path, body)
		if reply.Status != status {
			t.Fatalf("%s: %d %s", path, reply.Status, reply.Body)
		}
		e.has(reply.Body, texts...)
		return reply
	}
	run := "/api/v2/runs/" + post("/api/v2/evaluations", `{"revision_id": "`+e.revision+`", "client_run_id": "a",
		"context": {"schema_version": 1, "source": "me", "identity": {"agent": {"name": "curly"}}}}`, 200, "platform_grading").Get("run", "id").Text()
	answer := func(ordinal, body string, status int, texts ...string) {
		t.Helper()
		post(run+"/cases/"+ordinal+"/submissions", body, status, texts...)
	}
	answer("1", `{"lease_generation": 1, "answer": "answer-one"}`, 409, "STALE_LEASE")
	post(run+"/cases/claim", "{}", 200, `"key":"first"`, `{"files":{"q.txt":"question-one\n"}}`)
	e.inDatabase(`UPDATE leases SET began = 1`)
	post(run+"/cases/claim", "{}", 200, `"key":"first"`, `"lease_generation":2`)
	answer("1", `{"lease_generation": 1, "answer": "answer-one"}`, 409, "STALE_LEASE")
	answer("1", `{"lease_generation": 2, "answer": "answer-one", "passed": true}`, 400, "SCORE_NOT_ALLOWED")
	answer("1", `{"lease_generation": 2, "answer": "answer-one"}`, 200, "accepted")
	answer("1", `{"lease_generation": 2, "answer": "answer-one"}`, 200, "duplicate")
	answer("1", `{"lease_generation": 2, "answer": "other"}`, 409, "ALREADY_ANSWERED")
	post(run+"/submissions", `{"cases_results": [{"ordinal": 2, "answer": {"a": 1}}]}`, 200, `"accepted":1`)
	post(run+"/cases/claim", "{}", 200, `"key":"third"`, `"files_base64":{"logo.bin":"//4="}`)
	post(run+"/cases/claim", "{}", 200, `"case":null`, "NO_CASES_LEFT")
	answer("3", `{"lease_generation": 1, "answer": "answer-three"}`, 200)
	e.await("a", "status", "graded")
	post(run+"/publish", "{}", 200, `"published":true`, `"ranked":true`)
	post(run+"/context", `{"schema_version": 1, "source": "me", "identity": {"name": "another"}}`, 200)
	e.has(e.board(), `"solution_name":"curly"`, `"no_code":true`, `"score":0.666`)

	tab := browser.Open(t)
	e.signIn(tab, "entrant", "/tasks/task")
	tab.Eval(`document.querySelector("#for-agents").open = true`)
	tab.Sees("no code to inspect", e.revision, "/cases/claim")
	tab.Fits("task-for-agents")
}
