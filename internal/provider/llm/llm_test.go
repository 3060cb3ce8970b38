package llm

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"trapstreet/internal/provider"
)

// ask sends a question to a server that gives these replies in turn, each as "STATUS BODY".
func ask(t *testing.T, m Model, basePath string, replies ...string) (requests []string, err error) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		status, reply, _ := strings.Cut(replies[min(len(requests), len(replies)-1)], " ")
		requests = append(requests, r.URL.Path+" "+string(body))
		code, _ := strconv.Atoi(status)
		w.WriteHeader(code)
		_, _ = io.WriteString(w, reply)
	}))
	m.Getenv = func(string) string { return server.URL + basePath }
	_, err = m.Ask(t.Context(), "", "hello")
	server.Close()
	return requests, err
}

const answered = `200 {"choices": [{"message": {"content": "hi"}}]}`

func TestWhatIsRetried(t *testing.T) {
	for first, retried := range map[string]bool{
		"408 ": true, `200 {"error": {"code": 502, "message": "upstream"}}`: true, `200 {"choices": [{"error": {"code": 429}}]}`: true,
		`200 {"choices": []}`: true, "200 <html>": true, "200 \n\n": true,
		`200 {"error": {"code": 400}}`: false, `429 {"error": {"code": "insufficient_quota"}}`: false,
	} {
		if requests, err := ask(t, Model{ID: "vendor/model@openrouter"}, "", first, answered); (err == nil) != retried || (len(requests) == 2) != retried {
			t.Errorf("%s: %d requests, %v", first, len(requests), err)
		}
	}
}

func TestGeminisOddEndingsAreErrors(t *testing.T) {
	for reason, fine := range map[string]bool{"STOP": true, "OTHER": false, "MALFORMED_RESPONSE": false} {
		if _, err := ask(t, Model{ID: "gemini-x"}, "", `200 {"candidates": [{"finishReason": "`+reason+`"}]}`, "400 "); (err == nil) != fine {
			t.Errorf("%s: %v", reason, err)
		}
	}
}

func TestRequests(t *testing.T) {
	for _, test := range [][3]string{
		{"mistral-small-latest", "/v1", `/v1/chat/completions {"max_tokens"`}, {"mistral-small-latest", "", `/v1/chat/completions {"max_tokens"`},
		{"claude-x", "/v1", "/v1/messages {"}, {"claude-x", "/v1/messages", "/v1/messages {"},
		{"ft:gpt-4o-mini:org::abc", "/v1", `/v1/chat/completions {"max_completion_tokens"`},
	} {
		if requests, _ := ask(t, Model{ID: test[0], MaxTokens: 9}, test[1], answered); !strings.HasPrefix(requests[0], test[2]) {
			t.Errorf("%q sent %s", test, requests[0])
		}
	}
}

func TestAStreamThatIsRefusedIsAskedForWhole(t *testing.T) {
	requests, err := ask(t, Model{ID: "gpt-5"}, "", `400 {"error": {"message": "You must be verified to stream this model"}}`, answered)
	if err != nil || len(requests) != 2 || !strings.Contains(requests[0], `"stream":true`) || strings.Contains(requests[1], "stream") {
		t.Errorf("%q, %v", requests, err)
	}
}

func TestSilenceIsTriedAgainAndSlownessIsNot(t *testing.T) {
	var requests atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		if requests.Add(1) == 1 {
			<-r.Context().Done()
			return
		}
		// Both the hold and the stream last longer than the client's patience.
		w.WriteHeader(provider.StatusHeld)
		time.Sleep(1200 * time.Millisecond)
		w.WriteHeader(provider.StatusSent)
		for range 12 {
			_, _ = io.WriteString(w, `data: {"choices":[{"delta":{"content":"a"}}]}`+"\n\n")
			w.(http.Flusher).Flush()
			time.Sleep(100 * time.Millisecond)
		}
		_, _ = io.WriteString(w, `data: {"choices":[{"finish_reason":"stop"}]}`+"\n\n")
	}))
	defer server.Close()
	vars := map[string]string{"OPENAI_BASE_URL": server.URL, provider.TimeoutVar: "2"}
	answer, err := Model{ID: "local", Getenv: func(name string) string { return vars[name] }}.Ask(t.Context(), "", "hello")
	if answer != strings.Repeat("a", 12) || err != nil || requests.Load() != 2 {
		t.Errorf("%q after %d requests, %v", answer, requests.Load(), err)
	}
}

func TestAStepsOwnProxyIsUsed(t *testing.T) {
	var asked string
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked = r.Method + " " + r.Host
		_, _ = io.WriteString(w, `{"choices": [{"message": {"content": "42"}, "finish_reason": "stop"}]}`)
	}))
	defer proxy.Close()
	vars := map[string]string{"HTTP_PROXY": proxy.URL, "OPENAI_BASE_URL": "http://models.invalid/v1"}
	model := Model{ID: "local", Getenv: func(name string) string { return vars[name] }}

	answer, err := model.Ask(t.Context(), "", "6 × 7")
	if answer != "42" || asked != "POST models.invalid" {
		t.Errorf("got %q and %v, and the proxy was asked for %q", answer, err, asked)
	}
}
