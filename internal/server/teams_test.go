package server

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"trapstreet/internal/testkit"
)

func TestATeamKeepsAnAdmin(t *testing.T) {
	testkit.OnBothEngines(t, func(t *testing.T, database string) {
		w := newWorld(t, database)
		w.team("member")
		const members = "/api/teams/team/members/"
		w.want(w.call("owner", http.MethodDelete, members+"owner", ""), 409, "last admin")
		w.want(w.call("owner", http.MethodPut, members+"owner", `{"role": "member"}`), 409, "last admin")
		w.want(w.call("owner", http.MethodPut, members+"owner", ""), 200, `{"name":"owner","role":"admin"}`)
		w.want(w.call("owner", http.MethodPut, members+"team", ""), 400, "is a team")
		w.want(w.register("member", w.task, `, "owner": "team"`), 403)
		w.want(w.call("member", http.MethodDelete, members+"member", ""), 200)
		w.lacks(w.want(w.get("member", "/teams/team"), 200), "Members")
		if err := w.Hub.Operator().SetPassword(t.Context(), "team", "long-enough", false); err == nil {
			t.Error("a team can be signed in to")
		}
		w.want(w.call("owner", http.MethodDelete, "/api/teams/team", ""), 200)
		w.want(w.get("owner", "/api/teams"), 200, `"teams":[]`)
	})
}

// The lists have their own form of the rule, in SQL.
func TestListsAgreeWithTheRule(t *testing.T) {
	testkit.OnBothEngines(t, func(t *testing.T, database string) {
		w := newWorld(t, database)
		w.team("member", "former")
		w.want(w.register("owner", w.task, `, "visibility": "private", "owner": "team"`), 200)
		w.want(w.submit("former", w.report("a", 1, right, right)), 200)
		w.want(w.call("owner", http.MethodDelete, "/api/teams/team/members/former", ""), 200)
		for user, sees := range map[string]bool{"owner": true, "member": true, "former": false, "admin": false, "": false} {
			for _, path := range []string{"/", "/api/tasks", "/users/former", "/teams/team", "/tasks/sum"} {
				if strings.Contains(w.get(user, path).Body, "Sums") != sees {
					t.Errorf("%q should see the task at %s: %v", user, path, sees)
				}
			}
		}
	})
}

func TestEachUncommittedEditHasARow(t *testing.T) {
	w := newWorld(t, "")
	w.want(w.register("owner", w.task, `, "visibility": "private"`), 200)
	for serial, edit := range [][2]string{{"x", right}, {"y", wrong}, {"x", right}} {
		report := testkit.Report(w.task, testkit.Origin{}, "mine", serial, edit[1], edit[1])
		w.want(w.submit("owner", strings.Replace(report, `"run": {`, `"run": {"solution_hash": "`+edit[0]+`", "note": "edit `+edit[0]+`", `, 1)), 200, `"uncommitted":true`)
	}
	w.wantBoard("sum", "1 mine 1 2; 2 mine 0 1")
	w.want(w.get("owner", "/tasks/sum"), 200, ">uncommitted<", "edit y")
}

func TestASubmissionPicksItsBoard(t *testing.T) {
	w := newWorld(t, "")
	w.team()
	for _, more := range []string{"", `, "id": "mine", "visibility": "private"`, `, "id": "ours", "visibility": "private", "owner": "team"`} {
		w.want(w.register("owner", w.task, more), 200)
	}
	origin := url.Values{"repo": {w.task.Repo}, "commit": {w.task.Commit}, "path": {"sum"}}.Encode()
	w.want(w.get("owner", "/api/v2/evaluations/resolve?"+origin), 200, `"task_id":"mine"`, `"other_task_ids":["ours","sum"]`)
	for _, id := range []string{"sum", "ours", "mine"} {
		w.want(w.call("owner", http.MethodPost, "/api/submit?to="+id, w.report("a", 1, right, right)), 200, `"task_id":"`+id+`"`, `"duplicate":false`)
	}
	w.want(w.call("other", http.MethodPost, "/api/submit?to=mine", w.report("a", 1, right, right)), 404, "no task")
}

func TestAStrangerCannotDrawOffRuns(t *testing.T) {
	w := newWorld(t, "")
	w.team("member")
	w.want(w.register("other", w.task, `, "id": "open"`), 200)
	w.want(w.register("owner", w.task, `, "visibility": "private", "owner": "team"`), 200)
	w.want(w.submit("member", w.report("a", 1, right, right)), 409, "--to ID")
	w.want(w.edit(`{"owner": "member"}`), 409, "would take the runs")
}

func TestEachCardHasARow(t *testing.T) {
	w := newWorld(t, "")
	w.want(w.register("owner", w.task, ""), 200)
	var run string
	for _, model := range []string{"haiku", "sonnet"} {
		card := fmt.Sprintf(`"solution": {"adapter": {"shape": "acp", "model": %q, "skill": "https://me:s3cret@example.com/a/b"}, "adapter_digest": "%[1]s-digest", `, model)
		run = w.want(w.submit("owner", strings.Replace(w.report("", 1, right, right), `"solution": {`, card, 1)), 200, `"duplicate":false`).Get("run", "id").Text()
	}
	w.wantBoard("sum", "1 solver · haiku · haiku- 1 1; 1 solver · sonnet · sonnet 1 1")
	w.lacks(w.want(w.get("", "/api/runs/"+run), 200, `"adapter_digest":"sonnet-digest"`, `"shape":"acp"`), "s3cret")
}
