package proxy

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"trapstreet/internal/report"
	"trapstreet/internal/testkit"
)

func TestMain(m *testing.M) {
	testkit.SeedProperties(500)
	m.Run()
}

const (
	anthropicStream = `event: message_start
data: {"type":"message_start","message":{"model":"m","content":[],"usage":{"input_tokens":10,"output_tokens":1,"cache_read_input_tokens":30,"cache_creation_input_tokens":12,"cache_creation":{"ephemeral_5m_input_tokens":7,"ephemeral_1h_input_tokens":5}}}}

event: message_delta
data:{"type":"message_delta","delta":{},"usage":{"input_tokens":null,"output_tokens":8}}

event: message_delta
data: {"type":"message_delta","delta":{},"usage":{"output_tokens":20,"server_tool_use":{"web_search_requests":2}}}

`
	chatUsageChunk = `data: {"model":"m","choices":[],"usage":{"prompt_tokens":45,"completion_tokens":20,"prompt_tokens_details":{"cached_tokens":30,"cache_write_tokens":5}}}` + "\n\n"
	chatStream     = `data: {"model":"m","choices":[{"delta":{"content":"\"usage\": {\\"}}],"usage":null}` + "\n\n" + chatUsageChunk + "data: [DONE]\n\n"
	responseStream = `event: response.created
data: {"type":"response.created","response":{"model":"m","usage":null}}

event: response.incomplete
data: {"type":"response.incomplete","response":{"model":"m","usage":{"input_tokens":40,"output_tokens":20,"input_tokens_details":{"cached_tokens":30}}}}

`
	geminiChunk = `{"modelVersion":"m","usageMetadata":{"promptTokenCount":37,"cachedContentTokenCount":30,"toolUsePromptTokenCount":3,"candidatesTokenCount":15,"thoughtsTokenCount":5}}`
)

var cached = report.Usage{Input: 10, Output: 20, CacheRead: 30}

var replies = map[string]report.Usage{
	anthropicStream: {Input: 10, Output: 20, CacheRead: 30, CacheWrite: 7, CacheWrite1h: 5, WebSearches: 2},
	chatStream:      {Input: 10, Output: 20, CacheRead: 30, CacheWrite: 5},
	responseStream:  cached,
	`data: {"usageMetadata":{"promptTokenCount":99}}` + "\r\n\r\ndata: " + geminiChunk: cached,
	` [{"usageMetadata":{"promptTokenCount":99}},` + geminiChunk + `]`:                 cached,
	// Compaction comes on top, and a tool's input is not usage.
	`{"model":"m","usage":{"input_tokens":4,"output_tokens":15,"cache_read_input_tokens":30,"iterations":[{"type":"compaction","input_tokens":6,"output_tokens":5},{"type":"message","input_tokens":4}]},"content":[{"input":{"model":"x","usage":{"input_tokens":9}}}]}`: cached,
	`{"model":"m","usage":{"prompt_tokens":40,"completion_tokens":20,"prompt_cache_hit_tokens":30,"prompt_cache_miss_tokens":10,"prompt_tokens_details":{"cached_tokens":30}}}`:                                                                                           cached,
	": keep-alive\n\n" + `data: {"model":"m","choices":[{"delta":{},"usage":{"prompt_tokens":40,"completion_tokens":20,"cached_tokens":30}}]}`:                                                                                                                            cached,
	`{"model":"m","usage":{"prompt_tokens":40,"completion_tokens":20,"num_cached_tokens":30}}`:                                                                                                                                                                            cached,
}

func read(pieces ...string) (report.Usage, string) {
	r := newReading()
	for _, piece := range pieces {
		_, _ = r.Write([]byte(piece))
	}
	usage, _ := r.usage()
	return usage, r.model
}

func TestUsageIsTheSameHoweverAReplyIsSplit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		reply := rapid.SampledFrom(slices.Sorted(maps.Keys(replies))).Draw(t, "reply")
		var pieces []string
		for rest := reply; rest != ""; {
			cut := rapid.IntRange(1, len(rest)).Draw(t, "cut")
			pieces, rest = append(pieces, rest[:cut]), rest[cut:]
		}
		if usage, model := read(pieces...); usage != replies[reply] || model != "m" {
			t.Fatalf("got %+v of %q, want %+v", usage, model, replies[reply])
		}
	})
}

func FuzzReplyReader(f *testing.F) {
	for reply := range replies {
		f.Add(reply)
	}
	f.Fuzz(func(t *testing.T, reply string) {
		whole, _ := read(reply)
		if byRune, _ := read(strings.Split(reply, "")...); byRune != whole || whole.Input < 0 || whole.Output < 0 {
			t.Fatalf("%+v when whole, %+v in pieces", whole, byRune)
		}
	})
}

func TestACountIsReadOrUnknownAndNeverZero(t *testing.T) {
	for written, readable := range map[string]bool{`1000.0`: true, `"1000"`: true, `1e3`: true, `-1`: false, `"many"`: false, `[]`: false} {
		read := newReading()
		_, _ = read.Write([]byte(`{"usage": {"prompt_tokens": ` + written + `, "completion_tokens": 5}}`))
		if usage, seen := read.usage(); seen != readable || seen && usage.Input != 1000 {
			t.Errorf("%s gave %+v, %v", written, usage, seen)
		}
	}
}
