package client

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"trapstreet/internal/report"
	"trapstreet/internal/testkit"
	"trapstreet/internal/workspace"
)

func TestAStoredTokenGoesToItsOwnServerAlone(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv(ServerVar, "")
	t.Setenv(TokenVar, "")
	testkit.Must(t, (&Client{Server: "http://localhost:1", Token: "one"}).Remember(t.Context()))
	for server, want := range map[string]string{"": "one", "http://LOCALHOST:1/": "one", "http://localhost:2": ""} {
		if c, err := Connect(server, "1"); err != nil || c.Token != want {
			t.Errorf("%q: got %+v, %v", server, c, err)
		}
	}
}

func TestWhatMayBeSubmitted(t *testing.T) {
	const key = "sk-not-for-publishing"
	t.Setenv("SOME_API_KEY", key)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"admitted": true, "cases_total": 1}`)
	}))
	defer server.Close()
	for _, test := range []struct {
		stdout, refusal string
		selfReported    bool
		change          func(*report.Report)
	}{
		{stdout: "fine"},
		{stdout: key, refusal: `stdout of case "a" holds the value of SOME_API_KEY`},
		{stdout: key, selfReported: true},
		{refusal: `case "a" holds`, selfReported: true, change: func(r *report.Report) {
			r.Cases[0].Metrics = []byte(`{"reason":"\u0073` + key[1:] + `"}`)
		}},
		{refusal: "one shard", change: func(r *report.Report) { r.Run.Shard = &report.Shard{} }},
		{refusal: "only whole runs", change: func(r *report.Report) { r.Cases = nil }},
	} {
		run := workspace.FinishedRun{RunDir: workspace.RunDir{Dir: t.TempDir()}, Report: &report.Report{
			Cases: []report.CaseResult{{ID: "a"}}, Provenance: report.Provenance{Task: report.Origin{Repo: "r", Commit: "c"}},
		}}
		testkit.Write(t, run.Dir, map[string]string{"a/solution/stdout": test.stdout, "a/solution/outputs/file": "x"})
		if test.change != nil {
			test.change(run.Report)
		}
		upload, err := (&Client{Server: server.URL}).PrepareUpload(t.Context(), []workspace.FinishedRun{run}, test.selfReported, "")
		if test.refusal == "" && (err != nil || upload.OnSite == test.selfReported) || !strings.Contains(fmt.Sprint(err), test.refusal) {
			t.Errorf("%+v: got %+v, %v", test, upload, err)
		}
	}
}
