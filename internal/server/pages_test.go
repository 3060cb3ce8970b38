package server

import (
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"trapstreet/internal/testkit"
)

func TestARowOffTheBoardSaysSo(t *testing.T) {
	w := newWorld(t, "")
	w.want(w.register("owner", w.task, ""), 200)
	run := w.want(w.submit("other", w.report("a", 1, right, right)), 200).Get("run")
	row := "/solutions/" + run.Get("solution_id").Text()
	w.want(w.get("other", row), 200, ">on the board<")

	w.want(w.call("other", http.MethodPatch, "/api"+row, `{"withdrawn": true}`), 200)
	w.lacks(w.get("other", row), ">on the board<")
	w.want(w.submit("other", w.report("a", 1, right, right)), 200, `"duplicate":true`, "has withdrawn the row")
	w.want(w.submit("other", w.report("a", 2, right, right)), 200, "brought it back")

	w.want(w.call("owner", http.MethodPatch, "/api"+row, `{"hidden": true}`), 200)
	w.lacks(w.get("other", row), ">on the board<")
	w.want(w.submit("other", w.report("a", 3, right, right)), 200, "has hidden the row")
	w.want(w.get("", "/runs/"+run.Get("id").Text()), 200, "Not on the board")
	w.lacks(w.want(w.get("", "/tasks/sum"), 200, "All rows are hidden"), "No runs yet")
}

func TestPagesShowWhatTheRepositoryHas(t *testing.T) {
	w, host := newHostedWorld(t)
	w.task = w.commit("tasks", "sum", map[string]string{
		"sum/traptask.yaml": "cases: [{id: c1, tags: [easy, all]}, {id: c2, tags: [hard, all]}]", "sum/README.md": "![](../plot.svg) ![](expected/c1/answer.txt)",
		"plot.svg": "<svg/>", "other.svg": "<svg/>", "sum/expected/c1/answer.txt": "3",
		"sum/inputs/c1/a.txt": "context", "sum/inputs/c1/question.txt": "What is <1> + 2?", "sum/inputs/c2/prompt.md": "\uFEFFAnd 3 + 4?",
	})
	w.want(w.register("owner", w.task, ""), 200)
	report := strings.Replace(w.report("a", 1, wrong, `{"score": 0.875}`), `"exit_code": 0`, `"exit_code": 1, "crash": "KeyError: <x>"`, 1)
	run := w.want(w.submit("other", report), 200).Get("run", "id").Text()
	host.Close()
	w.want(w.get("", "/runs/"+run), 200, "What is &lt;1&gt; + 2?", ">And 3 + 4?", "KeyError: &lt;x&gt;")
	w.lacks(w.want(w.get("", "/tasks/sum?tags=1"), 200, ">easy</th>", ">hard</th>", ">0.875</td>"), ">all</th>")
	if image := w.want(w.get("", "/tasks/sum/image?path=plot.svg"), 200, "<svg/>"); !strings.Contains(image.Header.Get("Content-Security-Policy"), "sandbox") {
		t.Error("an image could run a script")
	}
	w.want(w.get("", "/tasks/sum/image?path=other.svg"), 404)
	w.want(w.get("", "/tasks/sum/image?path=sum/expected/c1/answer.txt"), 404)
}

// form sends one as a user's browser would.
func (w *world) form(user, path, body string) testkit.Reply {
	account, _ := w.Hub.TokenHolder(w.Context(), w.tokens[user])
	cookie, _ := w.Hub.StartSession(w.Context(), account)
	return testkit.Send(http.MethodPost, w.url+path, body, "Content-Type", "application/x-www-form-urlencoded", "Cookie", "trapstreet_session="+cookie)
}

func TestAFormSentTwiceActsOnce(t *testing.T) {
	w := newWorld(t, "")
	draft := url.Values{"traptask_ref": {"git+" + ref(w.task)}, "id": {"sum"}}.Encode()
	w.want(w.form("owner", "/tasks", draft), 303)
	w.want(w.form("owner", "/tasks", draft), 303)
	w.want(w.form("other", "/tasks", draft), 409, "is taken")

	page := w.want(w.form("owner", "/settings/tokens", "label=ci&form=1"), 200, "never used").Body
	w.tokens["ci"] = regexp.MustCompile(`tp_live_\w{40}`).FindString(page)
	w.want(w.get("ci", "/api/me"), 200)
	again := w.want(w.form("owner", "/settings/tokens", "label=ci&form=1"), 409, "created already", w.tokens["ci"][:12]+"…")
	w.lacks(again, "never used", w.tokens["ci"])
	if strings.Count(again.Body, "Revoke") != 2 {
		t.Error("the reload made a token")
	}
}

func TestARefusedFormLeadsOn(t *testing.T) {
	w := newWorld(t, "")
	w.want(w.register("owner", w.task, ""), 200)
	w.want(w.form("owner", "/tasks/sum/versions", "traptask_ref=nonsense"), 400, "That is not a git address", `value="nonsense"`)
	w.want(w.form("", "/tasks/sum/versions", "traptask_ref=typed"), 401, `name="next" value="/tasks/sum/settings?traptask_ref=typed"`)
	w.want(w.get("", "/signin?next=/cli/authorize"), 200, `class="button" href="/signup?next=%2Fcli%2Fauthorize"`)
	w.lacks(w.want(w.get("", "/setup?token=used"), 403, "has been used"), "<form")
}
