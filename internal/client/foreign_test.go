package client

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/report"
	"trapstreet/internal/testkit"
	"trapstreet/internal/workspace"
)

// foreign follows the Python tool's documents and no more. It has no route for a run's grade unless one is added.
type foreign struct {
	*http.ServeMux
	client *Client
	bodies map[string][]jsonval.Value
}

func newForeign(t *testing.T, cases int) *foreign {
	testkit.Isolate(t)
	f := &foreign{ServeMux: http.NewServeMux(), bodies: map[string][]jsonval.Value{}}
	f.reply("GET /api/v2/evaluations/resolve", func(jsonval.Value) string {
		return fmt.Sprintf(`{"revision_id": "ev_1", "cases_total": %d, "admitted": true}`, cases)
	})
	f.reply("POST /api/v2/evaluations", func(jsonval.Value) string {
		return fmt.Sprintf(`{"run": {"id": "rs_1", "channel": "platform_grading"}, "view_url": "page", "cases_total": %d}`, cases)
	})
	f.reply("POST /api/v2/runs/rs_1/submissions", func(body jsonval.Value) string {
		var skipped []string
		for answer := range body.Get("cases_results").Items() {
			if answer.Get("exit_code").Text() != "0" || answer.Get("answer") == nil {
				skipped = append(skipped, fmt.Sprintf(`{"case": %s, "reason": "SOLVER_ERRORED"}`, answer.Get("case_id")))
			}
		}
		return fmt.Sprintf(`{"accepted": %d, "duplicates": 0, "skipped": [%s], "rejected": []}`,
			body.Get("cases_results").Len()-len(skipped), strings.Join(skipped, ","))
	})
	f.reply("POST /api/v2/runs/rs_1/publish", func(jsonval.Value) string { return `{"ranked": "later"}` })
	f.reply("POST /api/submit", func(jsonval.Value) string { return `{"run": {"id": "r"}, "view_url": "page"}` })
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.UserAgent() != "tp/9.9.9" || r.URL.Query().Has("path") || r.URL.Query().Has("to") {
			t.Errorf("%s asks for %s", r.UserAgent(), r.URL)
		}
		f.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	f.client = &Client{Server: server.URL, Token: "token", Version: "9.9.9"}
	return f
}

func (f *foreign) reply(pattern string, text func(body jsonval.Value) string) {
	f.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		f.bodies[r.URL.Path] = append(f.bodies[r.URL.Path], body)
		_, _ = io.WriteString(w, text(body))
	})
}

// storedRun has an empty answer for each exit code.
func storedRun(t *testing.T, exitCodes ...int) workspace.FinishedRun {
	origin := report.Origin{Repo: "https://example.invalid/r", Commit: report.Text(strings.Repeat("a", 40))}
	run := workspace.FinishedRun{RunDir: workspace.RunDir{Dir: t.TempDir()}, Report: &report.Report{Provenance: report.Provenance{Solution: origin, Task: origin}}}
	journal, err := run.OpenJournal(t.Context())
	testkit.Must(t, err)
	defer journal.Close()
	for i, code := range exitCodes {
		answer := report.Answer{CaseID: fmt.Sprint("c", i), ExitCode: code, Files: map[string][]byte{"out": nil}}
		testkit.Must(t, journal.PutAnswer(answer))
		run.Report.Cases = append(run.Report.Cases, answer.Result())
	}
	return run
}

func (f *foreign) submit(t *testing.T, run workspace.FinishedRun, selfReported bool) (status string, _ error) {
	upload, err := f.client.PrepareUpload(t.Context(), []workspace.FinishedRun{run}, selfReported, "")
	testkit.Must(t, err)
	receipt, err := f.client.Publish(t.Context(), upload, run, 500*time.Millisecond, func(string) {})
	return receipt.Run.Status, err
}

func TestAForeignServerGetsOnlyWhatItsProtocolHas(t *testing.T) {
	f := newForeign(t, 101)
	if status, err := f.submit(t, storedRun(t, make([]int, 101)...), false); status != "queued" || err != nil {
		t.Fatalf("with no route for the grade, got %q, %v", status, err)
	}
	opened := f.bodies["/api/v2/evaluations"][0]
	var keys []string
	for key := range opened.Members() {
		keys = append(keys, key)
	}
	if strings.Join(keys, " ") != "revision_id client_run_id runtime context" || opened.Get("runtime").Get("trap_version").Text() != "9.9.9" {
		t.Errorf("it was opened with %s", opened)
	}
	answers := f.bodies["/api/v2/runs/rs_1/submissions"]
	if len(answers) != 2 || string(answers[1]) != `{"cases_results":[{"case_id":"c100","answer":"","exit_code":0}]}` {
		t.Errorf("the last of %d batches is %s", len(answers), answers[len(answers)-1])
	}
	if len(f.bodies["/api/v2/runs/rs_1/publish"]) != 1 {
		t.Error("it was not published")
	}

	f.reply("GET /api/v2/runs/rs_1", func(jsonval.Value) string { return `{"run": {"status": "pondering"}}` })
	if status, err := f.submit(t, storedRun(t, make([]int, 101)...), false); status != "queued" || err != nil {
		t.Errorf("with a grade that never comes, got %q, %v", status, err)
	}
}

func TestARunWithASkippedCaseIsNotPublished(t *testing.T) {
	f := newForeign(t, 2)
	_, err := f.submit(t, storedRun(t, 0, 1), false)
	if err == nil || !strings.Contains(err.Error(), "c1 (SOLVER_ERRORED)") || f.bodies["/api/v2/runs/rs_1/publish"] != nil {
		t.Errorf("got %v", err)
	}
}

func TestVariantsAreToldApartByTheirCardsOrDoNotRank(t *testing.T) {
	f := newForeign(t, 1)
	sent := func(model string) report.Origin {
		run := storedRun(t, 0)
		run.Report.Run.Variant = report.Variant{"model": model}
		_, err := f.submit(t, run, true)
		testkit.Must(t, err)
		all := f.bodies["/api/submit"]
		r, err := report.Parse(all[len(all)-1])
		testkit.Must(t, err)
		return r.Provenance.Solution
	}
	if origin := sent("a"); origin.Anchored() {
		t.Errorf("a server without cards got %+v", origin)
	}
	f.reply("GET /api/v2/capabilities", func(jsonval.Value) string { return `{"features": {"solution_adapter": {"supported": true}}}` })
	if a, b := sent("a"), sent("b"); !a.Anchored() || a.CardDigest == b.CardDigest || a.CardDigest != a.Card.Digest() {
		t.Errorf("it got %+v and %+v", a, b)
	}
}

func TestARefusedVersionEndsTheSending(t *testing.T) {
	f := newForeign(t, 1)
	f.reply("GET /api/me", func(jsonval.Value) string { return `{"user": {"id": "u"}}` })
	attempts := 0
	f.HandleFunc("PUT /api/v2/local-runs/", func(w http.ResponseWriter, _ *http.Request) {
		attempts++
		http.Error(w, `{"error": "install a newer one", "code": "CLIENT_TOO_OLD"}`, http.StatusUpgradeRequired)
	})
	live := f.client.StartLive(t.Context(), false)
	run, err := live.Add(Underway{FinishedRun: storedRun(t), Selected: []string{"c0"}}, true, false)
	testkit.Must(t, err)
	<-run.ofProgress.done
	live.Close()
	if attempts != 1 || fmt.Sprint(run.OfProgress) != "install a newer one" || run.Dir.Session().Sent {
		t.Errorf("after %d attempts: %v", attempts, run.OfProgress)
	}
}
