package strict

import (
	"encoding/json"
	"strings"
	"testing"

	"trapstreet/internal/provider"
)

const png = "data:image/png;base64,AAAA"

var samples = []struct {
	api             provider.API
	body, complaint string
}{
	{provider.Chat, `{"model":"m","messages":[{"role":"user","content":[{"type":"image_url","image_url":{"url":"` + png + `"}}]}],"audio":null}`, ""},
	{provider.Chat, `{"messages":[{"content":[{"type":"image_url","image_url":{"url":"https://a.test/q"}}]}]}`, "messages[0].content[0].image_url.url is refused"},
	{provider.Chat, `{"messages":[{"content":[{"type":"file","file":{"file_id":"f"}}]}]}`, "inline media"},
	{provider.Chat, `{"messages":[{"content":[{"type":"file","file":{"file_data":"https://a.test/q"}}]}]}`, "inline media"},
	{provider.Chat, `{"messages":[{"content":[{"type":"text","text":"","image_url":{"url":"https://a.test"}}]}]}`, "known to be safe"},
	{provider.Chat, `{"web_search_options":{}}`, "reach the web"},
	{provider.Chat, `{"model":"cheap","mod\u0065l":"dear"}`, "twice"},
	{provider.Chat, `{"model":"cheap","Model":"dear"}`, "known to be safe"},
	{provider.Chat, `{"max_tokens":-1}`, "whole number"},
	{provider.Chat, `{"max_tokens":"9"}`, "whole number"},
	{provider.Chat, `{"store":true}`, "keeps between calls"},
	{provider.Chat, `{"service_tier":"priority"}`, "price"},
	{provider.Chat, `{"response_format":{"json_schema":{"schema":{"items":[{"$ref":"https://a.test/s"}]}}}}`, "reach the web"},
	{provider.Chat, `{"tools":[{"type":"function","function":{"parameters":{"$ref":"#/$defs/a"}}}]}`, ""},
	{provider.Chat, `[]`, "one JSON object"},
	{provider.Responses, `{"tools":[{"type":"code_interpreter"}]}`, "own tools"},
	{provider.Responses, `{"previous_response_id":"r"}`, "keeps between calls"},
	{provider.Responses, `{"input":[{"id":"msg_1"}]}`, "keeps between calls"},
	{provider.Responses, `{"input":[{"type":"function_call_output","output":[{"type":"input_file","file_url":"https://a.test"}]}]}`, "inline media"},
	{provider.Messages, `{"tools":[{"type":"web_search_20250305","name":"web_search"}]}`, "own tools"},
	{provider.Messages, `{"mcp_servers":[]}`, "reach the web"},
	{provider.Messages, `{"system":[{"type":"text","text":"a","cache_control":{"type":"ephemeral"}}]}`, "keeps between calls"},
	{provider.Messages, `{"messages":[{"content":[{"type":"tool_result","content":[{"type":"image","source":{"type":"url","url":"https://a.test"}}]}]}]}`, "inline media"},
	{provider.Gemini, `{"tools":[{"google_search":{}}]}`, "reach the web"},
	{provider.Gemini, `{"contents":[{"parts":[{"file_data":{"file_uri":"https://a.test"}}]}]}`, "inline media"},
	{provider.Gemini, `{"generationConfig":{},"generation_config":{}}`, "twice"},
}

func TestWhatIsRefused(t *testing.T) {
	for _, sample := range samples {
		_, err := Vet(sample.api, []byte(sample.body))
		if (err == nil) != (sample.complaint == "") || err != nil && !strings.Contains(err.Error(), sample.complaint) {
			t.Errorf("%s: %v", sample.body, err)
		}
	}
}

func TestTheMostThatARequestCanUse(t *testing.T) {
	r, err := Vet(provider.Chat, []byte(`{"n":3,"max_tokens":10,"max_completion_tokens":70,"messages":[{"content":[{"type":"image_url","image_url":{"url":"`+png+`"}}]}]}`))
	if err != nil || r.Choices != 3 || r.OutputTokens != 70 || r.InputTokens < imageTokens {
		t.Errorf("%+v, %v", r, err)
	}
}

func TestALimitGoesWhereTheAPIReadsIt(t *testing.T) {
	for want, given := range map[string]struct {
		api  provider.API
		body string
	}{
		`{"model":"gpt-5","max_completion_tokens":9}`:          {provider.Chat, `{"model":"gpt-5"}`},
		`{"model":"qwen","max_tokens":9}`:                      {provider.Chat, `{"model":"qwen","max_tokens":null}`},
		`{"model":"llama","max_tokens":9}`:                     {provider.Chat, `{"max_completion\u005ftokens":1,"model":"llama"}`},
		`{"store":false,"max_output_tokens":9}`:                {provider.Responses, `{}`},
		`{"generation_config":{"seed":1,"maxOutputTokens":9}}`: {provider.Gemini, `{"generation_config":{"seed":1}}`},
	} {
		r, err := Vet(given.api, []byte(given.body))
		if err != nil {
			t.Fatal(err)
		}
		if r.LimitOutput(9); string(r.Body) != want {
			t.Errorf("got %s, want %s", r.Body, want)
		}
	}
}

func FuzzVet(f *testing.F) {
	for _, sample := range samples {
		f.Add([]byte(sample.body))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		for api := range requests {
			r, err := Vet(api, body)
			if err != nil {
				continue
			}
			var read struct{ Model any }
			err = json.Unmarshal(r.Body, &read)
			if model, _ := read.Model.(string); err == nil && r.Model == "gpt" && model != r.Model || !json.Valid(r.Body) || r.InputTokens < framingTokens {
				t.Errorf("%s passes as %+v", body, r)
			}
		}
	})
}
