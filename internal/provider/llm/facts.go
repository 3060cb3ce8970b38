package llm

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"trapstreet/internal/provider"
)

// facts are what a family of models is known to take. The zero value takes anything, and leaves it to the provider to refuse.
type facts struct {
	// ids matches the family, after any prefix of a reseller's.
	ids string
	// efforts lists the levels of reasoning, with "-" for a model that has none.
	efforts string
	// mostOutput is for an API that must be told a limit.
	mostOutput int
	// thinksByBudget is set for one that takes a number of tokens in place of a level.
	thinksByBudget bool
	// A temperature other than 1 is refused always, or while it thinks.
	fixedTemperature, noTemperatureWhileReasoning bool
	// needsResponses is set for one that the chat API does not have.
	needsResponses bool
}

// families are tried in order. The facts are those in the providers' SDKs and in LiteLLM's list of models.
var families = []facts{
	{ids: `claude-3-(haiku|opus|sonnet)`, efforts: "-", mostOutput: 4096},
	{ids: `claude-3-5`, efforts: "-", mostOutput: 8192},
	{ids: `claude-opus-4(-[01]\b|[-@]\d{8}|$)`, efforts: "none low medium high", mostOutput: 32000, thinksByBudget: true, noTemperatureWhileReasoning: true},
	{ids: `claude-(3-7|\w+-4(-[05]\b|[-@]\d{8}|$))`, efforts: "none low medium high", mostOutput: 64000, thinksByBudget: true, noTemperatureWhileReasoning: true},
	{ids: `claude-\w+-4-6`, efforts: "none low medium high max", mostOutput: 128000, noTemperatureWhileReasoning: true},
	{ids: `claude-\w+-\d`, efforts: "none low medium high xhigh max", mostOutput: 128000, fixedTemperature: true},

	{ids: `gemini-2\.5-pro`, efforts: "minimal low medium high", thinksByBudget: true},
	{ids: `gemini-2\.5`, efforts: "none minimal low medium high", thinksByBudget: true},
	{ids: `gemini-[12]`, efforts: "-"},
	{ids: `gemini-3(\.\d)?-pro|gemini-3\.[78]-flash$`, efforts: "low medium high"},
	{ids: `gemini-3`, efforts: "minimal low medium high"},
	{ids: `gemini-\d`, efforts: "minimal low medium high xhigh"},

	{ids: `gpt-5-pro`, efforts: "high", fixedTemperature: true, needsResponses: true},
	{ids: `gpt-\d[\d.]*-pro`, efforts: "medium high xhigh max", fixedTemperature: true, needsResponses: true},
	{ids: `o\d.*-(pro|deep-research)`, efforts: "low medium high", fixedTemperature: true, needsResponses: true},
	{ids: `gpt-.*(codex|cyber|healthcare|law|rosalind|daybreak)|codex-`, needsResponses: true},
	{ids: `o\d`, efforts: "low medium high", fixedTemperature: true},
	{ids: `gpt-[34]`, efforts: "-"},
	{ids: `gpt-5(-mini|-nano)?(-\d{4}-|$)`, efforts: "minimal low medium high", fixedTemperature: true},
	{ids: `gpt-5\.1\b`, efforts: "none low medium high", noTemperatureWhileReasoning: true},
	{ids: `gpt-\d`, efforts: "none low medium high xhigh max", noTemperatureWhileReasoning: true},
}

// thinkingBudgets are the tokens for each level.
var thinkingBudgets = map[string]int{"none": 0, "minimal": 512, "low": 2048, "medium": 8192, "high": 24576}

// anyOutput is the limit for a model that is not known, where one must be given.
const anyOutput = 32000

func factsOf(id string) facts {
	for _, f := range families {
		if provider.Matches(`^(ft:|(\w+\.)?anthropic\.)?(`+f.ids+`)`, strings.ToLower(id)) {
			return f
		}
	}
	return facts{}
}

// MostOutput is the limit that a model is given where the API needs one and the user has set none.
func MostOutput(id string) int { return cmp.Or(factsOf(id).mostOutput, anyOutput) }

// check refuses a setting that the provider would refuse on every case.
func (f facts) check(id string, m Model) error {
	thinks := m.Effort != "" && m.Effort != "none"
	cools := m.Temperature != nil && *m.Temperature != 1
	switch {
	case m.Effort != "" && f.efforts == "-":
		return fmt.Errorf("%s does not reason\nleave out --reasoning-effort", id)
	case m.Effort != "" && f.efforts != "" && !slices.Contains(strings.Fields(f.efforts), m.Effort):
		return fmt.Errorf("%s has no reasoning effort %q\nuse one of %s", id, m.Effort, strings.ReplaceAll(f.efforts, " ", ", "))
	case cools && f.fixedTemperature:
		return fmt.Errorf("%s takes no temperature\nleave out --temperature", id)
	case cools && thinks && f.noTemperatureWhileReasoning:
		return fmt.Errorf("%s takes no temperature while it reasons\nleave out --temperature, or add --reasoning-effort none", id)
	case f.mostOutput > 0 && m.MaxTokens > f.mostOutput:
		return fmt.Errorf("%s writes at most %d tokens\nlower --max-tokens, or leave it out", id, f.mostOutput)
	case thinks && f.thinksByBudget && f.mostOutput > 0 && m.MaxTokens > 0 && m.MaxTokens <= thinkingBudgets[m.Effort]:
		return fmt.Errorf("at that effort %s may think for %d tokens, which count as output\nraise --max-tokens, or leave it out", id, thinkingBudgets[m.Effort])
	default:
		return nil
	}
}
