package main

import (
	"database/sql"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/model"
	"trapstreet/internal/server/store"
	"trapstreet/internal/testkit"
	"trapstreet/internal/testkit/browser"
)

// commit changes the contest's repository.
func (c *contest) commit(files map[string]string) {
	c.task.Commit = testkit.Commit(c, filepath.Join(c.dir, "task"), files)
}

// addVersion registers the contest's commit, and returns why that takes no runs.
func (c *contest) addVersion() string {
	reply := c.call(http.MethodPost, "/api/tasks/task/versions", `{"traptask_ref": "`+c.task.Repo+`"}`)
	c.revision = reply.Get("revision_id").Text()
	return reply.Get("task", "latest", "closed").TextOrEmpty()
}

func (c *contest) awaitAdmission(want string) {
	testkit.Eventually(c, "it is "+want, func() bool {
		return c.call(http.MethodGet, "/api/tasks/task", "").Get("task", "latest", "admission").TextOrEmpty() == want
	})
}

func (c *contest) signIn(tab browser.Tab, name, path string) {
	passwd := c.tp("admin", "user", "passwd", name)
	passwd.Stdin = strings.NewReader("long-enough\n")
	testkit.Must(c, passwd.Run())
	tab.Go(c.url + "/signin?next=" + path)
	tab.Type("name", name)
	tab.Type("password", "long-enough")
	tab.Click("Sign in")
}

// inDatabase changes what only an earlier release, or a crash, would have left.
func (c *contest) inDatabase(statement string) {
	db, err := sql.Open("sqlite", filepath.Join(c.dir, ".local/share/trapstreet", store.FileName)+"?_pragma=busy_timeout(20000)")
	testkit.Must(c, err)
	_, err = db.Exec(statement)
	testkit.Must(c, errors.Join(err, db.Close()))
}

func TestAContestOutlivesItsVersions(t *testing.T) {
	t.Parallel()
	testkit.OnBothEngines(t, func(t *testing.T, database string) {
		c, _ := newContest(t, database)
		c.commit(map[string]string{"README.md": "Now with rules."})
		c.addVersion()
		c.awaitAdmission("admitted")
		c.await(c.enter("fine"), "score", "0.37655")

		c.commit(map[string]string{"helper.sh": "code that no administrator has seen"})
		if why := c.addVersion(); !strings.Contains(why, "not admitted") {
			t.Errorf("with new code: %q", why)
		}
		c.admit()
		c.await(c.enter("fine"), "score", "0.37655")

		c.commit(map[string]string{"inputs/c2/q": "another question"})
		if why := c.addVersion(); !strings.Contains(why, "hidden answers yet") {
			t.Errorf("with another question: %q", why)
		}
		typed := c.asEntrant(http.MethodPost, "/api/submit", testkit.Report(c.task, c.task, "typed", 1, "1", "1"))
		if typed.Status != http.StatusConflict || c.open("early").Status != http.StatusConflict {
			t.Errorf("it takes runs: %s", typed.Body)
		}
	})
}

func TestHiddenAnswersTurnTheirBoardAndTurnItBack(t *testing.T) {
	t.Parallel()
	c, _ := newContest(t, "")
	upload := func(more string) string {
		overlay := model.Overlay{Files: map[string][]byte{"traptask.yaml": []byte("cases: [c1, c2]\njudge: {cmd: echo 1}\n" + more)}}
		if reply := c.call(http.MethodPost, "/api/v2/revisions/"+c.revision+"/answers", string(jsonval.Of(overlay))); reply.Status != http.StatusOK {
			t.Fatal(reply.Body)
		}
		return c.call(http.MethodGet, "/api/tasks/task", "").Get("task", "ranking_direction").Text()
	}
	if turned, back := upload("direction: asc"), upload(""); turned != "asc" || back != "desc" {
		t.Errorf("the board ranks %s, and then %s", turned, back)
	}
	c.call(http.MethodPatch, "/api/tasks/task", `{"ranking_direction": "asc"}`)
	if got := upload("name: Renamed"); got != "asc" {
		t.Errorf("its owner's choice has become %s", got)
	}
}

func TestATaskWithAHalfAnsweredRunIsArchived(t *testing.T) {
	t.Parallel()
	c, _ := newContest(t, "")
	id := c.open("slow").Get("run", "id").Text()
	if reply := c.call(http.MethodDelete, "/api/tasks/task?dry_run=true", ""); reply.Get("archived").Text() != "false" {
		t.Errorf("before any answer: %s", reply.Body)
	}
	c.answer(id, `{"case_id": "c1", "answer": "fine"}`)
	if reply := c.call(http.MethodDelete, "/api/tasks/task", ""); reply.Get("archived").Text() != "true" {
		t.Errorf("after one: %s", reply.Body)
	}
}

func TestAnAdmissionOutlivesAFailedFetchAndItsWorker(t *testing.T) {
	t.Parallel()
	c, kill := newContest(t, "")
	c.hide("1")
	kill()
	repo := filepath.Join(c.dir, "task")
	testkit.Must(t, os.Rename(repo, repo+"-away"))
	if out, _ := c.tp("admin", "task", "admit", "task").CombinedOutput(); !strings.Contains(string(out), "it is as it was") {
		t.Errorf("with the repository away: %s", out)
	}
	c.inDatabase(`UPDATE versions SET admission = 'checking'`)
	c.serve()
	testkit.Eventually(t, "the host is told", func() bool {
		return strings.Contains(c.call(http.MethodGet, "/api/tasks/task", "").Body, "not-checked-yet")
	})
	testkit.Must(t, os.Rename(repo+"-away", repo))
	c.awaitAdmission("admitted")
}

func TestTheOperatorHearsOfAnOutdatedAdmission(t *testing.T) {
	t.Parallel()
	c, kill := newContest(t, "")
	c.hideWith("1", `cat "$(echo "$TRAPTASK_MANIFEST" | sed 's/.*"stdout":"\([^"]*\)".*/\1/')"`)
	kill()
	c.inDatabase(`UPDATE versions SET admission = 'admitted', rules = 0`)
	c.serve()
	testkit.Eventually(t, "it is checked again", func() bool {
		return strings.Contains(c.call(http.MethodGet, "/api/tasks/task", "").Body, `"refuses":true`)
	})
	tab := browser.Open(t)
	c.signIn(tab, "ops", "/admin")
	tab.Sees("would now be refused", "takes its score from what the solution printed")
	c.awaitAdmission("admitted")
	tab.Click("Check again")
	c.awaitAdmission("refused")
}

func TestAPrivateContestInABrowser(t *testing.T) {
	t.Parallel()
	c := &contest{host: newHost(t, "")}
	testkit.Need(t, "bwrap")
	gitHost := testkit.GitHost(t, c.dir)
	c.env = append(c.env, "TRAPSTREET_ALLOW_REPO="+gitHost.URL)
	c.serve()
	c.task.Repo = gitHost.URL + "/task"
	c.commit(map[string]string{"traptask.yaml": "name: Secret sums\ncases: [c1, c2]", "inputs/c1/q": "One and one?", "inputs/c2/q": "2"})
	for name, into := range map[string]*string{"host": &c.token, "entrant": &c.entrant} {
		token, err := c.tp("admin", "user", "add", name).Output()
		testkit.Must(t, err)
		*into = strings.TrimSpace(string(token))
	}
	c.call(http.MethodPost, "/api/teams", `{"name": "class"}`)
	c.call(http.MethodPut, "/api/teams/class/members/entrant", "")
	c.revision = c.call(http.MethodPost, "/api/tasks", `{"traptask_ref": "`+c.task.Repo+`", "owner": "class", "visibility": "private", "hidden_answers": true}`).Get("revision_id").Text()

	tab := browser.Open(t)
	c.signIn(tab, "host", "/tasks/task")
	tab.Sees("awaits its answers", "--answers DIR")
	tab.Fits("contest-waiting")
	c.hide("1")
	c.signIn(tab, "ops", "/admin")
	tab.Fits("admin-private")
	if strings.Contains(tab.Eval("document.body.innerText"), "Secret sums") {
		t.Error("an administrator reads a private task's title")
	}
	tab.Click("Check and admit")
	c.awaitAdmission("admitted")

	good, failed := c.enter("fine"), c.enter("forks")
	c.await(good, "status", "graded")
	c.await(failed, "status", "failed")
	c.signIn(tab, "entrant", "/users/entrant")
	tab.Sees("forks on Secret sums", "Grading failed")
	tab.Fits("entrant")
	c.signIn(tab, "host", "/tasks/task")
	tab.Sees("Grading on site admitted")
	tab.Fits("contest")
	tab.Go(c.url + "/runs/" + good + "/case?id=c1")
	tab.Sees("One and one?", "stdout 4 B\nfine", "the judge’s stderr 14 B\n"+marker)
	tab.Fits("contest-answer")
	if reply := c.asEntrant(http.MethodGet, "/runs/"+good+"/case?id=c1", ""); reply.Status != http.StatusForbidden {
		t.Errorf("a member gets %d", reply.Status)
	}
}

func TestInlineCasesAreGradedOnSite(t *testing.T) {
	t.Parallel()
	c, _ := newContest(t, "")
	const public = "cases:\n  - {id: c1, input: Name a colour.}\n  - {id: c2, turns: [Hello, Goodbye]}\n"
	testkit.Must(t, os.RemoveAll(filepath.Join(c.dir, "task", "inputs")))
	c.commit(map[string]string{"traptask.yaml": public})
	c.addVersion()
	hide := func(question string) testkit.Reply {
		private := "cases:\n  - {id: c1, input: " + question + ", checks: [exact: teal]}\n  - {id: c2, turns: [{input: Hello, checks: [contains: welcome]}, Goodbye]}\n"
		overlay := model.Overlay{Files: map[string][]byte{"traptask.yaml": []byte(private)}}
		return c.call(http.MethodPost, "/api/v2/revisions/"+c.revision+"/answers", string(jsonval.Of(overlay)))
	}
	if reply := hide("Name a fruit."); !strings.Contains(reply.Body, "cannot change what the cases ask") {
		t.Errorf("with another question: %s", reply.Body)
	}
	hide("Name a colour.")
	c.admit()
	id := c.open("talks").Get("run", "id").Text()
	said := []byte(`[{"role": "assistant", "content": "welcome", "turn": 1}, {"role": "assistant", "content": "bye", "turn": 2}]`)
	c.answer(id, fmt.Sprintf(`{"case_id": "c1", "answer": "red"}, {"case_id": "c2", "answer": "bye", "files": {"conversation.json": %s}}`, jsonval.Of(said)))
	c.await(id, "score", "0.5")
	if page := c.asEntrant(http.MethodGet, "/runs/"+id, "").Body; strings.Contains(page, "teal") {
		t.Error("an entrant sees a hidden check")
	}
	testkit.Eventually(t, "the owner sees the question and the check", func() bool {
		page := c.call(http.MethodGet, "/runs/"+id, "").Body
		return strings.Contains(page, "exact teal") && strings.Contains(page, "Name a colour.")
	})

	c.commit(map[string]string{"traptask.yaml": strings.Replace(public, "colour", "fruit", 1)})
	if why := c.addVersion(); !strings.Contains(why, "hidden answers yet") {
		t.Errorf("with another question: %q", why)
	}
}
