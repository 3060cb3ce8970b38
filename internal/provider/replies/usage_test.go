package replies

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

const geminiChunk = `{"modelVersion":"m","usageMetadata":{"promptTokenCount":37,"cachedContentTokenCount":30,"toolUsePromptTokenCount":3,"candidatesTokenCount":15,"thoughtsTokenCount":5}}`

var cached = report.Usage{Input: 10, Output: 20, CacheRead: 30}

var replies = map[string]report.Usage{
	testkit.AnthropicStream: {Input: 10, Output: 20, CacheRead: 30, CacheWrite: 7, CacheWrite1h: 5, WebSearches: 2},
	testkit.ChatStream:      {Input: 10, Output: 20, CacheRead: 30, CacheWrite: 5},
	testkit.ResponseStream:  cached,
	`data: {"usageMetadata":{"promptTokenCount":99}}` + "\r\n\r\ndata: " + geminiChunk: cached,
	` [{"usageMetadata":{"promptTokenCount":99}},` + geminiChunk + `]`:                 cached,
	// Compaction comes on top, and a tool's input is not usage.
	`{"model":"m","usage":{"input_tokens":4,"output_tokens":15,"cache_read_input_tokens":30,"iterations":[{"type":"compaction","input_tokens":6,"output_tokens":5},{"type":"message","input_tokens":4}]},"content":[{"input":{"model":"x","usage":{"input_tokens":9}}}]}`: cached,
	`{"model":"m","usage":{"prompt_tokens":40,"completion_tokens":20,"prompt_cache_hit_tokens":30,"prompt_cache_miss_tokens":10,"prompt_tokens_details":{"cached_tokens":30}}}`:                                                                                           cached,
	": keep-alive\n\n" + `data: {"model":"m","choices":[{"delta":{},"usage":{"prompt_tokens":40,"completion_tokens":20,"cached_tokens":30}}]}`:                                                                                                                            cached,
	`{"model":"m","usage":{"prompt_tokens":40,"completion_tokens":20,"num_cached_tokens":30}}`:                                                                                                                                                                            cached,
}

func read(pieces ...string) (report.Usage, string) {
	r := NewReader("/chat/completions")
	for _, piece := range pieces {
		_, _ = r.Write([]byte(piece))
	}
	usage, _ := r.Usage()
	return usage, r.Model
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
		read := NewReader("/chat/completions")
		_, _ = read.Write([]byte(`{"usage": {"prompt_tokens": ` + written + `, "completion_tokens": 5}}`))
		if usage, seen := read.Usage(); seen != readable || seen && usage.Input != 1000 {
			t.Errorf("%s gave %+v, %v", written, usage, seen)
		}
	}
}
