package server

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/server/store"
	"trapstreet/internal/testkit"
)

const livePath = "/api/v2/local-runs/r-1"

func event(seq int, kind, payload string) string {
	return fmt.Sprintf(`{"event_id": "e%d", "client_seq": %[1]d, "producer_generation": 1, "type": %q, "payload": {%s},
		"client_occurred_at": "2027-01-01T00:00:%02d+00:00"}`, seq, kind, payload, seq%60)
}

func ended(seq, ordinal int, score float64) string {
	return event(seq, "case_finished", fmt.Sprintf(`"ordinal": %d, "score": %v, "duration_ms": 500, "cost_usd": 0.25`, ordinal, score))
}

func (w *world) goLive(cases int) (id string) {
	body := fmt.Sprintf(`{"snapshot": {"cases_total": %d}, "runtime": {"orchestrator": "tp", "executor": "tp", "trap_version": "0.0.15"}}`, cases)
	return w.want(w.call("other", http.MethodPut, livePath, body), 200).Get("run", "id").Text()
}

func (w *world) send(events ...string) testkit.Reply {
	return w.call("other", http.MethodPost, livePath+"/events", `{"events": [`+strings.Join(events, ",")+`]}`)
}

func (w *world) describe(members string) testkit.Reply {
	return w.call("other", http.MethodPost, "/api/v2/runs/r-1/context", `{"schema_version": 1, "source": "tp", `+members+`}`)
}

func TestALiveRunBecomesItsReportsPage(t *testing.T) {
	testkit.OnBothEngines(t, func(t *testing.T, database string) {
		w := newWorld(t, database)
		w.want(w.register("owner", w.task, ""), 200)
		id := w.goLive(4)
		if again := w.goLive(4); again != id {
			t.Fatalf("it was opened as %s and as %s", id, again)
		}
		w.want(w.describe(`"identity": {"name": "<b>mine"}, "reproducibility": {"task": `+string(jsonval.Of(w.task))+`}`), 200)
		w.want(w.send(ended(3, 2, 0)), 200, `"ack_seq":0`)
		w.want(w.send(event(1, "run_started", `"cases_total": 4`), ended(2, 1, 1)), 200, `"ack_seq":3`)
		w.want(w.send(ended(2, 1, 0), ended(3, 2, 1)), 200, `"ack_seq":3`)
		w.want(w.get("other", "/runs/"+id), 200, "&lt;b&gt;mine", "on Sums", "0.500", "$0.50", "about 2.0s left", `value="2" max="4"`, "data-live")
		w.want(w.get("other", "/users/other"), 200, "2 of 4 cases")
		w.lacks(w.get("owner", "/users/other"), id)

		w.want(w.send(event(4, "case_finished", `"ordinal": 3, "verdict": "error"`)), 200)
		w.want(w.get("other", "/runs/"+id), 200, "0.333", "at least $0.50", "1 case as 0")

		report := string(jsonval.Value(w.report("a", 1, right, wrong)).With("client_run_id", jsonval.Of("r-1")))
		w.lacks(w.want(w.submit("owner", report), 200), id)
		w.want(w.submit("other", report), 200, `"id":"`+id)
		w.want(w.submit("other", report), 200, `"id":"`+id, `"duplicate":true`)
		w.lacks(w.want(w.submit("other", strings.Replace(report, right, wrong, 1)), 200), id)
		w.want(w.get("", "/runs/"+id), 200, "report.json")
		w.lacks(w.get("other", "/users/other"), "Live runs")
		testkit.Must(t, w.store.Write(t.Context(), func(q store.Queries) error { return q.ExpireLiveRuns(t.Context(), time.Now()) }))
		if to := w.want(w.get("other", "/runs/r-1"), 303).Header.Get("Location"); to != "/runs/"+id {
			t.Errorf("the client's link leads to %s", to)
		}
	})
}

func TestALiveCaseWithNoTimeDoesNotCountAsAFastOne(t *testing.T) {
	testkit.OnBothEngines(t, func(t *testing.T, database string) {
		w := newWorld(t, database)
		id := w.goLive(3)
		w.want(w.send(ended(1, 1, 1)), 200)
		w.lacks(w.want(w.get("other", "/runs/"+id), 200, "a case, with start-up"), "replayed")
		w.want(w.send(event(2, "case_finished", `"ordinal": 2, "score": 1, "cost_usd": 0.25`)), 200)
		w.lacks(w.want(w.get("other", "/runs/"+id), 200, "replayed", "$0.50"), "a case, with start-up")
	})
}

func TestBadEventsChangeNothing(t *testing.T) {
	w := newWorld(t, "")
	id := w.goLive(2)
	for _, bad := range []string{
		event(2, "shout", ""), event(2, "heartbeat", `"score": 1`), event(2, "case_finished", `"ordinal": 1, "answer": "x"`),
		event(2, "case_finished", ""), ended(2, 100_001, 1), ended(2, 3, 1), ended(0, 1, 1), event(2, "case_finished", `"ordinal": 1, "cost_usd": -1`),
		event(2, "case_finished", `"ordinal": 1, "verdict": "great"`), event(2, "run_failed", `"error_code": "`+strings.Repeat("x", 300_000)+`"`),
		strings.Repeat(ended(2, 1, 1)+",", 99) + ended(2, 1, 1),
	} {
		w.want(w.send(ended(1, 1, 1), bad), 400, "INVALID_REQUEST")
	}
	w.want(w.send(), 200, `"ack_seq":0`)

	checkpoint := func(name string, expected int) testkit.Reply {
		return w.call("other", http.MethodPost, livePath+"/checkpoint", fmt.Sprintf(
			`{"checkpoint_id": %q, "expected_producer_generation": %d, "snapshot": {"exec_status": "finished", "cases_done": 2, "cases_total": 2}}`, name, expected))
	}
	w.want(w.send(ended(1, 1, 1)), 200)
	w.want(checkpoint("a", 1), 200, `"producer_generation":2`, `"already_applied":false`)
	w.want(checkpoint("a", 1), 200, `"producer_generation":2`, `"already_applied":true`)
	w.want(checkpoint("b", 1), 409, "GENERATION_CONFLICT", `"code":"CONFLICT"`)
	w.want(w.send(ended(2, 2, 0)), 409, "GENERATION_CONFLICT")
	w.want(w.get("other", "/runs/"+id), 200, "has finished", "leave out 1 case")
	w.want(w.call("other", http.MethodPost, "/api/v2/runs/r-1/submissions", `{"cases_results": []}`), 403, "FORBIDDEN")

	w.want(w.get("", "/runs/"+id), 404)
	w.want(w.call("other", http.MethodPost, "/api/v2/runs/r-1/publish?private=true", ""), 409)
	w.want(w.get("", "/runs/r-1"), 404)
	w.want(w.call("other", http.MethodPost, "/api/v2/runs/r-1/publish", ""), 200, `"ranked":false`)
	w.want(w.get("", "/runs/"+id), 200)
	w.want(w.get("", "/runs/r-1"), 303)
	w.want(w.get("other", "/runs/"+id), 200, "Stop sharing")
	w.want(w.form("other", "/runs/"+id+"/stop-sharing", ""), 303)
	w.want(w.get("", "/runs/"+id), 404)
	w.want(w.get("", "/runs/r-1"), 404)
	testkit.Must(t, w.store.Write(t.Context(), func(q store.Queries) error { return q.ExpireLiveRuns(t.Context(), time.Now()) }))
	w.want(w.get("other", "/runs/"+id), 404)
}

func TestEventsThatArriveAtOnceAreAllTaken(t *testing.T) {
	testkit.OnBothEngines(t, func(t *testing.T, database string) {
		w := newWorld(t, database)
		w.goLive(40)
		var all sync.WaitGroup
		for seq := 1; seq <= 40; seq++ {
			all.Go(func() { w.send(ended(seq, seq, float64(seq%2))) })
		}
		all.Wait()
		w.want(w.send(), 200, `"ack_seq":40`)
		w.want(w.get("other", "/api/v2/runs/r-1"), 200, `"cases_answered":40`, `"score":0.5`, `"cost_usd":10`)
	})
}

func TestAContextOnlyGrows(t *testing.T) {
	w := newWorld(t, "")
	w.goLive(1)
	w.want(w.describe(`"model": {"declared": [{"model": "a", "role": "x"}, {"model": "b"}]}, "identity": {"name": "n"}, "mood": 1`), 200, `"ignored":["mood"]`)
	merged := w.want(w.describe(`"model": {"declared": [{"model": "a", "role": "y"}]}, "identity": {"name": null}, "tools": null`), 200).Get("context")
	if want := `{"identity":{"name":"n"},"model":{"declared":[{"model":"a","role":"y"},{"model":"b"}]}}`; string(merged) != want {
		t.Errorf("it is %s", merged)
	}
	w.want(w.describe(`"tools": [{"deep": {"score": 1}}]`), 400, "score")
	w.want(w.describe(`"identity": {"name": "`+strings.Repeat("x", 70_000)+`"}`), 400, "64 KiB")
	w.want(w.call("other", http.MethodPost, "/api/v2/runs/r-1/context", `{"schema_version": 2, "source": "tp"}`), 400, "schema_version")
}

func TestThePythonToolsOtherRoutes(t *testing.T) {
	w := newWorld(t, "", func(c *Config) { c.Policy.RequireSignIn = true })
	w.want(w.get("", "/api/v2/capabilities"), 200, `"solution_adapter":{"supported":true}`)
	var before []string
	for row := range w.want(w.get("", "/api/pricing"), 200, `"usd_per_mtok"`, `"gpt-5-mini"`).Get("prices").Items() {
		prefix := row.Get("model_prefix").Text()
		for _, earlier := range before {
			if strings.HasPrefix(prefix, earlier) {
				t.Errorf("%s would cost what %s does", prefix, earlier)
			}
		}
		before = append(before, prefix)
	}
	for _, metric := range []string{"cost", "latency", "pass_rate"} {
		w.want(w.register("owner", w.task, `, "ranking_metric": "`+metric+`"`), 400, `cannot rank by \"`+metric)
	}
}
