package agents

import (
	"fmt"
	"strings"
	"testing"

	"trapstreet/internal/env"
)

func TestEachAgentIsLedToItsProvider(t *testing.T) {
	const anthropic = "ANTHROPIC_API_KEY=k ANTHROPIC_BASE_URL=http://proxy/a"
	for _, c := range []struct{ id, model, vars, want, never string }{
		{"claude-acp", "haiku", anthropic, "ANTHROPIC_BASE_URL=http://proxy/a", "ENABLE_TOOL_SEARCH"},
		{"claude-acp", "haiku", anthropic + " TRAP_DEFAULT_UPSTREAMS=openai,anthropic", "ENABLE_TOOL_SEARCH=true", ""},
		{"claude-acp", "gpt-5", "ANTHROPIC_API_KEY=k", "does not have gpt-5", ""},
		{"codex-acp", "gpt-5", "OPENAI_API_KEY=k OPENAI_BASE_URL=http://proxy/o/v1", `"openai_base_url":"http://proxy/o/v1"`, ""},
		{"codex-acp", "gpt-5", anthropic, "needs OPENAI_API_KEY", ""},
		{"gemini", "gemini-2.5-pro", "GOOGLE_API_KEY=k", "GEMINI_API_KEY=k", ""},
		{"opencode", "claude-haiku-4-5", anthropic, `"baseURL":"http://proxy/a/v1"`, ""},
		{"opencode", "anthropic/claude-haiku-4-5", anthropic + "/v1", `"model":"anthropic/claude-haiku-4-5"`, "/v1/v1"},
		{"opencode", "qwen/qwen3", "OPENROUTER_API_KEY=k", `"model":"openrouter/qwen/qwen3"`, ""},
		{"opencode", "llama", anthropic, "cannot tell the provider", ""},
	} {
		agent, _ := Named(c.id)
		launch, err := agent.Launch(Options{Model: c.model, Home: "/h", Getenv: env.Vars(strings.Fields(c.vars)).Get})
		got := fmt.Sprint(launch, err)
		if !strings.Contains(got, c.want) || c.never != "" && strings.Contains(got, c.never) {
			t.Errorf("%s with %s: want %s in %s", c.id, c.model, c.want, got)
		}
	}
}
