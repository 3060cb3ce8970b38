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
