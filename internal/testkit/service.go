package testkit

import (
	"fmt"
	"io"
	"net/http"
	"sync/atomic"

	"trapstreet/internal/base/jsonval"
)

// Service stands in for a user's chatbot. It replies with the input as its "reply", and with what it got. An input of
// "503" meets that status, and one of "429" meets it twice. At /count, the reply starts with the number of messages.
func Service() http.Handler {
	var limited atomic.Int64
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		text, _ := io.ReadAll(r.Body)
		body, err := jsonval.Clean(text, jsonval.MaxDepth)
		reply := body.Get("input").TextOrEmpty()
		switch {
		case err != nil:
			http.Error(w, "not JSON", http.StatusBadRequest)
			return
		case reply == "503":
			http.Error(w, `{"reply": "so sorry"}`, http.StatusServiceUnavailable)
			return
		case reply == "429" && limited.Add(1)%3 != 0:
			w.Header().Set("Retry-After", "0")
			w.WriteHeader(http.StatusTooManyRequests)
			return
		case r.URL.Path == "/count":
			reply = fmt.Sprint(body.Get("messages").Len(), " ", reply)
		}
		authorization := r.Header.Get("Authorization")
		got := map[string]any{"body": body, "query": r.URL.Query().Get("q"), "header": authorization, "authorized": authorization == "Bearer the-right-token"}
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(jsonval.Of(map[string]any{"reply": reply, "got": got}))
	})
}
