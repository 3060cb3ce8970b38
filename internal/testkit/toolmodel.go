package testkit

import (
	"io"
	"net/http"
	"regexp"
	"strings"
)

// ToolTurns has, by an API's path, a model that thinks and calls lookup({"order": 7}), and then says
// "Refunded ✓". Each of the two turns is given whole, and as a stream's events.
var ToolTurns = map[string][2]struct{ Whole, Events string }{
	"/messages": {{
		`{"id":"m1","type":"message","role":"assistant","model":"claude-haiku-4-5","content":[{"type":"thinking","thinking":"Look first.","signature":"s"},` +
			`{"type":"tool_use","id":"t1","name":"lookup","input":{"order":7}}],"stop_reason":"tool_use","usage":{"input_tokens":1000,"output_tokens":200}}`,
		`{"type":"message_start","message":{"id":"m1","role":"assistant","model":"claude-haiku-4-5","content":[],"usage":{"input_tokens":1000,"output_tokens":1}}}
{"type":"content_block_start","index":0,"content_block":{"type":"thinking","thinking":"","signature":""}}
{"type":"content_block_delta","index":0,"delta":{"type":"thinking_delta","thinking":"Look "}}
{"type":"content_block_delta","index":0,"delta":{"type":"thinking_delta","thinking":"first."}}
{"type":"content_block_stop","index":0}
{"type":"content_block_start","index":1,"content_block":{"type":"tool_use","id":"t1","name":"lookup","input":{}}}
{"type":"content_block_delta","index":1,"delta":{"type":"input_json_delta","partial_json":"{\"ord"}}
{"type":"content_block_delta","index":1,"delta":{"type":"input_json_delta","partial_json":"er\": 7}"}}
{"type":"content_block_stop","index":1}
{"type":"message_delta","delta":{"stop_reason":"tool_use"},"usage":{"output_tokens":200}}
{"type":"message_stop"}`,
	}, {
		`{"id":"m2","type":"message","role":"assistant","model":"claude-haiku-4-5","content":[{"type":"text","text":"Refunded ✓"}],` +
			`"stop_reason":"end_turn","usage":{"input_tokens":1000,"output_tokens":200}}`,
		`{"type":"message_start","message":{"id":"m2","role":"assistant","model":"claude-haiku-4-5","content":[],"usage":{"input_tokens":1000,"output_tokens":1}}}
{"type":"content_block_start","index":0,"content_block":{"type":"text","text":""}}
{"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"Refund"}}
{"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"ed ✓"}}
{"type":"content_block_stop","index":0}
{"type":"message_delta","delta":{"stop_reason":"end_turn"},"usage":{"output_tokens":200}}
{"type":"message_stop"}`,
	}},
	"/chat/completions": {{
		`{"id":"c1","model":"gpt-5","choices":[{"index":0,"finish_reason":"tool_calls","message":{"role":"assistant","content":null,"reasoning_content":"Look first.",` +
			`"tool_calls":[{"id":"t1","type":"function","function":{"name":"lookup","arguments":"{\"order\": 7}"}}]}}],"usage":{"prompt_tokens":1000,"completion_tokens":200}}`,
		`{"id":"c1","model":"gpt-5","choices":[{"index":0,"delta":{"role":"assistant","reasoning_content":"Look first."}}]}
{"id":"c1","choices":[{"index":0,"delta":{"tool_calls":[{"index":0,"id":"t1","type":"function","function":{"name":"lookup","arguments":"{\"ord"}}]}}]}
{"id":"c1","choices":[{"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"er\": 7}"}}]},"finish_reason":"tool_calls"}]}
{"id":"c1","choices":[],"usage":{"prompt_tokens":1000,"completion_tokens":200}}
[DONE]`,
	}, {
		`{"id":"c2","model":"gpt-5","choices":[{"index":0,"finish_reason":"stop","message":{"role":"assistant","content":"Refunded ✓"}}],` +
			`"usage":{"prompt_tokens":1000,"completion_tokens":200}}`,
		`{"id":"c2","model":"gpt-5","choices":[{"index":0,"delta":{"role":"assistant","content":"Refund"}}]}
{"id":"c2","choices":[{"index":0,"delta":{"content":"ed ✓"},"finish_reason":"stop"}]}
{"id":"c2","choices":[],"usage":{"prompt_tokens":1000,"completion_tokens":200}}
[DONE]`,
	}},
	"/responses": {{
		firstResponse,
		`{"type":"response.created","response":{"id":"r1","model":"gpt-5","output":[]}}
{"type":"response.output_item.added","output_index":0,"item":{"type":"reasoning","id":"rs","summary":[]}}
{"type":"response.reasoning_summary_text.delta","output_index":0,"item_id":"rs","summary_index":0,"delta":"Look first."}
{"type":"response.output_item.added","output_index":1,"item":{"type":"function_call","id":"fc","call_id":"t1","name":"lookup","arguments":""}}
{"type":"response.function_call_arguments.delta","output_index":1,"item_id":"fc","delta":"{\"order\": 7}"}
{"type":"response.completed","response":` + firstResponse + `}`,
	}, {
		secondResponse,
		`{"type":"response.created","response":{"id":"r2","model":"gpt-5","output":[]}}
{"type":"response.output_item.added","output_index":0,"item":{"type":"message","id":"ms","role":"assistant","content":[]}}
{"type":"response.output_text.delta","output_index":0,"item_id":"ms","content_index":0,"delta":"Refunded ✓"}
{"type":"response.completed","response":` + secondResponse + `}`,
	}},
	"GenerateContent": {{
		`{"modelVersion":"gemini-2.5-flash","candidates":[{"finishReason":"STOP","content":{"role":"model","parts":[{"text":"Look first.","thought":true},` +
			`{"functionCall":{"id":"t1","name":"lookup","args":{"order":7}}}]}}],` + geminiUsage,
		`{"modelVersion":"gemini-2.5-flash","candidates":[{"content":{"role":"model","parts":[{"text":"Look first.","thought":true}]}}]}
{"candidates":[{"finishReason":"STOP","content":{"role":"model","parts":[{"functionCall":{"id":"t1","name":"lookup","args":{"order":7}}}]}}],` + geminiUsage,
	}, {
		`{"modelVersion":"gemini-2.5-flash","candidates":[{"finishReason":"STOP","content":{"role":"model","parts":[{"text":"Refunded ✓"}]}}],` + geminiUsage,
		`{"modelVersion":"gemini-2.5-flash","candidates":[{"content":{"role":"model","parts":[{"text":"Refund"}]}}]}
{"candidates":[{"finishReason":"STOP","content":{"role":"model","parts":[{"text":"ed ✓"}]}}],` + geminiUsage,
	}},
}

const (
	firstResponse = `{"id":"r1","object":"response","status":"completed","model":"gpt-5","output":[` +
		`{"type":"reasoning","id":"rs","summary":[{"type":"summary_text","text":"Look first."}]},` +
		`{"type":"function_call","id":"fc","call_id":"t1","name":"lookup","arguments":"{\"order\": 7}"}],"usage":{"input_tokens":1000,"output_tokens":200}}`
	secondResponse = `{"id":"r2","object":"response","status":"completed","model":"gpt-5","output":[` +
		`{"type":"message","id":"ms","role":"assistant","content":[{"type":"output_text","text":"Refunded ✓"}]}],"usage":{"input_tokens":1000,"output_tokens":200}}`
	geminiUsage = `"usageMetadata":{"promptTokenCount":1000,"candidatesTokenCount":200}}`
)

var eventType = regexp.MustCompile(`^\{"type":"([^"]+)"`)

// Stream turns events, one on each line, into server-sent ones.
func Stream(events string) string {
	var stream strings.Builder
	for event := range strings.SplitSeq(events, "\n") {
		if named := eventType.FindStringSubmatch(event); named != nil {
			stream.WriteString("event: " + named[1] + "\n")
		}
		stream.WriteString("data: " + event + "\n\n")
	}
	return stream.String()
}

// ToolModel serves ToolTurns: the second to a request that holds the word "shipped", and else the first.
func ToolModel(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	for path, turns := range ToolTurns {
		if !strings.HasSuffix(strings.ToLower(r.URL.Path), strings.ToLower(path)) {
			continue
		}
		turn := turns[min(strings.Count(string(body), "shipped"), 1)]
		reply, kind := turn.Whole, "application/json"
		if strings.Contains(string(body), `"stream":true`) || strings.Contains(r.URL.Path, "stream") {
			reply = Stream(turn.Events)
			kind = "text/event-stream"
		}
		w.Header().Set("Content-Type", kind)
		_, _ = io.WriteString(w, reply)
	}
}
