package server

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"trapstreet/internal/testkit"
)

// newPrivateWorld has the task "sum" private to a team with one more member.
func newPrivateWorld(t *testing.T, database string) *world {
	w := newWorld(t, database)
	w.team("member")
	w.want(w.register("owner", w.task, `, "visibility": "private", "owner": "team"`), 200)
	return w
}

func withNote(report, note string) string {
	return strings.Replace(report, `"run": {`, fmt.Sprintf(`"run": {"note": %q, `, note), 1)
}

func (w *world) runID(reply testkit.Reply) string {
	w.Helper()
	return w.want(reply, 200).Get("run", "id").Text()
}

// keepsFromStrangers checks that no list has these texts.
func (w *world) keepsFromStrangers(row string, texts ...string) {
	w.Helper()
	for _, path := range []string{
		"/", "/tasks/sum", "/users/member", "/tasks/sum/leaderboard.csv", "/tasks/sum/grid", "/api/tasks", "/api/leaderboard?task_id=sum", "/solutions/" + row,
	} {
		w.lacks(w.get("other", path), texts...)
	}
}

func TestAConfirmationIsForWhatItListed(t *testing.T) {
	testkit.OnBothEngines(t, func(t *testing.T, database string) {
		w := newPrivateWorld(t, database)
		w.want(w.submit("member", withNote(w.report("a", 1, right, wrong), "first go")), 200)
		ask := func() string {
			review := w.want(w.edit(`{"visibility": "public", "dry_run": true}`), 200, "first go", "expected answers", "transcripts")
			return `{"visibility": "public", "confirmation": "` + review.Get("confirmation").Text() + `"}`
		}
		confirmed := ask()
		late := w.runID(w.submit("member", w.report("a", 2, right, right)))
		w.want(w.edit(confirmed), 409, "changed since")
		w.want(w.get("", "/runs/"+late), 404)

		w.want(w.edit(ask()), 200)
		w.want(w.get("", "/runs/"+late), 200)
		w.want(w.call("member", http.MethodPost, "/api/submit?private=true", w.report("a", 3, right, right)), 409, "gone public")
		w.wantBoard("sum", "1 a 0.5 2")
	})
}

func TestADeletionIsForWhatItListed(t *testing.T) {
	w := newWorld(t, "")
	w.want(w.register("owner", w.task, ""), 200)
	asked := w.want(w.call("owner", http.MethodDelete, "/api/tasks/sum?dry_run=true", ""), 200, "deleted for good")
	w.want(w.submit("other", w.report("a", 1, right, right)), 200)
	w.want(w.call("owner", http.MethodDelete, "/api/tasks/sum?confirmation="+asked.Get("confirmation").Text(), ""), 409)
	w.want(w.get("", "/api/tasks/sum"), 200, `"archived":false`)
}

func TestAWithheldRunStaysSoUntilItsSenderPublishesIt(t *testing.T) {
	testkit.OnBothEngines(t, func(t *testing.T, database string) {
		w := newPrivateWorld(t, database)
		w.solution = w.commit("unpushed", "", map[string]string{"trap.yaml": "cmd: y"})
		repo := filepath.Join(w.repos, "unpushed")
		testkit.Must(t, os.Rename(repo, repo+"-away"))
		private := withNote(w.report("a", 1, wrong, wrong), "for the team alone")
		sent := w.submit("member", private)
		old, row := w.runID(sent), sent.Get("run", "solution_id").Text()
		w.want(w.edit(`{"visibility": "public"}`), 200, "its commit cannot be fetched")
		w.want(w.call("member", http.MethodPatch, "/api/runs/"+old, `{"publish": true}`), 400, "anyone can fetch")

		testkit.Must(t, os.Rename(repo+"-away", repo))
		w.want(w.submit("member", w.report("a", 2, right, right)), 200)
		w.want(w.submit("member", private), 200, `"duplicate":true`, "can publish it")
		w.want(w.edit(`{"visibility": "private"}`), 200)
		w.want(w.edit(`{"visibility": "public"}`), 200, "it stayed private before")
		w.wantBoard("sum", "1 a 1 1")
		w.keepsFromStrangers(row, old, "for the team alone")
		for _, path := range []string{"/runs/" + old, "/api/runs/" + old, "/runs/" + old + "/report.json", "/runs/" + old + "/case?id=c1"} {
			w.want(w.get("other", path), 404)
			w.want(w.get("owner", path), 200)
		}

		w.want(w.call("owner", http.MethodPatch, "/api/runs/"+old, `{"publish": true}`), 403)
		w.want(w.call("member", http.MethodPatch, "/api/runs/"+old, `{"publish": true}`), 200)
		w.want(w.get("", "/runs/"+old), 200, "for the team alone")
		w.wantBoard("sum", "1 a 0 2")
	})
}

func TestAWithdrawnRowComesBackWithoutItsPrivateRuns(t *testing.T) {
	w := newPrivateWorld(t, "")
	sent := w.submit("member", w.report("a", 1, wrong, wrong))
	old, row := w.runID(sent), sent.Get("run", "solution_id").Text()
	w.want(w.call("member", http.MethodPatch, "/api/solutions/"+row, `{"withdrawn": true}`), 200)
	w.lacks(w.want(w.edit(`{"visibility": "public"}`), 200), old)
	w.want(w.submit("member", w.report("a", 2, right, right)), 200)
	w.want(w.get("", "/runs/"+old), 404)
	w.keepsFromStrangers(row, old)
}

func TestTranscriptsStayPrivateUntilTheirSenderSaysSo(t *testing.T) {
	testkit.OnBothEngines(t, func(t *testing.T, database string) {
		w := newPrivateWorld(t, database)
		run := w.runID(w.submit("member", w.report("a", 1, right, right)))
		send := func(more string, transcripts ...string) testkit.Reply {
			return w.call("member", http.MethodPost, "/api/runs/"+run+"/transcripts", `{"transcripts": [`+strings.Join(transcripts, ",")+`]`+more+`}`)
		}
		w.want(send("", transcript("c1", "our-prompt-1"), transcript("c2", "our-prompt-2")), 200)
		w.want(w.edit(`{"visibility": "public"}`), 200)
		for _, path := range []string{"", "/case?id=c1", "/trajectory.json?id=c1", "?compare=" + run} {
			w.lacks(w.get("other", "/runs/"+run+path), "our-prompt")
		}
		w.want(w.get("owner", "/runs/"+run), 200, "our-prompt-1", "2 transcripts")

		w.want(send(`, "private": true`, transcript("c1", "late")), 409, "gone public")
		w.want(send("", transcript("c1", "for all")), 200)
		w.lacks(w.want(w.get("other", "/runs/"+run), 200, "for all"), "our-prompt")
		w.want(w.call("member", http.MethodPatch, "/api/runs/"+run, `{"publish_transcripts": true}`), 200)
		w.want(w.get("other", "/runs/"+run+"/trajectory.json?id=c2"), 200, "our-prompt-2")
	})
}
