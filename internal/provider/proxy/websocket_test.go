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
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
		testkit.Must(t, err)
		request.Header = http.Header{"Connection": {"Upgrade"}, "Upgrade": {"websocket"}, "Originator": {originator}}
		reply, err := http.DefaultClient.Do(request)
		testkit.Must(t, err)
		_ = reply.Body.Close()
		if reply.StatusCode != want {
			t.Errorf("for %q the status is %d", originator, reply.StatusCode)
		}
	}
}
