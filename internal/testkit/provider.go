package testkit

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"sync"

	"golang.org/x/time/rate"
)

var (
	askedModel = regexp.MustCompile(`(?:"model":"|/models/)([^":]+)`)
	askedText  = regexp.MustCompile(`.*"(?:content|text)":("(?:[^"\\]|\\.)*")`)
)

// Provider stands in for Anthropic, Gemini and the OpenAI family. It repeats the last message, and
// reports 1,000 tokens in and 200 out. A message of "refuse", "ramble", "overflow", "hush", "fail" or "busy" does that,
// and a model named "silent" or "gpt-silent" reports no usage. The key "wrong" is refused, and so is any model whose
// name ends in "-gone". The key "flaky" meets a 503 on even numbers, and "limited" allows 20 calls a second.
// The key "daily" has used up its quota, "policy" has every prompt refused, and a model whose name ends in "-fixed" takes no temperature.
// The key "cut" gets 4,000 tokens of a stream that then breaks, and "stall" one that then stalls.
func Provider() http.Handler {
	var wasBusy sync.Map
	allowance := rate.NewLimiter(20, 5)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		model := askedModel.FindStringSubmatch(r.URL.Path + string(body))
		text := askedText.FindSubmatch(body)
		if model == nil || text == nil || string(text[1]) == `"fail"` {
			http.Error(w, `{"error": {"message": "bad request"}}`, http.StatusBadRequest)
			return
		}
		said := string(text[1])
		key := cmp.Or(r.Header.Get("X-Api-Key"), strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))
		refuse := func(status int, message string) {
			w.Header().Set("Retry-After", "0")
			http.Error(w, `{"error": {"message": "`+message+`"}}`, status)
		}
		switch {
		case key == "wrong":
			refuse(http.StatusUnauthorized, "invalid x-api-key")
			return
		case strings.HasSuffix(model[1], "-gone"):
			refuse(http.StatusNotFound, "model: "+model[1])
			return
		case strings.HasSuffix(model[1], "-fixed") && strings.Contains(string(body), `"temperature"`):
			refuse(http.StatusBadRequest, "this model does not support 'temperature' (request "+strings.Trim(said, `"\n`)+")")
			return
		case key == "daily":
			refuse(http.StatusTooManyRequests, `You exceeded your current quota", "quotaId": "GenerateRequestsPerDayPerProjectPerModel`)
			return
		case key == "policy":
			refuse(http.StatusBadRequest, `Invalid prompt", "code": "invalid_prompt`)
			return
		case key == "flaky" && strings.ContainsAny(said, "02468"):
			refuse(http.StatusServiceUnavailable, "overloaded")
			return
		case key == "limited" && !allowance.Allow():
			refuse(http.StatusTooManyRequests, "slow down")
			return
		case said == `"overflow"`:
			refuse(http.StatusBadRequest, "prompt is too long")
			return
		case said == `"hush"`:
			said = `""`
		case key == "cut", key == "stall":
			breakOff(w, r, model[1], key == "stall")
			return
		}
		if _, again := wasBusy.LoadOrStore(said, true); said == `"busy"` && !again {
			w.Header().Set("Retry-After", "0")
			w.WriteHeader(http.StatusTooManyRequests)
			return
		}
		stop := cmp.Or(map[string]string{`"refuse"`: "refusal", `"ramble"`: "max_tokens"}[said], "stop")
		format := `{"model": %q, "choices": [{"message": {"content": %s}, "finish_reason": %q}], "usage": {"prompt_tokens": 1000, "completion_tokens": 200}}`
		switch {
		case strings.HasSuffix(r.URL.Path, "/v1/messages"):
			format = `{"model": %q, "content": [{"type": "text", "text": %s}], "stop_reason": %q, "usage": {"input_tokens": 1000, "output_tokens": 200}}`
		case strings.HasSuffix(r.URL.Path, "enerateContent"):
			format = `{"modelVersion": %q, "candidates": [{"content": {"parts": [{"text": %s}]}, "finishReason": %q}],
				"usageMetadata": {"promptTokenCount": 1000, "candidatesTokenCount": 200}}`
		}
		if model[1] == "silent" || model[1] == "gpt-silent" {
			format = strings.Replace(format, "usage", "other", 1)
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = fmt.Fprintf(w, format, model[1], said, stop)
	})
}

func breakOff(w http.ResponseWriter, r *http.Request, model string, stall bool) {
	w.Header().Set("Content-Type", "text/event-stream")
	_, _ = fmt.Fprintf(w, `data: {"type":"message_start","message":{"model":%q,"usage":{"input_tokens":1000,"output_tokens":1}}}`+"\n\n", model)
	for range 100 {
		_, _ = fmt.Fprintf(w, `data: {"type":"content_block_delta","delta":{"type":"text_delta","text":%q}}`+"\n\n", strings.Repeat("four", 40))
	}
	w.(http.Flusher).Flush()
	if stall {
		<-r.Context().Done()
	}
	panic(http.ErrAbortHandler)
}
