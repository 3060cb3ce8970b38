package provider

import (
	"net/http"
	"net/http/httptest"
	"testing"
)

func TestAVersionIsInAPathOnce(t *testing.T) {
	for _, test := range [][4]string{
		{"anthropic", "", "/messages", "/v1/messages"}, {"anthropic", "", "/v1/messages", "/v1/messages"},
		{"anthropic", "/v1", "/v1/messages", "/v1/messages"}, {"anthropic", "", "/api/hello", "/api/hello"},
		{"anthropic", "/gateway", "/messages", "/gateway/messages"}, {"mistral", "", "/chat/completions", "/v1/chat/completions"},
		{"gemini", "", "/models/m:generateContent", "/v1beta/models/m:generateContent"},
		{"openai", "", "/chat/completions", "/chat/completions"}, {"openrouter", "/api/v1", "/v1/messages", "/api/v1/messages"},
	} {
		if p, _ := Named(test[0]); p.Path(test[1], test[2]) != test[3] {
			t.Errorf("%q gave %s", test, p.Path(test[1], test[2]))
		}
	}
}

func TestAKeyFollowsNoRedirect(t *testing.T) {
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the call was sent on") }))
	defer elsewhere.Close()
	moved := httptest.NewServer(http.RedirectHandler(elsewhere.URL, http.StatusTemporaryRedirect))
	defer moved.Close()
	reply, err := Client(func(string) string { return "" }).Get(moved.URL)
	if err != nil {
		t.Fatal(err)
	}
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusTemporaryRedirect {
		t.Errorf("got %s", reply.Status)
	}
}
