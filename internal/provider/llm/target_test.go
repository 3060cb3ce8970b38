package llm

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/env"
	"trapstreet/internal/provider"
	"trapstreet/internal/testkit"
)

// sent returns where a model's request would go, its key's header and its body, or else why it is refused.
func sent(t *testing.T, flags string, vars ...string) string {
	var m Model
	set := pflag.NewFlagSet("", pflag.ContinueOnError)
	m.AddFlags(set)
	set.StringVar(&m.Effort, "effort", "", "")
	schema := set.String("schema", "", "")
	temperature := set.Float64("temperature", 1, "")
	if err := set.Parse(strings.Fields("--model " + flags)); err != nil {
		return err.Error()
	}
	if *schema != "" {
		m.Schema = jsonval.Value(*schema)
	}
	if *temperature != 1 {
		m.Temperature = temperature
	}
	m.Getenv = env.Vars(vars).Get
	to, err := m.target(t.Context())
	if err != nil {
		return err.Error()
	}
	document, _ := Attach("b.pdf", []byte("%PDF-1.7"))
	path, body := to.write(question{prompt: "hi", attachments: []Attachment{document}})
	header := to.header()
	header.Del("Content-Type")
	header.Del("User-Agent")
	header.Del("Anthropic-Version")
	return fmt.Sprint(to.url(path), " ", header, " ", string(body))
}

func TestAModelGoesToItsEndpoint(t *testing.T) {
	testkit.Isolate(t)
	testkit.Write(t, filepath.Dir(provider.EndpointsPath()), map[string]string{
		"endpoints.yaml": "Gpu-2: {address: http://gpu:8000, key_command: echo printed}\ngate: {address: https://gate/x, api: messages, key_var: GATE}",
	})
	const local, router = "OPENAI_BASE_URL=http://box/v1", "OPENROUTER_API_KEY=k"
	for want, c := range map[string][]string{
		"http://gpu:8000/v1/chat/completions map[] ":                                {"Qwen/Qwen3-8B@http://gpu:8000/v1", "OPENAI_API_KEY=k", router},
		"http://gpu:8000/v1/chat/completions map[Authorization:[Bearer printed]]":   {"m@gpu-2"},
		"https://gate/x/v1/messages map[X-Api-Key:[k]]":                             {"m@gate", "GATE=k"},
		"https://api.groq.com/openai/v1/chat/completions map[Authorization:":        {"llama-3.3-70b@groq", "GROQ_API_KEY=k"},
		"https://api.groq.com/openai/v1/chat/completions map":                       {"m@groq", "GROQ_API_KEY=k", "GROQ_API_BASE=https://api.groq.com/openai/v1"},
		"https://api.cerebras.ai/v1/chat/completions":                               {"m@cerebras", "CEREBRAS_API_KEY=k"},
		"https://api.x.ai/v1/chat/completions":                                      {"grok-4", "XAI_API_KEY=k"},
		"http://localhost:11434/v1/chat/completions map[] ":                         {"mistral:7b@ollama", "MISTRAL_API_KEY=k"},
		"http://box:11434/v1/chat/completions":                                      {"m@ollama", "OLLAMA_HOST=box"},
		`"model":"m@q4_k_m"`:                                                        {"m@q4_k_m@lmstudio"},
		"https://r.openai.azure.com/openai/v1/chat/completions map[Api-Key:[k]]":    {"mine@azure", "AZURE_OPENAI_ENDPOINT=https://r.openai.azure.com/", "AZURE_OPENAI_API_KEY=k"},
		"AZURE_OPENAI_ENDPOINT is not set":                                          {"mine@azure"},
		"aiplatform.googleapis.com/v1/publishers/google/models/gemini-3-pro:":       {"gemini-3-pro@vertex", "GOOGLE_API_KEY=k"},
		"https://bedrock-mantle.eu-west-1.api.aws/anthropic/v1/messages map[Author": {"anthropic.claude-opus-5@bedrock", "AWS_BEARER_TOKEN_BEDROCK=k", "AWS_REGION=eu-west-1"},
		"https://us-east5-aiplatform.googleapis.com/v1/projects/p/locations/us-east5/publishers/anthropic/models/claude-opus-4-5@20251101:rawPredict map[Authorization:[Bearer k]]": {
			"claude-opus-4-5@20251101@vertex", "GOOGLE_CLOUD_PROJECT=p", "CLOUD_ML_REGION=us-east5", "GOOGLE_OAUTH_ACCESS_TOKEN=k",
		},
		"write Qwen/Qwen3-8B@openrouter or Qwen/Qwen3-8B@openai": {"Qwen/Qwen3-8B", local, router},
		"write mistral@mistral or mistral@openai":                {"mistral", local, "MISTRAL_API_KEY=k"},
		"http://box/v1/chat/completions":                         {"Qwen/Qwen3-8B", local},
		"https://api.mistral.ai/v1/chat":                         {"mistral-large-latest", local, "MISTRAL_API_KEY=k"},
		"https://openrouter.ai/api/v1/chat":                      {"Qwen/Qwen3-8B", router},
		`did you mean "groq"`:                                    {"m@grog"},
		"no password and no query":                               {"m@https://me:secret@gpu/v1"},
	} {
		if got := sent(t, c[0], c[1:]...); !strings.Contains(got, want) {
			t.Errorf("%s gives %s\nwant %s", c, got, want)
		}
	}
}

func TestASettingIsSentAsTheModelTakesIt(t *testing.T) {
	const schema = ` --schema {"type":"object","properties":{"z.n":{"type":"integer","minimum":1},"a":{"type":"array","items":{"properties":{}}}}}`
	keys := strings.Fields("ANTHROPIC_API_KEY=k OPENAI_API_KEY=k GEMINI_API_KEY=k DEEPSEEK_API_KEY=k MISTRAL_API_KEY=k")
	for flags, want := range map[string]string{
		"claude-opus-5 --effort high":                   `"output_config":{"effort":"high"},"thinking":{"type":"adaptive"}`,
		"claude-haiku-4-5 --effort low":                 `"model":"claude-haiku-4-5","thinking":{"budget_tokens":2048,"type":"enabled"}`,
		"claude-haiku-4-5-20251001":                     `"max_tokens":64000`,
		"claude-sonnet-4-6":                             `"max_tokens":128000`,
		"claude-opus-4-20250514":                        `"max_tokens":32000`,
		"claude-opus-5 --effort minimal":                "use one of none, low",
		"claude-opus-5 --temperature 0":                 "takes no temperature",
		"claude-haiku-4-5 --effort low --max-tokens 99": "raise --max-tokens",
		"claude-opus-5 --param stop=\"x\"":              `"stop_sequences":["x"]`,
		"claude-opus-5" + schema:                        `{"z.n":{"type":"integer","description":"(minimum: 1)"},"a":`,
		"gemini-2.5-flash --effort none":                `"thinkingBudget":0`,
		"gemini-3.1-pro-preview --effort none":          "use one of low, medium, high",
		"gemini-3.5-flash --param top_p=0.5":            `"generationConfig":{"top_p":0.5}`,
		"gpt-4o --effort low":                           "does not reason",
		"gpt-5-mini --temperature 0":                    "takes no temperature",
		"gpt-5.5-pro":                                   "/v1/responses",
		"o3-pro":                                        "/v1/responses",
		"gpt-5.3-codex":                                 "/v1/responses",
		"gpt-5.5 --param logit_bias.13=-100":            `"logit_bias":{"13":-100}`,
		"gpt-5.5 --param stop=END":                      "needs quotes",
		"gpt-5.5" + schema:                              `"additionalProperties":false}}},"required":["z.n","a"],"additionalProperties":false}`,
		"deepseek-chat" + schema:                        `Reply with one JSON object that follows this JSON Schema:\n{\"type\"`,
		"mistral-large-latest":                          `"document_url":"data:application/pdf`,
	} {
		if got := sent(t, flags, keys...); !strings.Contains(got, want) {
			t.Errorf("%s gives %s\nwant %s", flags, got, want)
		}
	}
}
