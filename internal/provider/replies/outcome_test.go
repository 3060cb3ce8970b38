package replies

import (
	"cmp"
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"trapstreet/internal/report"
)

const (
	chat      = "/v1/chat/completions"
	messages  = "/v1/messages"
	responses = "/v1/responses"
	gemini    = "/v1beta/models/m:streamGenerateContent"
)

func events(data ...string) string { return "data: " + strings.Join(data, "\n\ndata: ") + "\n\n" }

func chatReply(content, reason string) string {
	return `{"choices": [{"message": {"content": ` + content + `}, "finish_reason": ` + reason + `}]}`
}

func geminiReply(reason string) string {
	return `{"candidates": [{"content": {"parts": [{"text": "4"}]}, "finishReason": "` + reason + `"}]}`
}

const (
	chatText = `{"choices":[{"delta":{"content":"4"},"finish_reason":null}]}`
	chatStop = `{"choices":[{"delta":{},"finish_reason":"stop"}]}`
	output   = `"output":[{"type":"message","status":"completed","content":[{"type":"output_text","text":"4"}]}]`
)

// outcomes has pairs of a route and a reply, by what they come to.
var outcomes = map[string][][2]string{
	"answered": {
		{chat, chatReply(`"4"`, `"stop"`)},
		{chat, "\n\n\xef\xbb\xbf" + chatReply(`"4"`, `"eos"`)},
		{chat, `{"choices": [{"message": {"content": "4"}}], "status": 200, "error": null}`},
		{chat, `{"choices": [{"text": "4", "finish_reason": "stop", "stop_reason": "###", "logprobs": [-Infinity]}]}`},
		{chat, `{"choices": [{"message": {"content": null, "tool_calls": [{"id": "t"}]}, "finish_reason": "tool_calls"}]}`},
		{chat, ": keep-alive\r\n\r\n" + events(chatText, chatStop, "[DONE]")},
		{chat, "data: " + chatText + "\ndata: " + chatStop + "\ndata: [DONE]"},
		{messages, `{"content": [{"type": "tool_use", "name": "t", "input": {"type": "error", "error": "x", "stop_reason": "x"}}], "stop_reason": "tool_use"}`},
		{messages, events(`{"type":"message_start","message":{"stop_reason":null}}`, `{"delta":{"text":"4"}}`, `{"delta":{"stop_reason":"end_turn"}}`)},
		{responses, `{"status": "completed", "error": null, ` + output + `}`},
		{responses, events(`{"response":{"status":"in_progress"}}`, `{"type":"response.completed","response":{"status":"completed",`+output+`}}`)},
		{gemini, `[{"candidates": [{"content": {"parts": [{"text": "4"}]}}]}, ` + geminiReply("STOP") + `]`},
		{"/v1/embeddings", `{"data": [{"embedding": [0.1, -2e-3]}]}`},
		{"/v1/audio/transcriptions", "[Music] hello there"},
		{"/v1/audio/speech", "ID3\x04\x00"},
		{"/v1/threads/t/messages", `{"status": "in_progress"}`},
	},
	"cut_off": {
		{chat, chatReply(`""`, `"length"`)},
		{chat, `{"choices": [{"text": "a", "finish_reason": "length"}, {"text": "b", "finish_reason": "stop"}]}`},
		{messages, `{"content": [], "stop_reason": "max_tokens"}`},
		{responses, `{"status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}}`},
		{gemini, events(geminiReply("MAX_TOKENS"))},
	},
	"refused": {
		{chat, `{"choices": [{"message": {"content": null, "refusal": "No."}, "finish_reason": "stop"}]}`},
		{messages, `{"content": [], "stop_reason": "refusal"}`},
		{responses, events(`{"type":"error","code":"invalid_prompt","message":"flagged"}`)},
		{responses, events(`{"type":"response.failed","response":{"status":"failed","error":{"code":"bio_policy","message":"no"}}}`)},
		{gemini, `{"promptFeedback": {"blockReason": "OTHER"}}`},
		{gemini, geminiReply("RECITATION")},
	},
	"too_long": {{responses, events(`{"type":"error","error":{"code":"context_length_exceeded"}}`)}},
	"empty": {
		{chat, chatReply(`" \n\n"`, `"stop"`)},
		{chat, `{"choices": [{"message": {"content": null, "reasoning_content": "4"}, "finish_reason": "stop"}]}`},
		{messages, `{"content": [{"type": "thinking", "thinking": "4"}], "stop_reason": "end_turn"}`},
	},
	"outage": {
		{chat, ""},
		{chat, "\n\n\n"},
		{chat, ": keep-alive\n\n"},
		{chat, "<html>Sign in to the network</html>"},
		{chat, "OK"},
		{chat, `{}`},
		{chat, `{"choices": []}`},
		{chat, `{"choices": [{"message": {"content": ""}}]}`},
		{chat, chatReply(`"4"`, `null`)},
		{chat, chatReply(`"4"`, `"error"`)},
		{chat, chatReply(`"4"`, `"insufficient_system_resource"`)},
		{chat, chatReply(`"4"`, `"never_seen_before"`)},
		{chat, chatReply(`"4"`, `"stop"`) + "<html>"},
		{chat, chatReply(`"4"`, `"stop",`)},
		{chat, chatReply(`"\x"`, `"stop"`)},
		{chat, strings.TrimSuffix(chatReply(`"4"`, `"stop"`), "}")},
		{chat, `{"choices": [{"error": {"code": 502}, "finish_reason": "stop"}]}`},
		{chat, events(chatText)},
		{chat, events(chatText, "[DONE]")},
		{chat, events(`{"choices":[{"delta":{"cont`, chatText, chatStop, "[DONE]")},
		{chat, events(chatText, "upstream error", chatStop)},
		{messages, events(`{"delta":{"text":"4"}}`, `{"type":"error","error":{"type":"overloaded_error"}}`)},
		{messages, `{"content": [{"text": "4"}], "stop_reason": null}`},
		{responses, events(`{"type":"error","code":"server_error","message":"sorry"}`)},
		{responses, events(`{"response":{"status":"in_progress"}}`, `{"delta":"4"}`)},
		{responses, `{"status": "queued", "background": true, "output": []}`},
		{responses, `{"status": "cancelled", ` + output + `}`},
		{responses, `{"status": "incomplete", ` + output + `}`},
		{gemini, geminiReply("PUP_LIMITED_DISABLED")},
		{gemini, geminiReply("CONTINUATION")},
		{gemini, geminiReply("OTHER")},
		{gemini, `{"candidates": [{"content": {"parts": [{"text": "4"}]}}]}`},
		{"/v1/embeddings", "<!doctype html>"},
		{"/v1/embeddings", `{"data": [`},
	},
}

func nameOf(o Outcome) string { return cmp.Or(string(o.Trouble), string(o.Unanswered), "answered") }

func outcomeOf(route string, end End, pieces ...string) Outcome {
	r := NewReader(route)
	for _, piece := range pieces {
		_, _ = r.Write([]byte(piece))
	}
	return r.Outcome(end)
}

func bytesOf(text string) (pieces []string) {
	for i := range len(text) {
		pieces = append(pieces, text[i:i+1])
	}
	return pieces
}

func TestWhatAReplyComesTo(t *testing.T) {
	for want, replies := range outcomes {
		for _, each := range replies {
			route, reply := each[0], each[1]
			if got := outcomeOf(route, Closed, reply); nameOf(got) != want {
				t.Errorf("%s %q: got %+v, want %s", route, reply, got, want)
			}
			if got := outcomeOf(route, Closed, bytesOf(reply)...); nameOf(got) != want {
				t.Errorf("%s %q byte by byte: got %+v, want %s", route, reply, got, want)
			}
		}
	}
}

func TestABrokenConnectionIsNoSuccess(t *testing.T) {
	for _, each := range outcomes["answered"] {
		if outcomeOf(each[0], Broken, each[1]).Succeeded() {
			t.Errorf("%q succeeded", each[1])
		}
	}
}

func TestACallerMayLeaveOnceTheModelHasStopped(t *testing.T) {
	if got := outcomeOf(chat, Left, events(chatText, chatStop)); !got.Succeeded() {
		t.Errorf("after the stop: %+v", got)
	}
	if got := outcomeOf(chat, Left, events(chatText)); !got.Abandoned {
		t.Errorf("before the stop: %+v", got)
	}
}

func TestWhatAFailureComesTo(t *testing.T) {
	for want, failures := range map[string]map[string]int{
		"denied": {
			"invalid x-api-key": 401, "Insufficient Balance": 402, `{"code":"insufficient_quota"}`: 429,
			"Your credit balance is too low": 400, "API key not valid": 400, "model: claude-x": 404,
			"Invalid model: x": 400, "x is not a valid model ID": 400, "Project does not have access to model x": 403,
			"Key limit exceeded (total limit)": 403, "Country, region, or territory not supported": 403,
			"Your prepayment credits are depleted": 429, `{"quotaId": "GenerateRequestsPerDayPerProjectPerModel-FreeTier"}`: 429,
			`{"retryDelay": "3600s"}`: 429,
		},
		"outage": {
			"You exceeded your current quota, please check your plan and billing details": 429, "Overloaded": 529, "": 408,
			`{"quotaId": "GenerateRequestsPerMinutePerProjectPerModel"}`: 429, "Context size has been exceeded": 500,
		},
		"rejected": {
			"no such route": 404, "Unsupported value: 'temperature' does not support 0": 400, "User location is not supported": 400,
			"'max_tokens' is too large: 9000. This model's maximum context length is 4096": 400, "something new": 418,
			"maximum context length is 8192 tokens. However, you requested 16010 tokens (10 in the messages, 16000 in the completion)": 400,
			"Request too large on tokens per minute (TPM)": 413,
		},
		"too_long": {
			"maximum context length is 8192 tokens. However, you requested 9100 tokens (9000 in the messages, 100 in the completion)": 400,
			"prompt is too long for this model": 400, `{"code":"context_length_exceeded"}`: 400, "<html>": 413,
			`{"type":"exceed_context_size_error"}`: 400, "The input token count (2000000) exceeds the maximum": 400,
		},
		"refused": {`{"code":"invalid_prompt"}`: 400, `{"code":"bio_policy"}`: 400, "flagged by moderation": 403, "Content Exists Risk": 400},
	} {
		for body, status := range failures {
			if got := (Failure{Status: status, Body: []byte(body)}).Outcome(); nameOf(got) != want {
				t.Errorf("%d %s: got %+v, want %s", status, body, got, want)
			}
		}
	}
}

func TestOnlyAnOutageMayPass(t *testing.T) {
	final := Failure{Status: http.StatusServiceUnavailable, Header: http.Header{ShouldRetryHeader: {"false"}}}
	for _, o := range []Outcome{final.Outcome(), Failure{Status: http.StatusBadRequest}.Outcome(), outcomeOf(gemini, Closed, geminiReply("CONTINUATION"))} {
		if o.MayPass {
			t.Errorf("%+v may pass", o)
		}
	}
	if o := outcomeOf(chat, Closed, "\n"); o.Trouble != report.Outage || !o.MayPass {
		t.Errorf("got %+v", o)
	}
}

// FuzzOutcome holds the skimmer's grammar against the standard library's, which is stricter only about literals and \u.
func FuzzOutcome(f *testing.F) {
	for _, replies := range outcomes {
		for _, each := range replies {
			f.Add(each[0], each[1])
		}
	}
	f.Fuzz(func(t *testing.T, route, reply string) {
		whole := outcomeOf(route, Closed, reply)
		if inPieces := outcomeOf(route, Closed, bytesOf(reply)...); inPieces != whole {
			t.Fatalf("%+v when whole, %+v in pieces", whole, inPieces)
		}
		r := NewReader(route)
		_, _ = r.Write([]byte(reply))
		if r.isJSON && len(reply) < deepest && json.Valid([]byte(reply)) && !r.isWellFormed() {
			t.Fatal("valid JSON was taken for malformed")
		}
	})
}
