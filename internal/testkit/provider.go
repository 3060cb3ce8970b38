package testkit

import (
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"sync"
)

var (
	askedModel = regexp.MustCompile(`(?:"model":"|/models/)([^":]+)`)
	askedText  = regexp.MustCompile(`.*"(?:content|text)":("(?:[^"\\]|\\.)*")`)
)

// Provider stands in for Anthropic, Gemini and the OpenAI family. It repeats the last message, and
// reports 1,000 tokens in and 200 out. A message of "refuse", "ramble", "fail" or "busy" does that,
// and a model named "silent" reports no usage.
func Provider() http.Handler {
	var wasBusy sync.Map
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		model := askedModel.FindStringSubmatch(r.URL.Path + string(body))
		text := askedText.FindSubmatch(body)
		if model == nil || text == nil || string(text[1]) == `"fail"` {
			http.Error(w, `{"error": {"message": "bad request"}}`, http.StatusBadRequest)
			return
		}
		said := string(text[1])
		if _, again := wasBusy.LoadOrStore(said, true); said == `"busy"` && !again {
			w.Header().Set("Retry-After", "0")
			w.WriteHeader(http.StatusTooManyRequests)
			return
		}
		stop := map[string]string{`"refuse"`: "refusal", `"ramble"`: "max_tokens"}[said]
		format := `{"model": %q, "choices": [{"message": {"content": %s}, "finish_reason": %q}], "usage": {"prompt_tokens": 1000, "completion_tokens": 200}}`
		switch {
		case strings.HasSuffix(r.URL.Path, "/v1/messages"):
			format = `{"model": %q, "content": [{"type": "text", "text": %s}], "stop_reason": %q, "usage": {"input_tokens": 1000, "output_tokens": 200}}`
		case strings.HasSuffix(r.URL.Path, ":generateContent"):
			format = `{"modelVersion": %q, "candidates": [{"content": {"parts": [{"text": %s}]}, "finishReason": %q}],
				"usageMetadata": {"promptTokenCount": 1000, "candidatesTokenCount": 200}}`
		}
		if model[1] == "silent" {
			format = strings.Replace(format, "usage", "other", 1)
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = fmt.Fprintf(w, format, model[1], said, stop)
	})
}
