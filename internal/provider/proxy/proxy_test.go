package proxy

import (
	"compress/gzip"
	"context"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/anthropics/anthropic-sdk-go/v2"
	anthropicoption "github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/responses"

	"trapstreet/internal/base/redact"
	"trapstreet/internal/provider/prices"
	"trapstreet/internal/report"
	"trapstreet/internal/testkit"
)

// rig is a proxy with one session, in front of an upstream of the test's own.
type rig struct {
	*Session
	upstream *httptest.Server
	calls    map[string]report.Call
}

func newRig(t *testing.T, handler http.HandlerFunc) *rig {
	t.Setenv("HOME", t.TempDir())
	r := &rig{upstream: httptest.NewServer(handler), calls: map[string]report.Call{}}
	t.Cleanup(r.upstream.Close)
	book, err := prices.Open("", nil)
	testkit.Must(t, err)
	proxy, err := Start(&Budget{}, &redact.Keys{}, func(string) {})
	testkit.Must(t, err)
	t.Cleanup(proxy.Close)
	routes := proxy.Route(Caller{Book: book, Getenv: func(name string) string {
		if strings.Contains(strings.ToUpper(name), "PROXY") {
			return ""
		}
		return r.upstream.URL // for every key and address
	}}, nil)
	var mu sync.Mutex
	r.Session = routes.Open(Step{}, Observer{
		Record: func(call report.Call) { mu.Lock(); r.calls[call.ID] = call; mu.Unlock() },
		Void:   func(call report.Call) { mu.Lock(); delete(r.calls, call.ID); mu.Unlock() },
	})
	return r
}

func (r *rig) base(provider string) string {
	return r.routes.proxy.address + "/" + r.secrets[0] + "/" + provider
}

func (r *rig) only(t *testing.T) report.Call {
	t.Helper()
	r.Close()
	if len(r.calls) != 1 {
		t.Fatalf("%d calls were recorded", len(r.calls))
	}
	return slices.Collect(maps.Values(r.calls))[0]
}

func events(text string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		_, _ = io.WriteString(w, text)
	}
}

func drain(t *testing.T, stream interface {
	Next() bool
	Err() error
}) (count int) {
	for stream.Next() {
		count++
	}
	testkit.Must(t, stream.Err())
	return count
}

func (r *rig) anthropic() anthropic.MessageService {
	return anthropic.NewMessageService(anthropicoption.WithBaseURL(r.base("anthropic")), anthropicoption.WithAPIKey("key"))
}

func (r *rig) openai() []option.RequestOption {
	return []option.RequestOption{option.WithBaseURL(r.base("openai") + "/v1/"), option.WithAPIKey("key")}
}

func TestAnthropicSDK(t *testing.T) {
	question := anthropic.MessageNewParams{
		Model: "claude-haiku-4-5", MaxTokens: 9,
		Messages: []anthropic.MessageParam{anthropic.NewUserMessage(anthropic.NewTextBlock("hi"))},
	}
	r := newRig(t, testkit.Provider().ServeHTTP)
	client := r.anthropic()
	message, err := client.New(t.Context(), question)
	testkit.Must(t, err)
	if call := r.only(t); message.Content[0].Text != "hi" || *call.USD != 0.002 {
		t.Errorf("got %+v", call)
	}

	r = newRig(t, events(testkit.AnthropicStream))
	client = r.anthropic()
	if count := drain(t, client.NewStreaming(t.Context(), question)); count != 3 || r.only(t).Usage != (report.Usage{Input: 10, Output: 20, CacheRead: 30, CacheWrite: 7, CacheWrite1h: 5, WebSearches: 2}) {
		t.Errorf("%d events", count)
	}
}

func TestOpenAISDK(t *testing.T) {
	r := newRig(t, func(w http.ResponseWriter, request *http.Request) {
		if body, _ := io.ReadAll(request.Body); strings.Contains(string(body), `"include_usage":true`) {
			events(testkit.ChatStream)(w, request)
		}
	})
	r.routes.upstreams["openai"].owner = "openai"
	chat := openai.NewChatCompletionService(r.openai()...)
	// The proxy asks for usage, and the client never sees the chunk that it did not ask for.
	if count := drain(t, chat.NewStreaming(t.Context(), openai.ChatCompletionNewParams{Model: "m"})); count != 1 ||
		r.only(t).Usage != (report.Usage{Input: 10, Output: 20, CacheRead: 30, CacheWrite: 5}) {
		t.Errorf("%d chunks", count)
	}

	r = newRig(t, events(testkit.ResponseStream))
	client := responses.NewResponseService(r.openai()...)
	if count := drain(t, client.NewStreaming(t.Context(), responses.ResponseNewParams{Model: "m"})); count != 2 ||
		r.only(t).Usage != (report.Usage{Input: 10, Output: 20, CacheRead: 30}) {
		t.Errorf("%d events", count)
	}
}

func TestChunkedRequestAndCompressedReply(t *testing.T) {
	r := newRig(t, func(w http.ResponseWriter, request *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		packed := gzip.NewWriter(w)
		body, _ := io.ReadAll(request.Body)
		_, _ = packed.Write(body)
		_ = packed.Close()
	})
	const echoed = `{"usage":{"prompt_tokens":1,"cost":0.5,"is_byok":true,"cost_details":{"upstream_inference_cost":2}}}`
	reply, err := http.Post(r.base("openrouter")+"/chat/completions", "", io.MultiReader(strings.NewReader(echoed)))
	testkit.Must(t, err)
	defer reply.Body.Close()
	if body, _ := io.ReadAll(reply.Body); string(body) != echoed || *r.only(t).USD != 2.5 {
		t.Errorf("got %s", body)
	}
}

func TestWhatCannotBeReadPassesThrough(t *testing.T) {
	r := newRig(t, func(w http.ResponseWriter, request *http.Request) {
		switch request.Method {
		case http.MethodGet:
			events(testkit.ResponseStream)(w, request)
		case http.MethodPut:
			w.Header().Set("Retry-After", request.URL.RequestURI())
			w.WriteHeader(http.StatusTooManyRequests)
		default:
			_, _ = io.WriteString(w, "\xff{not json")
		}
	})
	address := r.base("mistral") + "/v1/chat/completions"
	testkit.Send(http.MethodGet, address, "")
	if reply := testkit.Send(http.MethodPut, address+"/a%2Fb?x=1", ""); reply.Status != 429 ||
		reply.Header.Get("Retry-After") != "/v1/chat/completions/a%2Fb?x=1" {
		t.Errorf("got %+v", reply)
	}
	if reply := testkit.Send(http.MethodPost, address, "{}"); reply.Body != "\xff{not json" {
		t.Errorf("got %+v", reply)
	}
	r.upstream.Close()
	if reply := testkit.Send(http.MethodPost, address, "{}"); reply.Status != 502 ||
		!strings.Contains(reply.Body, "cannot reach mistral") {
		t.Errorf("got %+v", reply)
	}
	if call := r.only(t); !call.Unmetered {
		t.Errorf("the call is metered: %+v", call)
	}
	if reply := testkit.Send(http.MethodPost, address, "{}"); reply.Status != http.StatusForbidden {
		t.Errorf("a finished case got %+v", reply)
	}
}

// A solution that retries after a 502 does so on the connection that it has.
func TestAConnectionOutlivesAFailedCall(t *testing.T) {
	r := newRig(t, nil)
	r.upstream.Close()
	for range 100 {
		if reply := testkit.Send(http.MethodPost, r.base("openai")+"/responses", "{}"); reply.Status != http.StatusBadGateway {
			t.Fatalf("got %+v", reply)
		}
	}
}

func TestUsageCountsWhenTheClientHangsUp(t *testing.T) {
	r := newRig(t, func(w http.ResponseWriter, request *http.Request) {
		_, _ = io.Copy(io.Discard, request.Body)
		first, _, _ := strings.Cut(testkit.AnthropicStream, "\n\n")
		events(first+"\n\n")(w, request)
		w.(http.Flusher).Flush()
		<-request.Context().Done()
	})
	ctx, hangUp := context.WithCancel(t.Context())
	client := r.anthropic()
	arrived := client.NewStreaming(ctx, anthropic.MessageNewParams{MaxTokens: 1}).Next()
	hangUp()
	if call := r.only(t); !arrived || call.Input != 10 {
		t.Errorf("got %+v", call)
	}
}

func TestTheUsersProxyIsUsedUpstreamOnly(t *testing.T) {
	asked := make(chan string, 1)
	corporate := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked <- r.Method + " " + r.Host
		w.WriteHeader(http.StatusForbidden)
	}))
	defer corporate.Close()
	env := map[string]string{
		"HTTPS_PROXY": corporate.URL, "ANTHROPIC_BASE_URL": "https://models.example.invalid", "OPENAI_BASE_URL": corporate.URL,
	}
	proxy, err := Start(&Budget{}, &redact.Keys{}, nil)
	testkit.Must(t, err)
	defer proxy.Close()
	r := rig{Session: proxy.Route(Caller{Getenv: func(name string) string { return env[name] }}, nil).Open(Step{}, Observer{})}
	testkit.Send(http.MethodGet, r.base("anthropic"), "")
	if got := <-asked; got != "CONNECT models.example.invalid:443" ||
		!strings.Contains(strings.Join(r.Env, " "), "NO_PROXY=127.0.0.1") {
		t.Errorf("asked %s, with %q", got, r.Env)
	}
}
