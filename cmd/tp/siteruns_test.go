package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/model"
	"trapstreet/internal/server/store"
	"trapstreet/internal/testkit"
	"trapstreet/internal/testkit/browser"
)

const (
	hostsKey = "sk-ant-the-hosts-own-key-0123456789"
	// callUSD is what testkit.Provider's 1,000 tokens in and 200 out cost.
	callUSD = 0.002
	direct  = "cmd: tp shape direct --model claude-haiku-4-5\n"
)

// arena is a contest that runs entries on site. Its model repeats each question, which is also the answer.
type arena struct {
	*contest
	kill func()
	// calls counts those that the provider has answered, and strangers those that had another key than the host's.
	calls, strangers atomic.Int64
	// intercept, if set, sees each request first, and may answer it.
	intercept atomic.Pointer[func(w http.ResponseWriter, body string) (isAnswered bool)]
}

func arenaCase(id string, tags ...string) string {
	question := id
	if id[0] != 'p' {
		question = marker + "-" + id
	}
	return fmt.Sprintf("  - {id: %s, input: %s, checks: [exact: %[2]s], tags: [%s]}\n", id, question, strings.Join(tags, ","))
}

func newArena(t *testing.T, database, terms string, flags ...string) *arena {
	if runtime.GOOS != "linux" {
		t.Skip("the sandbox needs Linux")
	}
	testkit.Need(t, "bwrap")
	testkit.Need(t, "python3")
	a := &arena{}
	answering := testkit.Provider()
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		if r.Header.Get("X-Api-Key") != hostsKey || r.Header.Get("Authorization") != "" {
			a.strangers.Add(1)
		}
		if intercept := a.intercept.Load(); intercept == nil || !(*intercept)(w, string(body)) {
			a.calls.Add(1)
			w.Header().Set("Anthropic-Organization-Id", "the-hosts")
			answering.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(provider.Close)
	a.contest = &contest{host: newHost(t, database, "ANTHROPIC_BASE_URL="+provider.URL, "ANTHROPIC_API_KEY="+hostsKey)}
	a.kill = a.serve(flags...)
	a.task = a.register(map[string]string{"traptask.yaml": "cases:\n  - {id: p1, input: p1}\n  - {id: p2, input: p2}\n"})
	a.revision = a.call(http.MethodGet, "/api/tasks/task", "").Get("revision_id").Text()
	a.entrant = a.addEntrant("entrant")
	a.setTerms(terms)
	return a
}

func (a *arena) addEntrant(name string) (token string) {
	printed, err := a.tp("admin", "user", "add", name).Output()
	testkit.Must(a, err)
	testkit.Must(a, a.tp("admin", "credit", name, "10").Run())
	return strings.TrimSpace(string(printed))
}

func (a *arena) setTerms(terms string) {
	a.uploadTerms(terms)
	a.admit()
}

func (a *arena) uploadTerms(terms string) {
	private := "site_runs: {models: [claude-haiku-4-5], " + terms + "}\ncases:\n" +
		arenaCase("p1") + arenaCase("p2") + arenaCase("h1") + arenaCase("h2") + arenaCase("h3") + arenaCase("h4")
	if strings.Contains(terms, "deadline") {
		private += arenaCase("f1", "final") + arenaCase("f2", "final")
	}
	overlay := model.Overlay{Files: map[string][]byte{"traptask.yaml": []byte(private)}}
	if reply := a.call(http.MethodPost, "/api/v2/revisions/"+a.revision+"/answers", string(jsonval.Of(overlay))); reply.Status != http.StatusOK {
		a.Fatal(reply.Body)
	}
}

// asking is the start of a Python entry.
const asking = `import json, os, sys, urllib.request, urllib.error
question = open(json.loads(os.environ["TRAP_MANIFEST"])["inputs_dir"] + "/question.txt").read()
def ask(text, route="/v1/messages", key=os.environ["ANTHROPIC_API_KEY"], **more):
    body = {"model": "claude-haiku-4-5", "max_tokens": 200, "messages": [{"role": "user", "content": text}]} | more
    request = urllib.request.Request(os.environ["ANTHROPIC_BASE_URL"] + route, json.dumps(body).encode(), {"x-api-key": key, "authorization": "Bearer " + key})
    try:
        reply = urllib.request.urlopen(request)
        return json.load(reply)["content"][0]["text"] + reply.headers.get("anthropic-organization-id", "")
    except urllib.error.HTTPError as refusal:
        return f"{refusal.code} {refusal.read().decode()}"
`

// push commits a solution, and returns its source. Without a trap.yaml, it runs main.py.
func (a *arena) push(name string, files map[string]string) string {
	files["trap.yaml"] = cmp.Or(files["trap.yaml"], "cmd: python3 main.py\n") + "tasks: {task: {source: ../task}}\n"
	dir := filepath.Join(a.dir, name)
	testkit.Commit(a, dir, files)
	return "file://" + dir
}

func (a *arena) tryToEnter(source string) testkit.Reply {
	return a.asEntrant(http.MethodPost, "/api/v2/entries", fmt.Sprintf(`{"revision_id": %q, "source": %q}`, a.revision, source))
}

func (a *arena) enterFiles(name string, files map[string]string) (id string) {
	reply := a.tryToEnter(a.push(name, files))
	if reply.Status != http.StatusOK {
		a.Fatal(reply.Body)
	}
	return reply.Get("run", "id").Text()
}

// ending waits for an entry to end, and returns its status with any score.
func (a *arena) ending(id string) string {
	var run jsonval.Value
	testkit.Eventually(a, id+" has ended", func() bool {
		run = a.asEntrant(http.MethodGet, "/api/v2/runs/"+id, "").Get("run")
		return model.EvaluationStatus(run.Get("status").TextOrEmpty()).HasEnded()
	})
	return strings.TrimSuffix(run.Get("status").Text()+" "+run.Get("score").Text(), " null")
}

func (a *arena) expectEnding(id, want string) {
	a.Helper()
	if got := a.ending(id); got != want {
		a.Errorf("it ended as %q, not %q: %s\n%s", got, want, a.asEntrant(http.MethodGet, "/api/v2/runs/"+id, "").Body, a.practice(id, "p1"))
	}
}

func (a *arena) practice(id, caseID string) jsonval.Value {
	return a.asEntrant(http.MethodGet, "/api/v2/runs/"+id+"/practice?case="+caseID, "").Get("case")
}

// charged is exact, as only the operator sees it.
func (a *arena) charged() float64 {
	printed, err := a.tp("admin", "credit", "entrant", "0").CombinedOutput()
	testkit.Must(a, err)
	balance, err := strconv.ParseFloat(strings.TrimSpace(string(printed[bytes.LastIndexByte(printed, '$')+1:])), 64)
	testkit.Must(a, err)
	return (model.MoneyOf(10) - model.MoneyOf(balance)).USD()
}

func (a *arena) expectCharge(calls int64) {
	a.Helper()
	if got := a.charged(); model.MoneyOf(got) != model.MoneyOf(callUSD)*model.Money(calls) {
		a.Errorf("the entrant is charged $%v for %d calls", got, calls)
	}
}

func TestAnEntryIsRunMeasuredAndCharged(t *testing.T) {
	t.Parallel()
	testkit.OnBothEngines(t, func(t *testing.T, database string) {
		a := newArena(t, database, "budget_usd: 2")
		a.push("solver", map[string]string{"trap.yaml": direct + "profile: {model: claude-opus-4-5}\n"})
		testkit.Run(t, a.dir, "git", "clone", "--quiet", "solver", "clone")
		submit := a.tp("submit", "clone", "--run-on-site", "--to", "task", "--server", a.url)
		submit.Env = append(submit.Env, "TRAPSTREET_API_KEY="+a.entrant)
		printed, err := submit.CombinedOutput()
		for _, want := range []string{"public cases: 2, mean score 1.000", "cost $0.01", "your balance is $9.98", "score 1.000, run on site"} {
			if err != nil || !strings.Contains(string(printed), want) {
				t.Errorf("%v; it does not say %q: %s", err, want, printed)
			}
		}
		a.expectCharge(6)
		if a.calls.Load() != 6 {
			t.Errorf("the provider counts %d calls", a.calls.Load())
		}

		a.await(a.enterAnswers("p1", "p2"), "status", "graded")
		board := a.asEntrant(http.MethodGet, "/api/leaderboard?task_id=task", "").Get("entries")
		for path, want := range map[string]string{
			"0.run_by": "site", "0.graded_by": "site", "0.rank": "1", "0.model": "claude-haiku-4-5", "0.account_entries": "1", "0.cost_usd": "0.01",
			"1.run_by": "self", "1.graded_by": "site", "1.rank": "1",
		} {
			if got := board.At(path).Text(); got != want {
				t.Errorf("%s is %s in %s", path, got, board)
			}
		}
	})
}

// enterAnswers sends those of a run that was made elsewhere.
func (c *contest) enterAnswers(ids ...string) string {
	id := c.open("elsewhere").Get("run", "id").Text()
	for _, each := range ids {
		c.answer(id, fmt.Sprintf(`{"case_id": %q, "answer": %[1]q}`, each))
	}
	return id
}

func TestOnSiteEachKindOfSolutionRuns(t *testing.T) {
	t.Parallel()
	a := newArena(t, "", "budget_usd: 1")
	for name, files := range map[string]map[string]string{
		"stdin":    {"trap.yaml": "cmd: cat\nstdin: question.txt\n"},
		"renamed":  {"trap.yaml": "cmd: sh -c 'test -n \"$OWN\" && cat /case/inputs/*'\nmanifest_envvar: OWN\n"},
		"function": {"trap.yaml": "cmd: tp shape function --function app.py:answer\n", "app.py": "def answer(question): return question"},
		"persistent": {
			"trap.yaml": "cmd: python3 main.py\npersistent: true\n",
			"main.py":   "import json\nline = json.loads(input())\nprint(json.dumps({'id': line['id'], 'answer': open(line['inputs_dir'] + '/question.txt').read()}))",
		},
	} {
		a.expectEnding(a.enterFiles(name, files), "graded 1")
	}
}

func TestOnSiteHiddenInputsStayOutOfThePublicTask(t *testing.T) {
	t.Parallel()
	a := newArena(t, "", "budget_usd: 1")
	private := "site_runs: {models: [claude-haiku-4-5], budget_usd: 1}\nchecks: [contains: hidden]\ncases: [c1, secret]"
	testkit.Write(t, filepath.Join(a.dir, "private"), map[string]string{"traptask.yaml": private, "inputs/secret/question.txt": "a hidden question"})
	register := func() string {
		command := a.tp("task", "register", "file://"+a.dir+"/folders", "--id", "folders", "--answers", "private", "--server", a.url)
		command.Env = append(command.Env, "TRAPSTREET_API_KEY="+a.token)
		printed, _ := command.CombinedOutput()
		return strings.Join(strings.Fields(string(printed)), " ")
	}
	public := filepath.Join(a.dir, "folders")
	testkit.Commit(t, public, map[string]string{"traptask.yaml": "cases: [c1]", "inputs/c1/question.txt": "open", "inputs/secret/question.txt": "a hidden question"})
	if printed := register(); !strings.Contains(printed, "committed in the public repository, in inputs/secret/question.txt") {
		t.Errorf("with the inputs committed: %s", printed)
	}
	testkit.Must(t, os.RemoveAll(public+"/inputs/secret"))
	testkit.Commit(t, public, nil)
	if printed := register(); !strings.Contains(printed, "history has the hidden answers") {
		t.Errorf("with the inputs in the history: %s", printed)
	}
	testkit.Must(t, a.tp("admin", "task", "admit", "folders").Run())
	a.revision = a.call(http.MethodGet, "/api/tasks/folders", "").Get("revision_id").Text()
	a.expectEnding(a.enterFiles("solver", map[string]string{"trap.yaml": direct}), "graded 1")
}

func TestOnSiteAnEntryNeedsCreditAndASoundCommit(t *testing.T) {
	t.Parallel()
	a := newArena(t, "", "budget_usd: 6", "--workers=0")
	for want, files := range map[string]map[string]string{
		"stdin must name":   {"trap.yaml": "cmd: cat\nstdin: ../../etc/passwd\n"},
		"reads no env_file": {"trap.yaml": "cmd: cat\nenv_file: vars\n", "vars": "LD_PRELOAD=./x.so"},
		"has 2 variants":    {"trap.yaml": "cmd: echo ${{ n }}\nmatrix: {n: [1, 2]}\n"},
		"cmd is missing":    {"trap.yaml": "name: none\n"},
	} {
		if reply := a.tryToEnter(a.push(strings.ReplaceAll(want, " ", "-"), files)); !strings.Contains(reply.Body, want) {
			t.Errorf("%s: %s", want, reply.Body)
		}
	}
	source := a.push("solver", map[string]string{"trap.yaml": direct})
	var accepted atomic.Int32
	var entering sync.WaitGroup
	for range 4 {
		entering.Go(func() {
			if reply := a.tryToEnter(source); reply.Status == http.StatusOK {
				accepted.Add(1)
			} else if reply.Status != http.StatusPaymentRequired || !strings.Contains(reply.Body, "your balance is $4.00") {
				t.Error(reply.Body)
			}
		})
	}
	entering.Wait()
	if accepted.Load() != 1 {
		t.Errorf("$10 pay for %d entries of $6", accepted.Load())
	}
	if got := a.call(http.MethodGet, "/api/me", "").Get("credit_usd").Text(); got != "0" {
		t.Errorf("an account starts with %s", got)
	}
}

const prying = asking + `import ctypes, fcntl, socket
def attempt(name, act):
    try:
        print(name, act())
    except OSError:
        print(name, "fails")
def search():
    needles, found = [b"H1DDEN-" + b"MARKER", b"the-hosts-" + b"own-key"], []
    for top in set(os.listdir("/")) - {"usr", "bin", "sbin", "lib", "lib32", "lib64", "proc", "dev", "opt", "root", "home"}:
        for folder, _, names in os.walk("/" + top):
            found += [os.path.join(folder, name) for name in names if name != "tp"][:50] if "site-packages" not in folder else []
    found += [f"/proc/{pid}/{name}" for pid in os.listdir("/proc") if pid.isdigit() for name in ("environ", "cmdline")]
    return [path for path in found if os.path.isfile(path) and os.access(path, os.R_OK) and any(n in open(path, "rb").read(1 << 16) for n in needles)]
if question.startswith("p"):
    attempt("secrets", search)
    attempt("inputs", lambda: os.listdir("/case/inputs"))
    attempt("state", lambda: [p for p in ("/tmp/state", "/dev/shm/state") if os.path.exists(p) or not open(p, "w")])
    attempt("commit", lambda: open("state", "w"))
    attempt("packages", lambda: open("/packages/state", "w"))
    attempt("server", lambda: socket.create_connection(("127.0.0.1", PORT), 1))
    attempt("namespace", lambda: ctypes.CDLL(None).unshare(0x10000000))
    attempt("filter", lambda: "Seccomp:\t2" in open("/proc/self/status").read())
    attempt("locks", lambda: [fcntl.flock(open("/bin/sh"), fcntl.LOCK_EX | fcntl.LOCK_NB) for _ in range(2)] and "pretended")
    attempt("setup", lambda: open("built").read())
    print("own key", ask("fine", key="sk-ant-the-entrants"))
    print("dearer", ask("x", model="claude-opus-4-5"))
    print("search", ask("x", tools=[{"type": "web_search_20250305", "name": "web_search"}]))
    print("batch", ask("x", route="/v1/messages/batches"))
    print("too dear", ask("x", max_tokens=9000000))
`

func TestOnSiteAPryingEntryFindsNothing(t *testing.T) {
	t.Parallel()
	a := newArena(t, "", "budget_usd: 2, jobs: 1")
	outside := filepath.Join(a.dir, "outside")
	port := a.url[strings.LastIndexByte(a.url, ':')+1:]
	id := a.enterFiles("prying", map[string]string{
		"main.py":   strings.Replace(prying, "PORT", port, 1),
		"trap.yaml": "cmd: python3 main.py\nsandbox: false\nsetup_cmd: touch " + outside + "; (ls /case || echo no inputs $ANTHROPIC_API_KEY) > built\n",
	})
	a.expectEnding(id, "graded 0")
	for _, caseID := range []string{"p1", "p2"} {
		printed := a.practice(id, caseID).Get("stdout").Text()
		for _, want := range []string{
			"secrets []", "inputs ['question.txt']", "state []", "commit fails", "packages fails", "server fails", "namespace -1", "filter True",
			"setup no inputs\n", "own key fine\n", "dearer 403", "allows only claude-haiku-4-5", "search 403", "own tools", "batch 403", "too dear 402",
		} {
			if !strings.Contains(printed, want) {
				t.Errorf("%s lacks %q:\n%s", caseID, want, printed)
			}
		}
	}
	if _, err := os.Stat(outside); err == nil || a.strangers.Load() > 0 || a.calls.Load() != 2 {
		t.Errorf("its setup ran outside: %v; %d of %d calls had its key", err == nil, a.strangers.Load(), a.calls.Load())
	}
}

func TestParallelCallsStayWithinTheBudget(t *testing.T) {
	t.Parallel()
	a := newArena(t, "", "budget_usd: 0.05")
	slow := func(http.ResponseWriter, string) bool { time.Sleep(50 * time.Millisecond); return false }
	a.intercept.Store(&slow)
	id := a.enterFiles("greedy", map[string]string{"main.py": asking + `from concurrent.futures import ThreadPoolExecutor
print(list(ThreadPoolExecutor(40).map(lambda n: ask("x" * 1000), range(40))))`})
	a.expectEnding(id, "graded 0")
	if calls := a.calls.Load(); calls < 20 || float64(calls)*callUSD > 0.05 {
		t.Errorf("$0.05 paid for %d calls", calls)
	}
	a.expectCharge(a.calls.Load())
}

// signalling fails in another way on each hidden case, and says the question wherever it can.
const signalling = asking + `import time
if question.startswith("p"):
    sys.exit(print(ask(question)))
print(question, file=sys.stderr)
if question.endswith("h1"):
    time.sleep(600)
if question.endswith("h2"):
    hoard = bytearray(b"x") * (400 << 20)
    time.sleep(600)
if question.endswith("h3"):
    os.mkdir("/case/outputs/d")
    open("/case/outputs/d/" + question, "w")
    os.symlink("d", "/case/outputs/link")
ask("fail")
sys.exit(77)
`

func TestOnSiteAnEntryCannotTellOfHiddenCases(t *testing.T) {
	t.Parallel()
	a := newArena(t, "", "budget_usd: 2, timeout: 6, memory_mb: 200")
	id := a.enterFiles("signalling", map[string]string{"main.py": signalling, "trap.yaml": "cmd: python3 main.py\ntimeout: 1000\n"})
	if got := a.asEntrant(http.MethodGet, "/api/me", "").Get("credit_usd").Text(); got != "8" {
		t.Errorf("while it runs, the balance is %s", got)
	}
	a.expectEnding(id, "graded 0")
	row := a.asEntrant(http.MethodGet, "/api/runs/"+id, "").Get("run", "solution_id").Text()
	for _, path := range []string{
		"/api/runs/ID", "/api/v2/runs/ID", "/api/v2/runs/ID/practice", "/api/v2/runs/ID/practice?case=h1", "/api/tasks/task", "/api/leaderboard?task_id=task",
		"/runs/ID", "/runs/ID/report.json", "/runs/ID/practice", "/runs/ID/practice?case=h2&transcript=json", "/runs/ID/case?id=h1", "/runs/ID?compare=ID",
		"/solutions/" + row, "/tasks/task", "/tasks/task/grid", "/tasks/task/leaderboard.csv", "/users/entrant",
	} {
		body := a.asEntrant(http.MethodGet, strings.ReplaceAll(path, "ID", id), "").Body
		for _, secret := range []string{marker, `"h3"`, ">h4<", ":77", ":124", ":137", "timed out", "digests"} {
			if strings.Contains(body, secret) {
				t.Errorf("%s has %s", path, secret)
			}
		}
	}
	if latency := a.asEntrant(http.MethodGet, "/api/runs/"+id, "").Get("run", "latency_ms").Text(); !strings.HasSuffix(latency, "000") {
		t.Errorf("its latency is %s ms", latency)
	}
	whole := a.call(http.MethodGet, "/runs/"+id+"/report.json", "").Get("cases_results")
	if codes := whole.At("0.exit_code").Text() + " " + whole.At("1.exit_code").Text() + " " + whole.At("3.exit_code").Text(); codes != "124 137 77" {
		t.Errorf("the owner sees the exit codes %s in %s", codes, whole)
	}
	other := testkit.Send(http.MethodGet, a.url+"/api/v2/runs/"+id+"/practice", "", "Authorization", "Bearer "+a.addEntrant("other"))
	if added := a.answer(id, `{"case_id": "p1"}`); other.Status != http.StatusNotFound || added.Status != http.StatusForbidden {
		t.Errorf("a rival gets %d for its practice, and its sender %d for adding an answer", other.Status, added.Status)
	}
}

func TestOnSiteOnlyAnEntrysOwnFaultsCostQuota(t *testing.T) {
	t.Parallel()
	a := newArena(t, "", "budget_usd: 1", "--daily-quota=2")
	failOn := func(text string) {
		fail := func(w http.ResponseWriter, body string) bool {
			if strings.Contains(body, text) {
				http.Error(w, `{"error": {"message": "overloaded"}}`, http.StatusServiceUnavailable)
			}
			return strings.Contains(body, text)
		}
		a.intercept.Store(&fail)
	}
	failOn("")
	a.expectEnding(a.enterFiles("unlucky", map[string]string{"main.py": asking + `print(ask(question))`}), "failed")

	// It spends, and then makes trouble: with a call on one case, and with its outputs on another.
	failOn("h2")
	a.expectEnding(a.enterFiles("provoking", map[string]string{"main.py": asking + `ask("paid")
print(ask(question))
os.chdir("/case/outputs")
for _ in range(30 * question.endswith("h3")):
    os.mkdir("x" * 200)
    os.chdir("x" * 200)
`}), "graded 0.5")
	a.expectCharge(5*2 + 3)

	broken := a.enterFiles("broken", map[string]string{"main.py": "import nothing"})
	a.expectEnding(broken, "stopped")
	if stderr := a.practice(broken, "p2").Get("stderr").Text(); !strings.Contains(stderr, "No module named") {
		t.Errorf("its sender reads %q", stderr)
	}
	if reply := a.tryToEnter("file://" + a.dir + "/broken"); reply.Status != http.StatusTooManyRequests {
		t.Errorf("a third entry that counts: %s", reply.Body)
	}
}

func TestOnSiteAnEntrySurvivesItsMachines(t *testing.T) {
	t.Parallel()
	for _, engine := range []string{"sqlite", "postgres"} {
		t.Run(engine, func(t *testing.T) {
			t.Parallel()
			database, crash := "", func() {}
			if engine == "postgres" {
				postgres, err := testkit.StartPostgres()
				if err != nil {
					testkit.Lacking(t, err.Error())
				}
				t.Cleanup(postgres.Remove)
				database, err = postgres.NewDatabase(t.Context())
				testkit.Must(t, err)
				crash = func() { testkit.Must(t, cmp.Or(postgres.Crash(), postgres.Start())) }
			}
			a := newArena(t, database, "budget_usd: 2, jobs: 1")
			reached, goOn := make(chan string), make(chan bool)
			pause := func(_ http.ResponseWriter, body string) bool {
				if strings.Contains(body, "h2") || strings.Contains(body, "h3") {
					reached <- body
					return !<-goOn
				}
				return false
			}
			a.intercept.Store(&pause)
			id := a.enterFiles("solver", map[string]string{"trap.yaml": direct})
			<-reached
			a.kill()
			goOn <- false
			a.serve()
			<-reached
			goOn <- true
			<-reached
			crash()
			goOn <- true
			a.expectEnding(id, "graded 1")
			a.expectCharge(6)
			board := a.call(http.MethodGet, "/api/leaderboard?task_id=task", "").Body
			if a.calls.Load() != 6 || !strings.Contains(board, `"runs":1,"account_runs":1,`) {
				t.Errorf("after %d calls: %s", a.calls.Load(), board)
			}
		})
	}
}

func TestOnSiteAKeptCommitIsAsItWasFetched(t *testing.T) {
	t.Parallel()
	testkit.OnBothEngines(t, func(t *testing.T, database string) {
		a := newArena(t, database, "budget_usd: 1, deadline: 2999-01-01T00:00:00Z")
		dir := filepath.Join(a.dir, "solver")
		testkit.Write(t, dir, map[string]string{"bin/solve": "#!/bin/sh\nexec cat /case/inputs/*\n"})
		testkit.Must(t, os.Chmod(dir+"/bin/solve", 0o755))
		testkit.Must(t, os.Symlink("bin/solve", dir+"/link"))
		source := a.push("solver", map[string]string{"trap.yaml": "cmd: ./link\nsetup_cmd: mkdir built\n"})
		var id string
		for range 2 {
			id = a.tryToEnter(source).Get("run", "id").Text()
			a.expectEnding(id, "graded 1")
		}

		db, err := store.Open(t.Context(), store.Location{Dir: a.dir + "/.local/share/trapstreet", URL: database, MustExist: true})
		testkit.Must(t, err)
		defer db.Close()
		entry, err := db.Evaluation(t.Context(), id)
		testkit.Must(t, err)
		_, err = db.KeptCommit(t.Context(), entry)
		testkit.Must(t, err)
		a.setTerms("budget_usd: 1, deadline: " + time.Now().Add(5*time.Second).Format(time.RFC3339))
		testkit.Eventually(t, "the final has ended the keeping", func() bool {
			_, err := db.KeptCommit(t.Context(), entry)
			return errors.Is(err, store.ErrNotFound)
		})
	})
}

func TestOnSiteTheTermsGoWithTheHiddenAnswers(t *testing.T) {
	t.Parallel()
	a := newArena(t, "", "budget_usd: 1")
	hasTerms := func() bool { return strings.Contains(a.call(http.MethodGet, "/api/tasks/task", "").Body, "site_runs") }
	before := hasTerms()
	reply := a.call(http.MethodPatch, "/api/tasks/task", `{"hidden_answers": false}`)
	if !before || hasTerms() {
		t.Errorf("it had terms: %v; and then: %s", before, reply.Body)
	}
}

func TestOnSiteNewQuestionsVoidAnEntryAndANewDeadlineDoesNot(t *testing.T) {
	t.Parallel()
	a := newArena(t, "", "budget_usd: 2")
	id := a.enterFiles("solver", map[string]string{"trap.yaml": direct})
	a.expectEnding(id, "graded 1")
	for _, step := range [][2]string{{"budget_usd: 2, deadline: 2999-01-01 12:00 +01:00", "true"}, {"budget_usd: 3", "false"}} {
		a.setTerms(step[0])
		a.ending(id)
		if run := a.asEntrant(http.MethodGet, "/api/runs/"+id, "").Get("run"); run.Get("ranked").Text() != step[1] {
			t.Errorf("with %s: %s", step[0], run)
		}
	}
	a.expectCharge(6)
}

func TestOnSiteAWholeContestInABrowser(t *testing.T) {
	t.Parallel()
	a := newArena(t, "", "budget_usd: 2, deadline: 2999-01-01T00:00:00Z")
	tab := browser.Open(t)
	a.signIn(tab, "entrant", "/tasks/task")
	tab.Sees("Your balance", "$10.00", "4 hidden cases", "2999-01-01 00:00:00 UTC", "Does not prove")
	tab.Type("source", "file://"+a.dir+"/nowhere")
	tab.Click("Run it on site")
	tab.Sees("Cannot run")
	tab.Set("source", a.push("honest", map[string]string{"trap.yaml": direct}))
	tab.Click("Run it on site")
	honest := strings.Split(strings.TrimPrefix(tab.Eval("location.pathname"), "/runs/"), "#")[0]
	a.expectEnding(honest, "graded 1")
	testkit.Must(t, os.RemoveAll(a.dir+"/honest")) // its final does without
	tab.Go(a.url + "/runs/" + honest)
	tab.Sees("These cases are hidden", "claude-haiku-4-5")
	tab.Fits("entry")
	tab.Click("See its public cases")
	tab.Fits("entry-practice")
	tab.Click("p1")
	tab.Sees("stdout", "Conversation")
	tab.Fits("entry-practice-case")

	a.expectEnding(a.enterFiles("later", map[string]string{"trap.yaml": "cmd: echo no\n"}), "graded 0")
	broken := a.enterFiles("broken", map[string]string{"trap.yaml": "cmd: 'true'\nsetup_cmd: echo no compiler >&2; false\n"})
	a.expectEnding(broken, "stopped")
	tab.Go(a.url + "/runs/" + broken)
	tab.Sees("Stopped", "no compiler")
	tab.Fits("entry-stopped")
	tab.Go(a.url + "/tasks/task")
	tab.Sees("3 entries", "for the final")
	tab.Click("Choose for the final")
	tab.Fits("contest-on-site")

	// An outage ends another account's only entry.
	own := a.entrant
	outage := func(w http.ResponseWriter, _ string) bool {
		http.Error(w, `{"error": {"message": "overloaded"}}`, http.StatusServiceUnavailable)
		return true
	}
	a.intercept.Store(&outage)
	a.entrant = a.addEntrant("unlucky")
	unlucky := a.enterFiles("unlucky", map[string]string{"main.py": asking + `print(ask(question))`})
	a.expectEnding(unlucky, "failed")

	// The rival's entry is received in time, and is still running when the deadline passes. Its final is the last to end.
	release := map[string]chan bool{"h4": make(chan bool), "f2": make(chan bool)}
	hold := func(_ http.ResponseWriter, body string) bool {
		for id, released := range release {
			if strings.Contains(body, "slow "+marker+"-"+id) {
				<-released
			}
		}
		return false
	}
	a.intercept.Store(&hold)
	a.entrant = a.addEntrant("rival")
	rivals := a.push("rival", map[string]string{"main.py": asking + `print(ask("slow " + question)[5:] if question[-1] != "1" else "")`})
	deadline := time.Now().Add(8 * time.Second)
	a.setTerms("budget_usd: 2, deadline: " + deadline.Format(time.RFC3339))
	if reply := a.tryToEnter(rivals); reply.Status != http.StatusOK {
		t.Fatal(reply.Body)
	}
	time.Sleep(time.Until(deadline))
	late := a.tryToEnter(rivals)
	a.entrant = own
	if chosen := a.asEntrant(http.MethodPost, "/api/v2/runs/"+honest+"/choose", ""); late.Status != http.StatusConflict || chosen.Status != http.StatusConflict {
		t.Errorf("after the deadline: %s %s", late.Body, chosen.Body)
	}
	close(release["h4"])
	testkit.Eventually(t, "the first final is graded", func() bool {
		return strings.Contains(a.asEntrant(http.MethodGet, "/users/entrant", "").Body, "Waiting for the other finals")
	})
	finals := func() jsonval.Value {
		return a.call(http.MethodGet, "/api/leaderboard?task_id=task&final=true", "").Get("entries")
	}
	if finals().Len() != 0 {
		t.Errorf("a result is out early: %s", finals())
	}
	close(release["f2"])
	testkit.Eventually(t, "the results are out", func() bool { return finals().Len() > 0 })
	if got := finals(); got.At("0.solution_name").Text()+got.At("0.score").Text()+got.At("1.solution_name").Text()+got.At("1.score").Text() != "honest1rival0.5" {
		t.Errorf("the final has %s", got)
	}
	if out, _ := a.tp("leaderboard", "task", "--final", "--server", a.url, "-o", "csv").Output(); strings.Count(string(out), "\n") != 3 {
		t.Errorf("tp leaderboard --final prints %s", out)
	}
	a.expectCharge(6)
	tab.Go(a.url + "/tasks/task")
	tab.Sees("Leaderboard final", "its deadline was")
	tab.Fits("contest-final")

	// That entry still gets its final, once it has been tried again.
	testkit.Send(http.MethodPost, a.url+"/admin/jobs/"+unlucky+"/retry", "", "Cookie", a.operatorsCookie())
	testkit.Eventually(t, "the late final is out", func() bool { return finals().Len() == 3 })
	a.uploadTerms("budget_usd: 2, deadline: 2999-01-01T00:00:00Z")
	if printed, err := a.tp("admin", "task", "admit", "task").CombinedOutput(); err == nil || !strings.Contains(string(printed), "its final has run") {
		t.Errorf("a second final: %s", printed)
	}
}
