package server

import (
	"database/sql"
	"net/http"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"trapstreet/internal/server/store"
	"trapstreet/internal/testkit"
)

func TestRanking(t *testing.T) {
	testkit.OnBothEngines(t, func(t *testing.T, database string) {
		w := newWorld(t, database)
		w.want(w.register("owner", w.task, ""), 200, `"id":"sum"`, `"title":"Sums"`, `"summary":"Add two numbers."`,
			`"commit_sha":"`+w.task.Commit)
		w.want(w.submit("owner", w.report("a", 1, right, right)), 200, `"score":1,`, `"ranked":true`, `"duplicate":false`)
		w.want(w.submit("owner", w.report("a", 2, right, wrong)), 200)
		w.want(w.submit("other", w.report("a", 1, wrong, right)), 200)
		zero := w.want(w.submit("other", w.report("", 3, wrong, wrong)), 200).Get("run", "solution_id").Text()
		w.want(w.submit("other", w.report("part", 4, right)), 200, `"ranked":false`)
		const board = "1 a 0.5 2; 1 a 0.5 1; 3 solver 0 1; part: incomplete: 1 of 2 cases ran"
		w.wantBoard("sum", board)

		var senders sync.WaitGroup
		for range 8 {
			senders.Go(func() {
				if reply := w.submit("owner", w.report("renamed", 1, `{ "score": 1.0 }`, right)); reply.Get("run",
					"duplicate").Text() != "true" {
					t.Errorf("not a duplicate: %s", reply.Body)
				}
			})
		}
		senders.Wait()
		w.wantBoard("sum", board)

		// A second server on the same database sees each change at once.
		_, w.url = w.start()
		w.wantBoard("sum", board)
		retried := strings.Replace(w.report("a", 5, right, right), `"id": "r5"`, `"id": "r5", "source": "r2", "retries": 1`, 1)
		w.want(w.submit("owner", retried), 200)
		crashed := strings.Replace(w.report("crashes", 6, "null", right), `"judge_exit_code": 0`, `"judge_exit_code": 1`, 1)
		w.want(w.submit("owner", crashed), 200, `"ranked":true`)
		w.want(w.call("other", http.MethodPatch, "/api/solutions/"+zero, `{"withdrawn": true}`), 200)
		w.wantBoard("sum", "1 a 1 2; 2 a 0.5 1; 2 crashes 0.5 1; part: incomplete: 1 of 2 cases ran")
		w.wantBoard("sum&offset=2&limit=1", "2 crashes 0.5 1")

		w.want(w.submit("other", w.report("", 7, right, right)), 200)
		w.want(w.get("", "/api/leaderboard?task_id=sum"), 200, `"solution_name":"solver"`, `"account_runs":4`)
		w.want(w.call("owner", http.MethodPatch, "/api/solutions/"+zero, `{"hidden": true}`), 200)
		w.want(w.get("", "/tasks/sum"), 200, "1 row hidden", "1 unjudged case as 0", "same code as")
		w.want(w.get("", "/api/tasks?q=SUMS"), 200, `"best_score":1`)
		w.want(w.get("", "/api/tasks?q=%25"), 200, `"tasks":[]`)
	})
}

func TestVersionsAndVisibility(t *testing.T) {
	testkit.OnBothEngines(t, func(t *testing.T, database string) {
		w := newWorld(t, database)
		w.want(w.register("owner", w.task, `, "ranking_direction": "asc"`), 200)
		w.want(w.register("other", w.task, `, "id": "copy"`), 409, "as the public task sum")
		w.want(w.register("other", w.task, `, "id": "mine", "visibility": "private", "ranking_metric": "no_ranking"`), 200)

		// A report goes to its submitter's private task first, which takes an unanchored solution.
		loose := testkit.Report(w.task, testkit.Origin{}, "loose", 1, right, right)
		run := w.want(w.submit("other", loose), 200, `"task_id":"mine"`).Get("run", "id").Text()
		w.want(w.submit("owner", loose), 400, "not anchored")
		for _, path := range []string{"/api/tasks/mine", "/api/runs/" + run, "/runs/" + run, "/tasks/mine/badge.svg"} {
			w.want(w.get("admin", path), 404)
			w.want(w.get("other", path), 200)
		}
		if body := w.get("", "/users/other").Body + w.get("", "/").Body; strings.Contains(body, "mine") {
			t.Error("a private task is listed")
		}

		// Another commit counts when the task's folder is the same, and not otherwise.
		first := w.task
		w.task = w.commit("tasks", "sum", map[string]string{"unrelated": "x"})
		w.want(w.register("admin", w.task, `, "id": "copy"`), 409, "as the public task sum")
		w.want(w.register("admin", w.task, `, "id": "own", "visibility": "private"`), 200)
		w.want(w.submit("admin", testkit.Report(first, w.solution, "a", 1, right, right)), 200, `"task_id":"own"`)
		w.want(w.submit("owner", w.report("a", 2, right, right)), 200)
		w.want(w.submit("owner", w.report("b", 3, wrong, wrong)), 200)
		w.task = w.commit("tasks", "sum", map[string]string{
			"sum/traptask.yaml": "cases: [c1]\njudge: {cmd: python3 ../judge.py}",
		})
		w.want(w.submit("owner", w.report("a", 4, right)), 404, "not a registered version")
		w.want(w.call("owner", http.MethodPost, "/api/tasks/sum/versions", `{"traptask_ref": "`+ref(w.task)+`"}`), 200)
		w.want(w.submit("owner", w.report("a", 4, right)), 200)
		w.wantBoard("sum", "1 a 1 1")
		w.wantBoard("sum&commit="+first.Commit[:8], "1 b 0 1; 2 a 1 1")
		w.task = w.commit("tasks", "sum", map[string]string{"judge.py": "another judge"})
		w.want(w.submit("owner", w.report("a", 5, right)), 404)

		_, err := w.Hub.Operator().TransferTask(t.Context(), "mine", "owner")
		testkit.Must(t, err)
		w.want(w.get("other", "/api/tasks/mine"), 404)
		testkit.Must(t, w.Hub.Operator().DeleteTask(t.Context(), "mine"))
		w.want(w.get("owner", "/api/runs/"+run), 404)
	})
}

func TestBadInputStoresNothing(t *testing.T) {
	testkit.OnBothEngines(t, func(t *testing.T, database string) {
		w := newWorld(t, database)
		w.want(w.register("owner", w.task, ""), 200)
		good := w.report("a", 1, right, right)
		for body, cause := range map[string]string{
			"{broken": "line 1", "[]": "JSON object", "{}": "no cases_results",
			strings.Repeat(" ", 160<<20+1):                                       "160 MiB",
			`{"cases_results": [` + strings.Repeat("{},", 100_000) + `{}]}`:      "100,000 cases",
			w.report("a", 1, strings.Repeat("[", 300)):                           "nested",
			strings.Replace(good, `"c2"`, `"off"`, 1):                            "unknown",
			strings.Replace(good, `"c2"`, `"c1"`, 1):                             "repeated",
			strings.Replace(good, `0.5`, `"slow"`, 1):                            "duration",
			strings.Replace(good, `2026-01-01`, `soon`, 1):                       "started_at_utc",
			strings.Replace(good, `/tasks`, `/unknown`, 1):                       "no task is registered",
			strings.Replace(good, `/solver`, `/gone`, 1):                         "anyone can fetch",
			strings.Replace(good, w.solution.Commit, strings.Repeat("a", 40), 1): "push",
		} {
			if reply := w.submit("owner", body); reply.Status/100 != 4 ||
				!strings.Contains(reply.Get("error").Text(), cause) || reply.Get("code") == nil {
				t.Errorf("%.60q: got %d %.300s, want %q", body, reply.Status, reply.Body, cause)
			}
		}
		w.wantBoard("sum", "")

		outside := t.TempDir()
		w.want(w.register("owner", testkit.Origin{Repo: "file://" + outside, Commit: testkit.Commit(t, outside, nil)}, ""),
			400, "--allow-repo")
		w.want(w.register("owner", testkit.Origin{Repo: w.task.Repo + "-gone", Commit: "main"}, ""), 400, "private, missing")
		w.want(w.register("owner", testkit.Origin{Repo: w.task.Repo, Commit: "main"}, ""), 400,
			"there is one at #subdirectory=sum")
		w.want(w.register("owner", w.task, `, "visibility": "private"`), 409, "the id sum is taken")
		w.want(w.register("owner", w.task, `, "id": "Bad Id"`), 400, "a-z")
		w.want(w.call("owner", http.MethodPost, "/api/tasks", `{"id": 1}`), 400, "traptask_ref", `"code":"INVALID_REQUEST"`)
		w.want(w.get("", "/api/tasks/%00"), 404)
		if tasks := w.get("owner", "/api/tasks").Get("tasks"); tasks.Len() != 1 {
			t.Errorf("tasks: %s", tasks)
		}
	})
}

func TestUsersTextStaysText(t *testing.T) {
	testkit.OnBothEngines(t, func(t *testing.T, database string) {
		w := newWorld(t, database)
		w.want(w.register("owner", w.task, `, "title": "<b>\u0000</b>"`), 200)
		const odd = `{"score":0,"reason":"a\u0000b \ud800 <img src=x>"}`
		run := w.want(w.submit("owner", w.report("=cmd()\x00<i>", 1, odd, right)), 200).Get("run", "id").Text()
		w.want(w.get("", "/api/runs/"+run), 200, `a\u0000b \ud800`)
		w.want(w.get("", "/runs/"+run), 200, "a␀b \uFFFD &lt;img src=x&gt;")
		w.want(w.get("", "/tasks/sum/leaderboard.csv"), 200, "1,'=cmd() <i>,owner")
		page := w.want(w.get("", "/tasks/sum"), 200, "<strong>two</strong>", "&lt;b&gt;")
		if strings.Contains(page.Body, "<script>") || strings.Contains(page.Body, "javascript:") ||
			!strings.Contains(page.Header.Get("Content-Security-Policy"), "default-src 'none'") {
			t.Error("a README could run a script")
		}
	})
}

func TestRepositoriesOverHTTP(t *testing.T) {
	w, host := newHostedWorld(t)
	w.want(w.register("owner", testkit.Origin{Repo: host.URL + "/private", Commit: "main"}, ""), 400, "private")
	w.want(w.register("owner", testkit.Origin{Repo: host.URL + "/tasks", Commit: w.task.Commit[:7], Path: "sum"}, ""), 200)

	withToken := strings.Replace(host.URL, "//", "//me:s3cret@", 1)
	w.task.Repo, w.solution.Repo = withToken+"/tasks.git/", withToken+"/solver"
	run := w.want(w.submit("owner", w.report("a", 1, right, right)), 200).Get("run", "id").Text()
	if strings.Contains(w.get("", "/api/runs/"+run).Body, "s3cret") {
		t.Error("a token was stored")
	}
	host.Close()
	w.want(w.submit("owner", w.report("a", 2, right, right)), 200) // the check is remembered
}

func TestBackupAndNewerSchema(t *testing.T) {
	testkit.OnBothEngines(t, func(t *testing.T, database string) {
		if database != "" {
			testkit.Need(t, "pg_dump")
		}
		w := newWorld(t, database)
		w.want(w.register("owner", w.task, ""), 200)
		w.want(w.submit("owner", w.report("a", 1, right, right)), 200)
		backup := filepath.Join(t.TempDir(), store.FileName)
		testkit.Must(t, w.Hub.Operator().Backup(t.Context(), backup))
		driver, source := "sqlite", backup
		w.config.Location = store.Location{Dir: filepath.Dir(backup)}
		if database != "" {
			driver, source = "pgx", testkit.Database(t)
			w.config.Location.URL = source
			testkit.Run(t, "", "pg_restore", "--dbname="+source, backup)
		}
		_, w.url = w.start()
		w.wantBoard("sum", "1 a 1 1")

		db, err := sql.Open(driver, source)
		testkit.Must(t, err)
		_, err = db.Exec(`INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, TRUE)`)
		testkit.Must(t, err)
		testkit.Must(t, db.Close())
		if _, err := Open(t.Context(), w.config); err == nil || !strings.Contains(err.Error(), "newer than this tp") {
			t.Errorf("a newer database gave %v", err)
		}
	})
}
