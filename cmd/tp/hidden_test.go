package main

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"trapstreet/internal/testkit"
	"trapstreet/internal/testkit/browser"
)

func (c *contest) addUser(name string, flags ...string) (token string) {
	printed, err := c.tp(append([]string{"admin", "user", "add", name}, flags...)...).Output()
	testkit.Must(c, err)
	return strings.TrimSpace(string(printed))
}

func TestAnAdministratorReadsNoHiddenAnswer(t *testing.T) {
	t.Parallel()
	c, _ := newContest(t, "")
	c.await(c.enter("forks"), "status", "failed")
	c.hideWith("1", `cat expected/c1/answer.txt >&2; exit 1`)
	if out, _ := c.tp("admin", "task", "admit", "task").CombinedOutput(); !strings.Contains(string(out), marker) {
		t.Fatalf("no finding quotes the answer, so the rest proves nothing: %s", out)
	}
	c.addUser("second", "--admin")
	tab := browser.Open(t)
	c.signIn(tab, "second", "/admin")
	tab.Sees("refused", "failed", "its owner can read more")
	if page := tab.Eval("document.documentElement.outerHTML"); strings.Contains(page, marker) || strings.Contains(page, "256 processes") {
		t.Error(page)
	}
}

func TestAWorkerKeepsNoOutdatedAnswers(t *testing.T) {
	t.Parallel()
	c, _ := newContest(t, "")
	cache := filepath.Join(c.dir, ".local/share/trapstreet/grading")
	testkit.Write(t, cache, map[string]string{"notes/mine": "not a worker's"})
	onDisk := func() (worths string) {
		files, _ := filepath.Glob(cache + "/*/*/worth")
		for _, file := range files {
			text, _ := os.ReadFile(file)
			worths += string(text)
		}
		return worths
	}
	if onDisk() != "0.7531" {
		t.Fatalf("the disk has %q", onDisk())
	}
	c.hide("0.5")
	c.admit()
	testkit.Eventually(t, "the replaced answers are gone", func() bool { return onDisk() == "0.5" })
	c.call(http.MethodDelete, "/api/tasks/task", "")
	testkit.Eventually(t, "the deleted ones are gone", func() bool { return onDisk() == "" })
	_, err := os.Stat(cache + "/notes/mine")
	testkit.Must(t, err)
}

func TestOldAndNewScoresNeverRankTogether(t *testing.T) {
	t.Parallel()
	testkit.OnBothEngines(t, func(t *testing.T, database string) {
		c, kill := newContest(t, database)
		quick, stuck := c.enter("fine"), c.enter("stuck")
		c.await(quick, "score", "0.37655")
		c.await(stuck, "score", "0.37655")
		c.hideWith("0.5", strings.Replace(obedientJudge, "slow) sleep 3", "stuck) sleep 6", 1))
		if board := c.asEntrant(http.MethodGet, "/api/leaderboard?task_id=task", ""); board.Get("entries").Len() != 0 || board.Get("regrading").Text() != "2" {
			t.Fatalf("with corrected answers: %s", board.Body)
		}
		c.admit()
		c.await(quick, "score", "0.25")
		kill()
		c.serve("--workers=0")

		board := c.asEntrant(http.MethodGet, "/api/leaderboard?task_id=task", "")
		if board.Get("entries").Len() != 1 || !strings.Contains(board.Get("unranked").Text(), stuck) {
			t.Errorf("halfway: %s", board.Body)
		}
		if csv := c.asEntrant(http.MethodGet, "/tasks/task/leaderboard.csv", "").Body; !strings.Contains(csv, "\n1,fine,") || !strings.Contains(csv, "\n,stuck,") {
			t.Error(csv)
		}
		if tasks := c.asEntrant(http.MethodGet, "/api/tasks", "").Body; !strings.Contains(tasks, `"best_score":0.25`) {
			t.Error(tasks)
		}
		if out, _ := c.tp("leaderboard", "task", "--server", c.url).Output(); !strings.Contains(string(out), "ranks are not final") {
			t.Errorf("%s", out)
		}
		if database == "" {
			tab := browser.Open(t)
			tab.Go(c.url + "/tasks/task")
			tab.Sees("1 row must still be graded again", "Not ranked", "waits to be graded again")
			tab.Fits("regrading")
		}
	})
}

func TestAStaleQueueClosesNoContest(t *testing.T) {
	t.Parallel()
	c, _ := newContest(t, "")
	c.await(c.enter("forks"), "status", "failed")
	c.hide("1")
	tab := browser.Open(t)
	c.signIn(tab, "ops", "/admin")
	c.admit()
	tab.Click("Check and admit")
	tab.Sees("out of date")
	if reply := c.open("goes on"); reply.Status != http.StatusOK {
		t.Error(reply.Body)
	}

	testkit.Eventually(t, "the host hears of the failure", func() bool {
		return strings.Contains(c.call(http.MethodGet, "/api/tasks/task", "").Body, "failed_runs")
	})
	tab.Go(c.url + "/tasks/task")
	tab.Sees("Grading failed for 1 run", "forks by entrant", "256 processes")
	tab.Fits("failed-runs")
	if seen := c.asEntrant(http.MethodGet, "/api/tasks/task", "").Body; strings.Contains(seen, "failed_runs") {
		t.Error(seen)
	}
}
