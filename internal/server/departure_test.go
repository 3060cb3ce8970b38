package server

import (
	"net/http"
	"strings"
	"testing"

	"trapstreet/internal/model"
	"trapstreet/internal/server/hub"
	"trapstreet/internal/testkit"
)

func TestOtherPeoplesRunsOutliveAnAccount(t *testing.T) {
	testkit.OnBothEngines(t, func(t *testing.T, database string) {
		w := newWorld(t, database)
		w.team("member")
		w.want(w.call("owner", http.MethodPost, "/api/teams", `{"name": "solo"}`), 200)
		tasks := map[string]testkit.Origin{}
		for _, each := range [][3]string{{"alone", "owner", "owner"}, {"shared", "owner", "owner"}, {"ours", "owner", "team"}, {"lone", "owner", "solo"}, {"theirs", "other", "other"}} {
			tasks[each[0]] = w.commit(each[0], "", map[string]string{"inputs/c1/q": "q"})
			w.want(w.register(each[1], tasks[each[0]], `, "owner": "`+each[2]+`"`), 200)
			w.want(w.submit("owner", testkit.Report(tasks[each[0]], w.solution, "leaving", 1, right)), 200)
		}
		var staying []string
		for _, id := range []string{"shared", "ours", "theirs"} {
			staying = append(staying, w.runID(w.submit("other", testkit.Report(tasks[id], w.solution, "staying", 2, wrong))))
			w.want(w.get("", "/tasks/"+id), 200, "leaving")
		}

		review, err := w.Hub.Operator().DeleteUser(t.Context(), "owner", model.Consent{DryRun: true})
		testkit.Must(t, err)
		w.want(testkit.Reply{Status: 200, Body: strings.Join(review.Changes, "\n")}, 200,
			"of theirs: 1 row with 1 run", "alone is deleted", "shared has other people's runs", "member becomes its admin", "solo has nobody else", "lone is deleted")
		w.want(w.get("owner", "/api/me"), 200)
		_, err = w.Hub.Operator().DeleteUser(t.Context(), "owner", model.Consent{Confirmation: review.Confirmation})
		testkit.Must(t, err)

		for _, path := range []string{"/users/owner", "/tasks/alone", "/tasks/lone", "/teams/solo"} {
			w.want(w.get("", path), 404)
		}
		for i, id := range []string{"shared", "ours", "theirs"} {
			w.lacks(w.want(w.get("", "/tasks/"+id), 200, "staying"), "leaving", "/users/owner")
			w.want(w.get("", "/runs/"+staying[i]), 200)
		}
		w.want(w.call("member", http.MethodPatch, "/api/tasks/ours", `{"title": "Mine now"}`), 200)

		// Whoever takes the name gets nothing with it.
		w.tokens["owner"], err = w.Hub.Operator().AddUser(t.Context(), hub.NewAccount{Name: "owner"}, false)
		testkit.Must(t, err)
		w.want(w.call("owner", http.MethodPatch, "/api/tasks/shared", `{"archived": false}`), 403)
		transfer, err := w.Hub.Operator().TransferTask(t.Context(), "shared", "other")
		testkit.Must(t, err)
		if told := strings.Join(transfer.Changes, "\n"); !strings.Contains(told, "loses it") {
			t.Errorf("the operator was told: %s", told)
		}
		w.want(w.call("other", http.MethodPatch, "/api/tasks/shared", `{"archived": false}`), 200)
	})
}
