package server

import (
	"net/http"
	"testing"

	"trapstreet/internal/model"
	"trapstreet/internal/testkit"
)

func TestAPrivateTasksFolderIsItsTeams(t *testing.T) {
	testkit.OnBothEngines(t, func(t *testing.T, database string) {
		w := newPrivateWorld(t, database)
		w.want(w.register("member", w.task, `, "id": "copy", "visibility": "private"`), 200)
		w.want(w.call("owner", http.MethodDelete, "/api/teams/team/members/member", ""), 200)
		w.task = w.commit("tasks", "sum", map[string]string{"sum/traptask.yaml": "cases: [c3]", "sum/part/inputs/c1/q": "q", "free/inputs/c1/q": "q"})
		at := func(suffix, path string) testkit.Origin {
			return testkit.Origin{Repo: w.task.Repo + suffix, Commit: w.task.Commit, Path: path}
		}
		for _, source := range []testkit.Origin{w.task, at("", "sum/part"), at("/.git", "sum"), at("", "./sum/")} {
			for _, more := range []string{`, "id": "mine"`, `, "id": "mine", "visibility": "private"`} {
				if reply := w.register("other", source, more); reply.Status < 400 {
					t.Errorf("%s was registered", ref(source))
				}
			}
		}
		w.lacks(w.want(w.register("other", w.task, ""), 403, "private task uses this folder"), "Sums")
		w.want(w.call("member", http.MethodPost, "/api/tasks/copy/versions", `{"traptask_ref": "`+ref(w.task)+`"}`), 403)
		w.want(w.call("member", http.MethodPatch, "/api/tasks/copy", `{"visibility": "public"}`), 403)
		w.want(w.register("other", at("", "free"), ""), 200)
		w.want(w.addVersion(""), 200)
	})
}

func TestAPrivateCopyLocksNobodyOut(t *testing.T) {
	w := newWorld(t, "")
	w.want(w.register("owner", w.task, ""), 200)
	w.want(w.register("other", w.task, `, "id": "copy", "visibility": "private"`), 200)
	w.task = w.commit("tasks", "sum", map[string]string{"sum/traptask.yaml": "cases: [c3]"})
	w.want(w.addVersion(""), 200)
}

func TestAPrefixIsKeptToItsTeam(t *testing.T) {
	w := newWorld(t, "", func(c *Config) { c.AllowRepos = append(c.AllowRepos, c.AllowRepos[0]+"/tasks=team") })
	w.want(w.register("owner", w.task, ""), 403, "keeps that repository to the team team")
	w.team("member")
	w.want(w.register("other", w.task, ""), 403)
	w.want(w.register("other", w.commit("tasks-2", "", map[string]string{"inputs/c1/q": "q"}), ""), 200)
	w.want(w.register("member", w.task, ""), 200)
	w.want(w.call("owner", http.MethodDelete, "/api/teams/team", ""), 409, "--allow-repo")

	for _, name := range []string{"owner", "member"} {
		_, err := w.Hub.Operator().DeleteUser(t.Context(), name, model.Consent{})
		testkit.Must(t, err)
	}
	w.want(w.call("other", http.MethodPost, "/api/teams", `{"name": "team"}`), 409)
	testkit.Must(t, w.Hub.Operator().AppointAdmin(t.Context(), "team", "other"))
	w.want(w.register("other", w.task, ""), 200)
}
