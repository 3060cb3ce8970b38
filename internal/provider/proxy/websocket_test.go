package proxy

import (
	"io"
	"net/http"
	"testing"

	"trapstreet/internal/testkit"
)

func TestOnlyCodexIsRefusedItsSocket(t *testing.T) {
	r := newRig(t, func(w http.ResponseWriter, _ *http.Request) {
		conn, _, err := http.NewResponseController(w).Hijack()
		if err != nil {
			t.Error(err)
			return
		}
		defer conn.Close()
		_, _ = io.WriteString(conn, "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\na frame")
	})
	defer r.Close()

	for originator, want := range map[string]int{"codex": http.StatusUpgradeRequired, "": http.StatusSwitchingProtocols} {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, r.base("openai")+"/responses", nil)
		testkit.Must(t, err)
		request.Header = http.Header{"Connection": {"Upgrade"}, "Upgrade": {"websocket"}, "Originator": {originator}}
		reply, err := http.DefaultClient.Do(request)
		testkit.Must(t, err)
		body, _ := io.ReadAll(reply.Body)
		_ = reply.Body.Close()
		if reply.StatusCode != want || (string(body) == "a frame") != (originator == "") {
			t.Errorf("for %q the status is %d, with %q", originator, reply.StatusCode, body)
		}
	}
}
