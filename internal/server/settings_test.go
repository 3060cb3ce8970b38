package server

import (
	"net/http"
	"strings"
	"testing"

	"trapstreet/internal/testkit"
)

func TestSettingsAreCorrected(t *testing.T) {
	testkit.OnBothEngines(t, func(t *testing.T, database string) {
		w := newWorld(t, database)
		w.want(w.register("owner", w.task, ""), 200)
		w.want(w.edit(`{"title": "Adding up", "tags": ["Maths", "easy"]}`), 200, `"tags":["maths","easy"]`, `"summary":"Add two numbers."`)
		w.want(w.get("", "/api/tasks?q=easy+ADDING"), 200, `"id":"sum"`)
		for change, cause := range map[string]string{
			`{"title": " "}`: "empty", `{"visibility": "secret"}`: "public or private", `{"titel": "x"}`: "titel", `{"ranking_direction": "up"}`: "desc or asc",
		} {
			w.want(w.edit(change), 400, cause)
		}
		w.want(w.edit(`{"owner": "nobody"}`), 404)
		w.want(w.edit(`{"owner": "other", "dry_run": true}`), 200, `"owner":"owner"`, "other owns the task")
		w.want(w.edit(`{"owner": "other"}`), 200, `"owner":"other"`)
		w.want(w.edit(`{"title": "mine"}`), 403)
	})
}

func TestAChangeOfRankingReachesStoredRuns(t *testing.T) {
	testkit.OnBothEngines(t, func(t *testing.T, database string) {
		w := newWorld(t, database)
		w.want(w.register("owner", w.task, `, "ranking_metric": "none"`), 200)
		w.want(w.submit("other", w.report("a", 1, `{"score": 1, "words": 10}`, `{"score": 1, "words": 25}`)), 200)
		w.want(w.submit("other", w.report("a", 2, `{"score": 0, "words": 3}`, wrong)), 200)
		w.want(w.submit("other", w.report("b", 3, right, wrong)), 200)
		w.want(w.submit("other", strings.Replace(w.report("c", 4, "null", right), `"judge_exit_code": 0`, `"judge_exit_code": 1`, 1)), 200)
		w.want(w.get("", "/tasks/sum"), 200, "mean words", "3 (1 of 2 cases)")

		w.want(w.edit(`{"ranking_metric": "score"}`), 200)
		w.wantBoard("sum", "1 b 0.5 1; 1 c 0.5 1; 3 a 0 2")
		// The worse of a's two runs is now the other one, and a failed judge's 0 would now be a gain.
		w.want(w.edit(`{"ranking_direction": "asc"}`), 200)
		if board := w.board("sum"); !strings.HasPrefix(board, "1 b 0.5 1; 2 a 1 2; c: ") {
			t.Errorf("the board is %s", board)
		}
		w.want(w.get("", "/api/tasks"), 200, `"best_score":0.5`)
		w.lacks(w.get("", "/tasks/sum"), "ranked again", "mean words")
	})
}

func TestOtherPeoplesRunsAreArchived(t *testing.T) {
	testkit.OnBothEngines(t, func(t *testing.T, database string) {
		w := newWorld(t, database)
		w.want(w.register("owner", w.task, ""), 200)
		w.want(w.submit("owner", w.report("a", 1, right, right)), 200)
		w.want(w.call("owner", http.MethodDelete, "/api/tasks/sum", ""), 200, `"deleted":true`)
		w.want(w.get("owner", "/api/tasks/sum"), 404)

		w.want(w.register("owner", w.task, ""), 200)
		run := w.want(w.submit("other", w.report("a", 1, right, right)), 200).Get("run", "id").Text()
		w.want(w.call("owner", http.MethodDelete, "/api/tasks/sum", ""), 200, `"deleted":false`, `"archived":true`)
		w.want(w.get("", "/runs/"+run), 200)
		w.want(w.get("owner", "/api/tasks"), 200, `"tasks":[]`)
		w.want(w.get("", "/users/owner"), 200, "archived")
		w.want(w.submit("other", w.report("a", 2, right, right)), 409, "archived")
		w.want(w.edit(`{"archived": false}`), 200)
		w.want(w.submit("other", w.report("a", 2, right, right)), 200)
	})
}

func TestGoingPublicHoldsRunsToTheRules(t *testing.T) {
	testkit.OnBothEngines(t, func(t *testing.T, database string) {
		w := newWorld(t, database)
		w.team("member")
		w.want(w.register("owner", w.task, `, "visibility": "private", "owner": "team"`), 200)
		w.want(w.submit("member", w.report("pushed", 1, right, wrong)), 200)
		var kept []string
		for name, solution := range map[string]testkit.Origin{"loose": {}, "unpushed": {Repo: w.solution.Repo, Commit: strings.Repeat("a", 40)}} {
			run := w.want(w.submit("member", testkit.Report(w.task, solution, name, 2, right, right)), 200, `"ranked":true`).Get("run")
			kept = append(kept, "/runs/"+run.Get("id").Text(), "/api/runs/"+run.Get("id").Text(), "/solutions/"+run.Get("solution_id").Text())
		}
		w.want(w.edit(`{"visibility": "public", "dry_run": true}`), 200, `"solution_name":"pushed","account":"member","runs":1,"run_ids"`,
			`"loose","account":"member","runs":1,"withheld":"it is not committed"`, "its commit cannot be fetched")
		w.want(w.get("", "/tasks/sum"), 404)

		w.want(w.edit(`{"visibility": "public"}`), 200)
		w.wantBoard("sum", "1 pushed 0.5 1")
		for _, path := range []string{"/", "/tasks/sum", "/users/member", "/tasks/sum/leaderboard.csv", "/tasks/sum/grid", "/api/tasks"} {
			w.lacks(w.want(w.get("other", path), 200), "loose", "unpushed", `"best_score":1`)
		}
		for _, path := range kept {
			w.want(w.get("other", path), 404)
			w.want(w.get("owner", path), 200, "while the task was private")
		}
		w.want(w.edit(`{"visibility": "private"}`), 200)
		w.want(w.get("member", "/api/leaderboard?task_id=sum"), 200, `"total":3`, `"unranked":[]`)

		w.want(w.register("member", w.task, `, "id": "taken"`), 200)
		w.want(w.edit(`{"visibility": "public"}`), 409, "as the public task taken")
	})
}

func TestAnEmptySummaryStaysEmpty(t *testing.T) {
	w := newWorld(t, "")
	w.want(w.register("owner", w.task, `, "summary": ""`), 200, `"summary":""`)
	w.want(w.edit(`{"title": "Other"}`), 200, `"summary":""`)
}

func TestATeamHearsThatItLosesATask(t *testing.T) {
	w := newPrivateWorld(t, "")
	w.want(w.edit(`{"owner": "member", "dry_run": true}`), 200, "the team team loses it")
}
