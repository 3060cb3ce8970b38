package server

import (
	"cmp"
	"html"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"trapstreet/internal/testkit"
)

func TestAVersionIsReviewedAndUndone(t *testing.T) {
	testkit.OnBothEngines(t, func(t *testing.T, database string) {
		w := newWorld(t, database)
		first := w.want(w.register("owner", w.task, ""), 200).Get("revision_id").Text()
		w.want(w.submit("other", w.report("a", 1, right, right)), 200)

		w.task = w.commit("tasks", "sum", map[string]string{"unrelated": "x"})
		w.want(w.addVersion(""), 200, `"revision_id":"`+first+`","changes"`, "same files")
		w.wantBoard("sum", "1 a 1 1")

		w.task = w.commit("tasks", "sum", map[string]string{"sum/traptask.yaml": "cases: [c1, c3]\ndirection: asc"})
		w.want(w.addVersion(`, "dry_run": true`), 200, "1 case added: c3", "1 case removed: c2", "1 file changed: traptask.yaml", "lower is better")
		w.wantBoard("sum", "1 a 1 1")
		second := w.want(w.addVersion(""), 200).Get("revision_id").Text()
		w.want(w.get("", "/tasks/sum"), 200, "No runs yet", `?commit=`+first+`">See the previous`)
		w.want(w.get("", "/tasks/sum?commit="+first), 200, "--task sum --commit ")
		w.want(w.call("owner", http.MethodDelete, "/api/tasks/sum/versions/"+first, ""), 409, "other people")
		w.want(w.call("owner", http.MethodDelete, "/api/tasks/sum/versions/"+second, ""), 200)
		w.wantBoard("sum", "1 a 1 1")

		second = w.want(w.addVersion(`, "default": false`), 200).Get("revision_id").Text()
		w.wantBoard("sum", "1 a 1 1")
		w.want(w.edit(`{"default": true, "revision_id": "`+second+`"}`), 200, `"latest":{"revision_id":"`+second)
		w.wantBoard("sum", "")
	})
}

func TestEachVersionHasItsDirection(t *testing.T) {
	w := newWorld(t, "")
	w.want(w.register("owner", w.task, ""), 200)
	for _, step := range []struct{ file, edit, board string }{
		{"direction: asc", "", "1 low 0 1; 2 high 1 1"},
		{"name: the default again", "", "1 high 1 1; 2 low 0 1"},
		{"name: chosen by the owner", `{"ranking_direction": "asc"}`, "1 low 0 1; 2 high 1 1"},
		{"name: which holds", "", "1 low 0 1; 2 high 1 1"},
	} {
		w.task = w.commit("tasks", "sum", map[string]string{"sum/traptask.yaml": "cases: [c1]\n" + step.file})
		w.want(w.addVersion(""), 200)
		w.want(w.submit("other", w.report("high", 1, right)), 200)
		w.want(w.submit("other", w.report("low", 2, wrong)), 200)
		w.want(w.edit(cmp.Or(step.edit, "{}")), 200)
		w.wantBoard("sum", step.board)
	}
	if page := w.get("", "/users/other").Body; strings.Count(page, "lower is better") != 3 || strings.Count(page, "<table") != 4 {
		t.Errorf("the history mixes versions: %s", page)
	}
}

func TestTwoVersionsAtOneCommitStayApart(t *testing.T) {
	w := newWorld(t, "")
	w.task = w.commit("tasks", "sum", map[string]string{"hard/traptask.yaml": "cases: [c1]"})
	first := w.want(w.register("owner", w.task, ""), 200).Get("revision_id").Text()
	w.want(w.submit("other", w.report("on-sum", 1, right, right)), 200)
	w.task.Path = "hard"
	w.want(w.addVersion(""), 200)
	w.want(w.submit("other", w.report("on-hard", 2, right)), 200)
	page := w.want(w.get("", "/tasks/sum?commit="+first), 200, " in sum/ ·", " in hard/ ·", "--commit "+first)
	w.want(w.call("owner", http.MethodDelete, "/api/tasks/sum/versions/"+w.task.Commit, ""), 400, "several versions", first)
	links := regexp.MustCompile(`href="(/tasks/sum/(?:grid|leaderboard.csv)[^"]*)"`).FindAllStringSubmatch(page.Body, -1)
	if len(links) != 2 {
		t.Fatalf("the links are %q", links)
	}
	for _, link := range links {
		w.lacks(w.want(w.get("", html.UnescapeString(link[1])), 200, "on-sum"), "on-hard")
	}
}

func TestANewDescriptionKeepsItsBoard(t *testing.T) {
	testkit.OnBothEngines(t, func(t *testing.T, database string) {
		w := newWorld(t, database)
		w.task = w.commit("tasks", "sum", map[string]string{"sum/old.svg": "<svg/>", "sum/reference.png": "1", "sum/judge.sh": "# See README.md\ncat COPYING", "sum/inputs/c1/README.md": "1"})
		first := w.want(w.register("owner", w.task, ""), 200).Get("revision_id").Text()
		w.want(w.submit("other", w.report("a", 1, right, right)), 200)
		w.want(w.get("", "/tasks/sum"), 200, "<strong>two</strong>")

		w.task = w.commit("tasks", "sum", map[string]string{"sum/README.md": "New rules. ![](old.svg) ![](docs/new.svg)", "sum/docs/new.svg": "<svg>new</svg>", "sum/LICENSE": "MIT"})
		w.want(w.submit("other", w.report("b", 2, right, wrong)), 200)
		w.want(w.addVersion(""), 200, `"revision_id":"`+first+`","changes"`, "only the README")
		w.want(w.get("", "/tasks/sum"), 200, "New rules.")
		w.want(w.get("", "/tasks/sum/image?path=sum/docs/new.svg"), 200, "new")
		w.wantBoard("sum&commit="+w.task.Commit, "1 a 1 1; 2 b 0.5 1")
		w.want(w.call("owner", http.MethodDelete, "/api/tasks/sum/versions/"+w.task.Commit, ""), 409, "no version of its own")
		w.want(w.register("other", w.commit("tasks", "sum", map[string]string{"unrelated": "x"}), `, "id": "copy"`), 409, "registered already")

		for name, text := range map[string]string{"sum/reference.png": "2", "sum/inputs/c1/README.md": "2", "sum/readme.py": "2", "sum/license.json": "2", "sum/COPYING": "2"} {
			w.task = w.commit("tasks", "sum", map[string]string{name: text})
			w.want(w.submit("other", w.report("c", 3, right, right)), 404)
			w.want(w.addVersion(""), 200, "a board of its own")
		}
	})
}

func TestAnEntrantHearsOfAnEarlierVersion(t *testing.T) {
	w := newWorld(t, "")
	first := w.want(w.register("owner", w.task, ""), 200).Get("revision_id").Text()
	old := w.report("old", 1, right, right)
	w.task = w.commit("tasks", "sum", map[string]string{"sum/traptask.yaml": "cases: [c1]"})
	w.want(w.addVersion(""), 200)
	w.lacks(w.want(w.submit("other", w.report("new", 2, right)), 200), "earlier")
	run := w.runID(w.want(w.submit("other", old), 200, "an earlier version of sum", w.task.Commit))
	w.want(w.get("", "/runs/"+run), 200, "an earlier version of sum", w.task.Commit)
	w.want(w.get("", "/tasks/sum"), 200, `href="/tasks/sum?commit=`+first+`"`)
	w.want(w.get("", "/api/leaderboard?task_id=sum"), 200, `"other_revision_ids":["`+first)
}

func TestAContestIsNotEnteredAtACommitWithItsAnswers(t *testing.T) {
	w := newWorld(t, "")
	w.task = w.commit("tasks", "sum", map[string]string{"sum/README.md": "c1: Paris-Nord, platform 7\nc2: Lyon Part-Dieu, platform 2"})
	first := w.want(w.register("owner", w.task, ""), 200).Get("revision_id").Text()
	w.task = w.commit("tasks", "sum", map[string]string{"sum/README.md": "Find the trains."})
	w.want(w.addVersion(`, "hidden_answers": true, "dry_run": true`), 200, "a board of its own")
	w.want(w.addVersion(""), 200, "only the README")
	w.want(w.call("owner", http.MethodPost, "/api/v2/revisions/"+first+"/answers", w.answers("")), 400, "README.md")
}
