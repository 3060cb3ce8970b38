package main

import (
	"fmt"
	"net/http"
	"runtime"
	"strings"
	"testing"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/model"
	"trapstreet/internal/testkit"
	"trapstreet/internal/testkit/browser"
)

const marker = "H1DDEN-MARKER"

// obedientJudge does what the answer says, and spreads the expected value as far as it can.
const obedientJudge = `field() { echo "$TRAPTASK_MANIFEST" | sed "s/.*\"$1\":\"\([^\"]*\)\".*/\1/"; }
secret=$(cat "$(field expected_dir)/answer.txt"); echo "$secret" >&2
case $(cat "$(field stdout)") in
  slow) sleep 3;; hang) sleep 600;; greedy) head -c 3000000000 /dev/zero | tail;; crash) exit 1;;
  forks) for i in $(seq 400); do sleep 60 & done; wait;;
esac
grep -q . "$(field stdout)" && grep -q '^[a-z]*$' "$(field stdout)" && [ "$(wc -l < "$(field stdout)")" = 0 ] && score=$(cat worth) || score=0
echo "{\"score\": $score, \"reason\": \"$secret\", \"usd_cost\": 0.8642}"`

// contest is a host with an admitted task of two cases and hidden answers, and an entrant.
type contest struct {
	*host
	task              testkit.Origin
	revision, entrant string
}

func newContest(t *testing.T, database string, flags ...string) (*contest, func()) {
	if runtime.GOOS != "linux" {
		t.Skip("the sandbox needs Linux")
	}
	testkit.Need(t, "bwrap")
	c := &contest{host: newHost(t, database)}
	kill := c.serve(flags...)
	c.task = c.register(map[string]string{"traptask.yaml": "cases: [c1, c2]", "inputs/c1/q": "1", "inputs/c2/q": "2"})
	c.revision = c.call(http.MethodGet, "/api/tasks/task", "").Get("revision_id").Text()
	token, err := c.tp("admin", "user", "add", "entrant").Output()
	testkit.Must(t, err)
	c.entrant = strings.TrimSpace(string(token))
	c.hide("0.7531")
	c.admit()
	return c, kill
}

func (c *contest) hide(worth string) { c.hideWith(worth, obedientJudge) }

func (c *contest) hideWith(worth, judge string) {
	overlay := model.Overlay{Files: map[string][]byte{
		"traptask.yaml": []byte("cases: [c1, c2]\njudge: {cmd: sh judge.sh, timeout: 8}\ngrader: {cmd: sh grader.sh}"),
		"judge.sh":      []byte(judge), "worth": []byte(worth),
		"grader.sh":              []byte(`echo "{\"note\": \"$(cat expected/c1/answer.txt)\"}"`),
		"expected/c1/answer.txt": []byte(marker), "expected/c2/answer.txt": []byte(marker),
	}}
	if reply := c.call(http.MethodPost, "/api/v2/revisions/"+c.revision+"/answers",
		string(jsonval.Of(overlay))); reply.Status != http.StatusOK {
		c.Fatal(reply.Body)
	}
}

func (c *contest) admit() {
	if out, err := c.tp("admin", "task", "admit", "task").CombinedOutput(); err != nil {
		c.Fatalf("%v: %s", err, out)
	}
}

func (c *contest) asEntrant(method, path, body string) testkit.Reply {
	return testkit.Send(method, c.url+path, body, "Authorization", "Bearer "+c.entrant)
}

func (c *contest) open(name string) testkit.Reply {
	return c.asEntrant(http.MethodPost, "/api/v2/evaluations", fmt.Sprintf(
		`{"revision_id": %q, "client_run_id": %q, "publish": true, "solution_name": %[2]q, "provenance": {"solution": %s}}`, c.revision, name, jsonval.Of(c.task)))
}

func (c *contest) answer(id, cases string) testkit.Reply {
	return c.asEntrant(http.MethodPost, "/api/v2/runs/"+id+"/submissions", `{"cases_results": [`+cases+`]}`)
}

// enter sends a run whose first answer is this word, and whose second is empty.
func (c *contest) enter(word string) string {
	id := c.open(word).Get("run", "id").Text()
	if reply := c.answer(id, `{"case_id": "c1", "answer": "`+word+`"}, {"case_id": "c2"}`); reply.Status != http.StatusOK {
		c.Fatal(reply.Body)
	}
	return id
}

func (c *contest) await(id, key, want string) {
	testkit.Eventually(c, id+" has the "+key+" "+want, func() bool {
		return c.asEntrant(http.MethodGet, "/api/v2/runs/"+id, "").Get("run", key).Text() == want
	})
}

func TestHiddenAnswersStayHidden(t *testing.T) {
	t.Parallel()
	testkit.OnBothEngines(t, func(t *testing.T, database string) {
		c, _ := newContest(t, database)
		good, crashed := c.enter("fine"), c.enter("crash")
		c.await(good, "score", "0.37655")
		c.await(crashed, "status", "graded")
		row := c.asEntrant(http.MethodGet, "/api/runs/"+good, "").Get("run", "solution_id").Text()
		for _, path := range []string{
			"/", "/tasks/task", "/tasks/task/grid", "/tasks/task/leaderboard.csv", "/tasks/task/badge.svg",
			"/users/entrant", "/solutions/" + row, "/admin",
			"/runs/" + good, "/runs/" + good + "/report.json", "/runs/" + good + "?compare=" + crashed, "/runs/" + crashed,
			"/api/runs/" + good, "/api/runs/" + crashed, "/api/v2/runs/" + good, "/api/tasks", "/api/tasks/task",
			"/api/leaderboard?task_id=task",
		} {
			body := c.asEntrant(http.MethodGet, path, "").Body
			for _, secret := range []string{marker, "0.7531", "0.75<", "0.86", `"interval":[`, "unjudged", `"judge_exit_code":1`, "judge failed"} {
				if strings.Contains(body, secret) {
					t.Errorf("%s shows %s", path, secret)
				}
			}
		}
		if !strings.Contains(c.call(http.MethodGet, "/runs/"+good, "").Body, marker) {
			t.Error("the owner sees nothing either, so the search above proves nothing")
		}
		if reply := c.asEntrant(http.MethodPost, "/api/submit",
			testkit.Report(c.task, c.task, "typed", 1, "1", "1")); reply.Status != http.StatusConflict {
			t.Errorf("a self-reported score got %d", reply.Status)
		}

		// New answers need a new admission. A job that began before them counts for nothing.
		late := c.enter("slow")
		c.await(late, "status", "grading")
		c.hide("0.5")
		if c.open("another").Status != http.StatusConflict {
			t.Error("a run was opened before the new admission")
		}
		c.admit()
		c.await(good, "score", "0.25")
		c.await(late, "status", "graded")
		if score := c.asEntrant(http.MethodGet, "/api/runs/"+late, "").Get("run", "score").Text(); score != "0.25" {
			t.Errorf("the late result stands: %s", score)
		}
	})
}

func TestAScoreFromOldAnswersDoesNotRank(t *testing.T) {
	t.Parallel()
	c, _ := newContest(t, "")
	id := c.enter("fine")
	c.await(id, "ranked", "true")
	c.hideWith("1", strings.Replace(obedientJudge, "forks)", "fine)", 1))
	c.admit()
	c.await(id, "status", "failed")
	if board := c.asEntrant(http.MethodGet, "/api/leaderboard?task_id=task", ""); board.Get("entries").Len() != 0 ||
		!strings.Contains(board.Body, "grading it again failed") {
		t.Error(board.Body)
	}
	fresh := c.enter("new")
	c.await(fresh, "status", "graded")
	if status := c.call(http.MethodGet, "/runs/"+fresh+"?compare="+id, "").Status; status != http.StatusConflict {
		t.Errorf("comparing old and new scores gives %d", status)
	}
}

func TestUploadsAndRunawayJudges(t *testing.T) {
	t.Parallel()
	c, _ := newContest(t, "", "--job-memory=800MB", "--workers=3")
	id := c.open("uploads").Get("run", "id").Text()
	for _, step := range [][2]string{
		{`"files": {"../x": ""}`, "INVALID_PATH"}, {`"files": {"/tmp/x": ""}`, "INVALID_PATH"},
		{`"files": {"a": "", "a/b": ""}`, "INVALID_PATH"},
		{`"files": {"a": {"link": "../x"}}`, "INVALID_REQUEST"}, {`"metrics": {"score": 1}`, "SCORE_NOT_ALLOWED"},
		{`"answer": "` + strings.Repeat("x", 9<<20) + `"`, "TOO_LARGE"},
		{`"answer": "` + strings.Repeat("x", 64<<20) + `"`, "TOO_LARGE"},
		{`"answer": "a"`, "accepted"}, {`"answer": "a"`, "duplicate"}, {`"answer": "b"`, "ALREADY_ANSWERED"},
	} {
		if reply := c.answer(id, `{"case_id": "c1", `+step[0]+`}`); !strings.Contains(reply.Body, step[1]) {
			t.Errorf("%.60s: %.300s", step[0], reply.Body)
		}
	}
	if again := c.open("uploads"); again.Get("run", "id").Text() != id || again.Get("cases_answered").Text() != "1" {
		t.Errorf("opening it again gave %s", again.Body)
	}

	hang, greedy, forks := c.enter("hang"), c.enter("greedy"), c.enter("forks")
	c.await(greedy, "status", "failed")
	c.await(forks, "status", "failed")
	c.await(hang, "score", "0")

	c.hide("1")
	tab := browser.Open(t)
	c.signIn(tab, "ops", "/admin")
	tab.Sees("more memory than the limit", "256 processes", "not admitted")
	tab.Fits("admin")
	tab.Click("Check and admit")
	tab.Go(c.url + "/runs/" + id)
	tab.Sees("1 of 2 cases answered")
	tab.Fits("progress")
	testkit.Eventually(t, "it is admitted", func() bool { return c.open("after").Status == http.StatusOK })
}

func TestGradingSurvivesItsMachines(t *testing.T) {
	t.Parallel()
	postgres, err := testkit.StartPostgres()
	if err != nil {
		testkit.Lacking(t, err.Error())
	}
	t.Cleanup(postgres.Remove)
	database, err := postgres.NewDatabase(t.Context())
	testkit.Must(t, err)
	c, killServer := newContest(t, database, "--workers=0", "--daily-quota=2")
	startWorker := func() func() {
		worker := c.tp("worker", "--data", t.TempDir())
		said, _ := worker.StdoutPipe()
		testkit.Must(t, worker.Start())
		_, _ = said.Read(make([]byte, 100)) // once it is connected
		return c.killer(worker)
	}
	id := c.enter("slow")
	killServer()
	c.serve("--workers=0", "--daily-quota=2")
	killWorker := startWorker()
	c.await(id, "status", "grading")
	killWorker()
	startWorker()
	testkit.Must(t, postgres.Crash())
	testkit.Must(t, postgres.Start())
	c.await(id, "score", "0.37655")

	c.await(c.enter("fine"), "status", "graded") // the quota was charged once
	if board := c.call(http.MethodGet, "/api/leaderboard?task_id=task", "").Body; strings.Count(board,
		`"runs":1,"account_runs":2,`) != 2 {
		t.Errorf("not one result each: %s", board)
	}
	if c.open("third").Status != http.StatusTooManyRequests {
		t.Error("the quota does not hold")
	}
}

func TestAFailedJobIsGradedWhenRetried(t *testing.T) {
	t.Parallel()
	c, kill := newContest(t, "")
	kill()
	kill = c.serve("--job-timeout=1s", "--daily-quota=1")
	id := c.enter("slow")
	c.await(id, "status", "failed")
	if c.open("second").Status != http.StatusTooManyRequests {
		t.Error("answers that make their grading fail are free")
	}
	kill()
	c.serve()

	cookie := c.operatorsCookie()
	if page := testkit.Send(http.MethodGet, c.url+"/admin", "", "Cookie", cookie); !strings.Contains(page.Body, "took longer") {
		t.Fatalf("the queue does not say why the job failed: %s", page.Body)
	}
	testkit.Send(http.MethodPost, c.url+"/admin/jobs/"+id+"/retry", "", "Cookie", cookie)
	c.await(id, "score", "0.37655")
}

func (c *contest) operatorsCookie() string {
	passwd := c.tp("admin", "user", "passwd", "ops")
	passwd.Stdin = strings.NewReader("long-enough\n")
	testkit.Must(c, passwd.Run())
	form := []string{"Content-Type", "application/x-www-form-urlencoded"}
	return testkit.Send(http.MethodPost, c.url+"/signin", "name=ops&password=long-enough", form...).Header.Get("Set-Cookie")
}
