package server

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"trapstreet/internal/model"
	"trapstreet/internal/report"
	"trapstreet/internal/server/store"
	"trapstreet/internal/testkit"
)

// users are the columns of access. The owner has sent the run, and like the lead is an admin of the team that owns the task.
var users = []string{"stranger", "other", "owner", "admin", "member", "lead", "former"}

const (
	someContext   = `{"schema_version": 1, "source": "a"}`
	onlyTheMember = "404 404 404 404 200 404 404 private"
)

// access has a row for every route: what to send, and the status that each user gets. Where a row has "private", the
// same request about a private task is 404 for all outside the team, and for all but the owner if the task is the owner's own.
var access = []struct{ route, path, body, statuses string }{
	{"GET /healthz", "", "", "200 200 200 200 200 200 200"},
	{"GET /metrics", "", "", "401 403 403 200 403 403 403"},
	{"GET /assets/{name}", "/assets/site.css", "", "200 200 200 200 200 200 200"},
	{"/", "/nothing", "", "404 404 404 404 404 404 404"},
	{"/api/", "/api/nothing", "", "404 404 404 404 404 404 404"},
	{"GET /api/openapi.json", "", "", "200 200 200 200 200 200 200"},
	{"GET /api/me", "", "", "401 200 200 200 200 200 200"},
	{"GET /api/tasks", "", "", "200 200 200 200 200 200 200"},
	{"POST /api/tasks", "", `{"traptask_ref": "REF"}`, "401 409 409 409 409 409 409"},
	{"GET /api/tasks/{id}", "/api/tasks/TASK", "", "200 200 200 200 200 200 200 private"},
	{"POST /api/tasks/{id}/versions", "/api/tasks/TASK/versions", `{"traptask_ref": "REF"}`, "401 403 200 403 403 200 403 private"},
	{"GET /api/leaderboard", "/api/leaderboard?task_id=TASK", "", "200 200 200 200 200 200 200 private"},
	{"GET /api/v2/evaluations/resolve", "/api/v2/evaluations/resolve?ORIGIN", "", "200 200 200 200 200 200 200 private"},
	{"POST /api/submit", "", "REPORT", "401 200 200 200 200 200 200 private"},
	{"GET /api/runs/{id}", "/api/runs/RUN", "", "200 200 200 200 200 200 200 private"},
	{"POST /api/runs/{id}/transcripts", "/api/runs/RUN/transcripts", `{"transcripts": []}`, "401 403 200 403 403 403 403 private"},
	{"PATCH /api/runs/{id}", "/api/runs/RUN", `{"publish": true}`, "401 403 200 403 403 403 403"},
	{"POST /runs/{id}/publish", "/runs/RUN/publish", "what=transcripts", "401 403 303 403 403 403 403"},
	{"PATCH /api/solutions/{id}", "/api/solutions/ROW", `{"withdrawn": false}`, "401 403 200 403 403 403 403 private"},
	{
		"POST /api/v2/evaluations", "", `{"revision_id": "REVISION", "client_run_id": "a", "publish": true}`,
		"401 409 409 409 409 409 409 private",
	},
	{"POST /api/v2/runs/{id}/submissions", "/api/v2/runs/OPEN/submissions", `{"cases_results": []}`, "401 404 200 404 404 404 404"},
	{"GET /api/v2/capabilities", "", "", "200 200 200 200 200 200 200"},
	{"GET /api/pricing", "", "", "200 200 200 200 200 200 200"},
	{"PUT /api/v2/local-runs/{id}", "/api/v2/local-runs/new", "{}", "401 200 200 200 200 200 200"},
	// The member has sent these three, and published none. LIVE is under way, PERSONAL lacks answers, and GRADED has its score.
	{"POST /api/v2/local-runs/{id}/events", "/api/v2/local-runs/LIVE/events", `{"events": []}`, "401 404 404 404 200 404 404"},
	{"POST /api/v2/local-runs/{id}/events", "/api/v2/local-runs/PERSONAL/events", `{"events": []}`, "401 404 404 404 403 404 404"},
	{"POST /api/v2/local-runs/{id}/checkpoint", "/api/v2/local-runs/LIVE/checkpoint", `{"checkpoint_id": "a"}`, "401 404 404 404 409 404 404"},
	{"POST /api/v2/runs/{id}/context", "/api/v2/runs/LIVE/context", someContext, "401 404 404 404 200 404 404"},
	{"POST /api/v2/runs/{id}/context", "/api/v2/runs/PERSONAL/context", someContext, "401 404 404 404 200 404 404"},
	{"POST /api/v2/runs/{id}/submissions", "/api/v2/runs/PERSONAL/submissions", `{"cases_results": []}`, "401 404 404 404 200 404 404"},
	{"POST /api/v2/runs/{id}/cases/claim", "/api/v2/runs/PERSONAL/cases/claim", "{}", "401 404 404 404 200 404 404"},
	{"POST /api/v2/runs/{id}/cases/{ordinal}/submissions", "/api/v2/runs/PERSONAL/cases/1/submissions", "{}", "401 404 404 404 409 404 404"},
	{"POST /api/v2/runs/{id}/publish", "/api/v2/runs/GRADED/publish?private=true", "", "401 404 404 404 409 404 404"},
	{"POST /runs/{id}/stop-sharing", "/runs/LIVE/stop-sharing", "", "401 404 404 404 303 404 404"},
	{"POST /runs/{id}/publish", "/runs/GRADED/publish", "private=true", "401 404 404 404 409 404 404"},
	{"PATCH /api/runs/{id}", "/api/runs/GRADED", `{"publish": true}`, "401 404 404 404 409 404 404"},
	{"POST /api/runs/{id}/transcripts", "/api/runs/GRADED/transcripts", `{"transcripts": []}`, "401 404 404 404 409 404 404 private"},
	{"GET /api/v2/runs/{id}", "/api/v2/runs/LIVE", "", "404 404 404 404 200 404 404"},
	{"GET /api/v2/runs/{id}", "/api/v2/runs/PERSONAL", "", onlyTheMember},
	{"GET /api/v2/runs/{id}", "/api/v2/runs/GRADED", "", onlyTheMember},
	{"GET /api/runs/{id}", "/api/runs/PERSONAL", "", onlyTheMember},
	{"GET /api/runs/{id}", "/api/runs/GRADED", "", onlyTheMember},
	{"GET /runs/{id}", "/runs/LIVE", "", "404 404 404 404 200 404 404"},
	{"GET /runs/{id}", "/runs/PERSONAL", "", onlyTheMember},
	{"GET /runs/{id}", "/runs/GRADED", "", onlyTheMember},
	{"GET /runs/{id}", "/runs/RUN?compare=GRADED", "", onlyTheMember},
	{"GET /runs/{id}/report.json", "/runs/GRADED/report.json", "", onlyTheMember},
	{"GET /runs/{id}/case", "/runs/GRADED/case?id=c1", "", onlyTheMember},
	{"GET /api/v2/runs/{id}", "/api/v2/runs/OPEN", "", "404 404 200 404 404 200 404"},
	{
		"POST /api/v2/revisions/{id}/answers", "/api/v2/revisions/REVISION/answers", `{"files": {"../x": ""}}`,
		"401 403 400 403 403 400 403 private",
	},
	{"POST /api/v2/answers/check", "", `{"traptask_ref": "REF", "files": {"../x": ""}}`, "401 400 400 400 400 400 400"},
	{"POST /api/v2/entries", "", `{"revision_id": "REVISION", "source": "REF"}`, "401 409 409 409 409 409 409 private"},
	{"POST /tasks/{id}/entries", "/tasks/TASK/entries", "source=REF", "401 409 409 409 409 409 409 private"},
	// None of these runs was made on site. The tests of whole contests have those that were.
	{"GET /api/v2/runs/{id}/practice", "/api/v2/runs/GRADED/practice", "", "404 404 404 404 404 404 404"},
	{"GET /runs/{id}/practice", "/runs/GRADED/practice", "", "404 404 404 404 404 404 404"},
	{"POST /api/v2/runs/{id}/choose", "/api/v2/runs/GRADED/choose", "", "401 404 404 404 404 404 404"},
	{"POST /runs/{id}/choose", "/runs/GRADED/choose", "", "401 404 404 404 404 404 404"},
	{"GET /admin", "", "", "303 403 403 200 403 403 403"},
	{"POST /admin/versions/{id}/admit", "/admin/versions/REVISION/admit", "", "401 403 403 303 403 403 403"},
	{"POST /admin/jobs/{id}/retry", "/admin/jobs/OPEN/retry", "", "401 403 403 303 403 403 403"},
	{"GET /{$}", "/", "", "200 200 200 200 200 200 200"},
	{"GET /tasks/new", "", "", "303 200 200 200 200 200 200"},
	{"POST /tasks/new", "", "traptask_ref=REF", "401 200 200 200 200 200 200"},
	{"POST /tasks", "", "traptask_ref=REF", "401 409 409 409 409 409 409"},
	{"GET /tasks/{id}", "/tasks/TASK", "", "200 200 200 200 200 200 200 private"},
	{"POST /tasks/{id}/versions", "/tasks/TASK/versions", "traptask_ref=REF", "401 403 303 403 403 303 403 private"},
	{"GET /tasks/{id}/grid", "/tasks/TASK/grid", "", "200 200 200 200 200 200 200 private"},
	{"GET /runs/{id}", "/runs/RUN?compare=RUN", "", "200 200 200 200 200 200 200 private"},
	{"GET /tasks/{id}/badge.svg", "/tasks/TASK/badge.svg", "", "200 200 200 200 200 200 200 private"},
	{"GET /tasks/{id}/leaderboard.csv", "/tasks/TASK/leaderboard.csv", "", "200 200 200 200 200 200 200 private"},
	{"GET /runs/{id}", "/runs/RUN", "", "200 200 200 200 200 200 200 private"},
	{"GET /runs/{id}/report.json", "/runs/RUN/report.json", "", "200 200 200 200 200 200 200 private"},
	{"GET /runs/{id}/case", "/runs/RUN/case?id=c1", "", "200 200 200 200 200 200 200 private"},
	{"GET /runs/{id}/trajectory.json", "/runs/RUN/trajectory.json?id=c1", "", "200 200 200 200 200 200 200 private"},
	{"GET /solutions/{id}", "/solutions/ROW", "", "200 200 200 200 200 200 200 private"},
	{"POST /solutions/{id}/withdraw", "/solutions/ROW/withdraw", "undo=1", "401 403 303 403 403 403 403 private"},
	{"POST /solutions/{id}/hide", "/solutions/ROW/hide", "undo=1", "401 403 303 303 403 303 403 private"},
	{"GET /users/{id}", "/users/owner", "", "200 200 200 200 200 200 200"},
	{"PATCH /api/tasks/{id}", "/api/tasks/TASK", `{"summary": "s"}`, "401 403 200 403 403 200 403 private"},
	{"DELETE /api/tasks/{id}", "/api/tasks/TASK?dry_run=true", "", "401 403 200 403 403 200 403 private"},
	{"DELETE /api/tasks/{id}/versions/{version}", "/api/tasks/TASK/versions/REVISION", "", "401 403 409 403 403 409 403 private"},
	{"GET /api/teams", "", "", "401 200 200 200 200 200 200"},
	{"POST /api/teams", "", `{"name": "TEAM"}`, "401 409 409 409 409 409 409"},
	{"GET /api/teams/{name}", "/api/teams/team", "", "404 404 200 404 200 200 404"},
	{"DELETE /api/teams/{name}", "/api/teams/team", "", "401 404 409 404 403 409 404"},
	{"PUT /api/teams/{name}/members/{user}", "/api/teams/team/members/member", "", "401 404 200 404 403 200 404"},
	{"DELETE /api/teams/{name}/members/{user}", "/api/teams/team/members/nobody", "", "401 404 404 404 403 404 404"},
	{"GET /teams/{id}", "/teams/team", "", "200 200 200 200 200 200 200"},
	{"POST /teams", "", "name=-", "401 400 400 400 400 400 400"},
	{"POST /teams/{id}/members", "/teams/team/members", "user=member", "401 404 303 404 403 303 404"},
	{"POST /teams/{id}/members/remove", "/teams/team/members/remove", "user=nobody", "401 404 404 404 403 404 404"},
	{"POST /teams/{id}/delete", "/teams/team/delete", "", "401 404 409 404 403 409 404"},
	{"GET /tasks/{id}/settings", "/tasks/TASK/settings", "", "303 403 200 403 403 200 403 private"},
	{"POST /tasks/{id}/settings", "/tasks/TASK/settings", "summary=s", "401 403 303 403 403 303 403 private"},
	{"POST /tasks/{id}/delete", "/tasks/TASK/delete", "", "401 403 200 403 403 200 403 private"},
	{"POST /tasks/{id}/versions/review", "/tasks/TASK/versions/review", "traptask_ref=REF", "401 403 200 403 403 200 403 private"},
	{"POST /tasks/{id}/versions/remove", "/tasks/TASK/versions/remove", "revision_id=REVISION&confirmed=1", "401 403 409 403 403 409 403 private"},
	{"GET /tasks/{id}/image", "/tasks/TASK/image?path=plot.svg", "", "200 200 200 200 200 200 200 private"},
	{"POST /settings/delete", "", "", "401 200 200 200 200 200 200"},
	{"POST /settings/disconnect", "", "provider=x&subject=1", "401 404 404 404 404 404 404"},
	{"GET /signin", "", "", "200 200 200 200 200 200 200"},
	{"POST /signin", "", "name=owner&password=", "401 401 401 401 401 401 401"},
	{"GET /signup", "", "", "200 200 200 200 200 200 200"},
	{"POST /signup", "", "name=new&password=short", "400 400 400 400 400 400 400"},
	{"GET /setup", "", "", "403 403 403 403 403 403 403"},
	{"POST /setup", "", "name=new&password=long-enough&token=guess", "403 403 403 403 403 403 403"},
	{"GET /auth/{id}", "/auth/github", "", "404 404 404 404 404 404 404"},
	{"GET /auth/{id}/callback", "/auth/github/callback", "", "404 404 404 404 404 404 404"},
	{"GET /settings", "", "", "303 200 200 200 200 200 200"},
	{"POST /settings/password", "", "password=short", "401 400 400 400 400 400 400"},
	{"POST /settings/tokens/{id}/revoke", "/settings/tokens/TOKEN/revoke", "", "401 404 303 404 404 404 404"},
	{"POST /settings/tokens", "", "", "401 200 200 200 200 200 200"},
	{"GET /cli/authorize", "/cli/authorize?return=http://localhost:1/callback", "", "303 200 200 200 200 200 200"},
	{"POST /cli/authorize", "", "return=http://localhost.example.invalid/", "401 400 400 400 400 400 400"},
	{"POST /signout", "", "", "401 303 303 303 303 303 303"},
}

// statusFor also knows two who were admins of the team and of the server. They are strangers now, whose
// token the API refuses. A disabled one is told so where a stranger is sent to sign in.
func statusFor(user, route, statuses string) string {
	want := strings.Fields(statuses)[max(slices.Index(users, user), 0)]
	switch {
	case slices.Contains(users, user):
		return want
	case strings.Contains(route, " /api/"), user == "disabled" && want == "303":
		return "401"
	default:
		return want
	}
}

// addPersonal stores two evaluations that have not been published. The second has been graded.
func (w *world) addPersonal(sender model.Account, revision string) (open, graded string) {
	ctx := w.Context()
	open, graded = "personal-"+revision, "graded-"+revision
	testkit.Must(w, w.store.Write(ctx, func(q store.Queries) error {
		add := func(id string) error {
			return q.AddEvaluation(ctx, model.Evaluation{ID: id, ClientRunID: id, AccountID: sender.ID, Version: model.Version{ID: revision}, Personal: true})
		}
		return cmp.Or(add(open), add(graded), q.QueueOne(ctx, graded))
	}))
	e, err := w.store.Evaluation(ctx, graded)
	testkit.Must(w, err)
	testkit.Must(w, w.Hub.RecordGrade(ctx, e, &report.Report{Cases: []report.CaseResult{{ID: "c1", Metrics: []byte(right)}}}, nil))
	return open, graded
}

func TestEveryRouteAsEveryone(t *testing.T) {
	w := newWorld(t, "")
	w.team("member", "lead", "former", "deleted", "disabled")
	for _, name := range []string{"lead", "deleted", "disabled"} {
		w.want(w.call("owner", http.MethodPut, "/api/teams/team/members/"+name, `{"role": "admin"}`), 200)
	}
	cookies := map[string]string{}
	for name, token := range w.tokens {
		account, _ := w.Hub.TokenHolder(t.Context(), token)
		cookies[name], _ = w.Hub.StartSession(t.Context(), account)
	}
	owner, _ := w.Hub.TokenHolder(t.Context(), w.tokens["owner"])
	_, err := w.Hub.CreateToken(t.Context(), owner, "to revoke")
	testkit.Must(t, err)
	tokens, _ := w.Hub.Tokens(t.Context(), owner)
	member, _ := w.Hub.TokenHolder(t.Context(), w.tokens["member"])
	live := w.want(w.call("member", http.MethodPut, "/api/v2/local-runs/live", "{}"), 200).Get("run", "id").Text()
	about := func(id, visibility, ownerName string) *strings.Replacer {
		task := w.commit(id, "", map[string]string{"inputs/c1/q": "q", "README.md": "![](plot.svg)", "plot.svg": "<svg/>"})
		revision := w.want(w.register("owner", task, fmt.Sprintf(`, "id": %q, "visibility": %q, "owner": %q`, id, visibility, ownerName)),
			200).Get("revision_id").Text()
		open := model.Evaluation{ID: "open-" + id, AccountID: owner.ID, ClientRunID: "open", Version: model.Version{ID: revision}}
		testkit.Must(t, w.store.Write(t.Context(), func(q store.Queries) error {
			return q.AddEvaluation(t.Context(), open)
		}))
		personal, graded := w.addPersonal(member, revision)
		report := testkit.Report(task, w.solution, "a", 1, right)
		run := w.want(w.submit("owner", report), 200).Get("run")
		w.want(w.call("owner", http.MethodPost, "/api/runs/"+run.Get("id").Text()+"/transcripts",
			`{"transcripts": [`+transcript("c1", "hello")+`]}`), 200)
		return strings.NewReplacer("REVISION", revision, "OPEN", open.ID, "LIVE", live, "PERSONAL", personal, "GRADED", graded,
			"TASK", id, "REF", ref(task), "REPORT", report,
			"RUN", run.Get("id").Text(), "ROW", run.Get("solution_id").Text(),
			"ORIGIN", url.Values{"repo": {task.Repo}, "commit": {task.Commit}, "path": {task.Path}}.Encode(), "TOKEN", tokens[0].ID)
	}
	public, private, own := about("open", "public", "team"), about("secret", "private", "team"), about("own", "private", "owner")
	w.want(w.call("owner", http.MethodDelete, "/api/teams/team/members/former", ""), 200)

	operator := w.Hub.Operator()
	testkit.Must(t, cmp.Or(operator.SetAdmin(t.Context(), "deleted", true), operator.SetAdmin(t.Context(), "disabled", true)))
	testkit.Must(t, operator.SetDisabled(t.Context(), "disabled", true))
	_, err = operator.DeleteUser(t.Context(), "deleted", model.Consent{})
	testkit.Must(t, err)

	untested := slices.Clone(w.Routes)
	for _, row := range access {
		untested = slices.DeleteFunc(untested, func(route string) bool { return route == row.route })
		method, path, hasMethod := strings.Cut(row.route, " ")
		if !hasMethod {
			method = http.MethodGet
		}
		if row.path != "" {
			path = row.path
		}
		for _, user := range append([]string{"deleted", "disabled"}, users...) {
			check := func(fill *strings.Replacer, want string) {
				reply := testkit.Send(method, w.url+fill.Replace(path), fill.Replace(row.body), "Content-Type",
					"application/x-www-form-urlencoded",
					"Authorization", "Bearer "+w.tokens[user], "Cookie", "trapstreet_session="+cookies[user])
				if fmt.Sprint(reply.Status) != want {
					t.Errorf("%s %s as %s: %d, want %s", method, fill.Replace(path), user, reply.Status, want)
				}
			}
			want := statusFor(user, row.route, row.statuses)
			isOutside := user == "stranger" || !slices.Contains(users, user)
			check(public, want)
			for task, insiders := range map[*strings.Replacer][]string{private: {"owner", "member", "lead"}, own: {"owner"}} {
				if !strings.HasSuffix(row.statuses, "private") {
					continue
				}
				if slices.Contains(insiders, user) || isOutside && want != "200" {
					check(task, want)
				} else {
					check(task, "404")
				}
			}
		}
	}
	if len(untested) > 0 {
		t.Errorf("these routes have no row: %q", untested)
	}
}

func TestOperatorsPolicy(t *testing.T) {
	w := newWorld(t, "", func(c *Config) { c.Policy.OpenSignUp, c.Policy.RequireSignIn, c.Policy.RateLimit = false, true, 2 })
	form := func(path, body string, headers ...string) testkit.Reply {
		return testkit.Send(http.MethodPost, w.url+path, body,
			append(headers, "Content-Type", "application/x-www-form-urlencoded")...)
	}
	w.want(w.get("", "/api/tasks"), 401)
	w.want(w.get("", "/"), 303)
	w.want(w.get("", "/healthz"), 200)
	w.want(form("/signup", "name=new&password=long-enough"), 403, "no new accounts")

	testkit.Must(t, w.Hub.Operator().SetPassword(t.Context(), "owner", "long-enough", false))
	const signIn = "name=OWNER&password=long-enough&next=//elsewhere.example"
	w.want(form("/signin", signIn, "Sec-Fetch-Site", "cross-site"), 403)
	if to := w.want(form("/signin", signIn), 303).Header.Get("Location"); to != "/" {
		t.Errorf("signing in leads to %s", to)
	}
	testkit.Must(t, w.Hub.Operator().SetDisabled(t.Context(), "owner", true))
	w.want(w.get("owner", "/api/me"), 401, "ACCOUNT_DISABLED")
	w.want(form("/signin", signIn), 401, "is disabled")
	w.want(form("/signin", signIn), 429)

	w.want(w.submit("other", "{}"), 400)
	w.want(w.submit("other", "{}"), 400)
	if w.want(w.submit("other", "{}"), 429, "RATE_LIMITED").Header.Get("Retry-After") == "" {
		t.Error("no Retry-After")
	}
}
