package proxy

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"trapstreet/internal/base/redact"
	"trapstreet/internal/env"
	"trapstreet/internal/provider/prices"
	"trapstreet/internal/report"
	"trapstreet/internal/testkit"
)

func TestOnlyCodexIsRefusedItsSocket(t *testing.T) {
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Connection", "Upgrade")
		w.Header().Set("Upgrade", r.Header.Get("Upgrade"))
		w.WriteHeader(http.StatusSwitchingProtocols)
	}))
	defer upstream.Close()
	p, err := Start(&Budget{}, &redact.Keys{}, func(string) {})
	testkit.Must(t, err)
	defer p.Close()
	vars := map[string]string{"OPENAI_BASE_URL": upstream.URL + "/v1"}
	routes := p.Route(Caller{Getenv: func(name string) string { return vars[name] }, Book: &prices.Book{}}, func(string) {})
	session := routes.Open(Step{}, Observer{Record: func(report.Call) {}, Void: func(report.Call) {}, Abort: func(error) {}})
	defer session.Close()

	for originator, want := range map[string]int{"codex": http.StatusUpgradeRequired, "": http.StatusSwitchingProtocols} {
		url := env.Vars(session.Env).Get("OPENAI_BASE_URL") + "/responses"
		reply := testkit.Send(http.MethodGet, url, "", "Connection", "Upgrade", "Upgrade", "websocket", "Originator", originator)
		if reply.Status != want {
			t.Errorf("for %q the status is %d", originator, reply.Status)
		}
	}
}
