package proxy

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"testing"

	"trapstreet/internal/base/words"
	"trapstreet/internal/report"
	"trapstreet/internal/testkit"
)

func TestWhatACallCosts(t *testing.T) {
	const haiku = `"model":"claude-haiku-4-5","usage":{"input_tokens":1000000,"output_tokens":0`
	const flash = `{"modelVersion":"gemini-2.5-flash","usageMetadata":{"promptTokenCount":1000000`
	for _, test := range []struct{ route, request, reply, want string }{
		{"anthropic/v1/messages", "", `{` + haiku + `,"service_tier":"standard","inference_geo":"global"}}`, "$1.00"},
		{"anthropic/v1/messages", "", `{` + haiku + `,"iterations":[{"type":"advisor_message","model":"claude-opus-5","input_tokens":1000000}]}}`, "$6.00"},
		{"anthropic/v1/messages", "", `{` + haiku + `,"speed":"fast"}}`, "at least $1.00"},
		{"anthropic/v1/messages", `{"speed":"fast"}`, `{` + haiku + `}}`, "at least $1.00"},
		{"anthropic/v1/messages", "", `{` + haiku + `},"content":[{"text":"cut he`, "at least $1.00"},
		{"anthropic/v1/messages/batches", "", `{"id":"b"}`, "unknown"},
		{"anthropic/v1/messages/count_tokens", "", `{"input_tokens":5}`, "no call"},
		{"openai/v1/responses", "", `{"model":"gpt-5","service_tier":"flex","usage":{"input_tokens":1000000}}`, "unknown"},
		{"openai/v1/responses", `{"service_tier":"priority"}`, `{"model":"gpt-5","service_tier":"default","error":null,"usage":{"input_tokens":1000000}}`, "$1.25"},
		{"openai/v1/responses", "", `{"model":"gpt-5","output":[{"type":"web_search_call"}],"usage":{"input_tokens":1000000}}`, "at least $1.25"},
		{"openai/v1/videos", "", `{"id":"v"}`, "unknown"},
		{"openai/v1/chat/completions", "", `{"model":"gpt-audio","usage":{"prompt_tokens":1000000,"prompt_tokens_details":{"audio_tokens":500000},` +
			`"completion_tokens":1000000,"completion_tokens_details":{"audio_tokens":1000000}}}`, "$81.25"},
		{"openrouter/chat/completions", "", `{"error":{"code":502}}`, "no call"},
		{"gemini/v1beta/openai/chat/completions", "", `{"model":"gemini-2.5-flash","usage":{"prompt_tokens":0,"completion_tokens":1,"total_tokens":1000000}}`, "$2.50"},
		{"gemini/v1beta/models/m:generateContent", "", flash + `,"cachedContentTokenCount":500000,"cacheTokensDetails":[{"modality":"AUDIO","tokenCount":500000}],` +
			`"promptTokensDetails":[{"modality":"AUDIO","tokenCount":900000}]}}`, "$0.48"},
		{"gemini/v1beta/models/m:generateContent", "", `{"modelVersion":"gemini-2.5-flash-image","usageMetadata":{"promptTokenCount":0,"candidatesTokenCount":1000000,` +
			`"candidatesTokensDetails":[{"modality":"IMAGE","tokenCount":1000000}]}}`, "$30.00"},
		{"gemini/v1beta/models/m:streamGenerateContent", "", "data: " + flash + "}}\n\n", "at least $0.30"},
		{"gemini/v1beta/models/m:streamGenerateContent", "", "data: " + flash + `},"candidates":[{"finishReason":"STOP"}]}` + "\n\n", "$0.30"},
		{"gemini/v1beta/interactions", "", `{"usage":{"total_input_tokens":5}}`, "unknown"},
	} {
		r := newRig(t, events(test.reply))
		testkit.Send(http.MethodPost, r.base(test.route), cmp.Or(test.request, "{}"))
		r.Close()
		run := report.Report{Cases: []report.CaseResult{{Cost: report.SumCalls(nil, slices.Collect(maps.Values(r.calls)))}}}
		run.Summarize(0)
		got := words.Cost(run.Summary.CostUSD, run.Summary.CostAtLeastUSD)
		if len(r.calls) == 0 {
			got = "no call"
		}
		if got != test.want {
			t.Errorf("%s %s: got %s, want %s", test.route, test.reply, got, test.want)
		}
	}
}

func TestOwnSettings(t *testing.T) {
	for code, want := range map[string]string{
		`os.environ.setdefault("OPENAI_BASE_URL", "http://localhost:1/v1")`: "http://localhost:1/v1",
		`os.getenv('OPENAI_BASE_URL') or 'http://localhost:2'`:              "http://localhost:2",
		`process.env.OPENAI_BASE_URL ?? "http://localhost:3"`:               "http://localhost:3",
		`curl "${OPENAI_BASE_URL:-http://localhost:4}/chat"`:                "http://localhost:4",
		`client = OpenAI(base_url=os.environ["OPENAI_BASE_URL"])`:           "",
	} {
		dir := t.TempDir()
		testkit.Write(t, dir, map[string]string{"code": code, ".env": "", ".env.example": "OPENAI_BASE_URL=http://localhost:5"})
		if got := FindOwnSettings([]string{dir}, []string{dir + "/code"})["OPENAI_BASE_URL"].Value; got != want {
			t.Errorf("%s: got %q", code, got)
		}
	}
}
