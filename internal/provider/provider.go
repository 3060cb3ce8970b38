// Package provider is the table of those who sell models, and of how programs are told to reach
// them. The packages below it all read this one table: proxy to stand between a program and a
// provider, prices to say what a call cost, and llm to make a call of its own.
package provider

import (
	"net/url"
	"slices"
	"strings"
)

// Provider is a seller of models, and how programs are told to reach it.
type Provider struct {
	Name string
	// BaseVars hold its address, and KeyVars its key. Of each, the first that is set counts.
	BaseVars, KeyVars []string
	Default           string
	// Always is set for providers whose programs can sign in without a key in the environment.
	Always bool
}

// All are the providers that are metered.
var All = []Provider{
	{"anthropic", []string{"ANTHROPIC_BASE_URL"}, []string{"ANTHROPIC_API_KEY"}, "https://api.anthropic.com", true},
	{"openai", []string{"OPENAI_BASE_URL"}, []string{"OPENAI_API_KEY"}, "https://api.openai.com/v1", true},
	{
		"gemini", []string{"GOOGLE_GEMINI_BASE_URL"}, []string{"GEMINI_API_KEY", "GOOGLE_API_KEY"},
		"https://generativelanguage.googleapis.com", false,
	},
	{
		"openrouter", []string{"OPENROUTER_BASE_URL", "OPENROUTER_API_BASE"}, []string{"OPENROUTER_API_KEY"},
		"https://openrouter.ai/api/v1", false,
	},
	{"deepseek", []string{"DEEPSEEK_BASE_URL"}, []string{"DEEPSEEK_API_KEY"}, "https://api.deepseek.com", false},
	{
		"moonshot", []string{"MOONSHOT_BASE_URL", "MOONSHOT_API_BASE"}, []string{"MOONSHOT_API_KEY"},
		"https://api.moonshot.ai/v1", false,
	},
	{"mistral", []string{"MISTRAL_BASE_URL"}, []string{"MISTRAL_API_KEY"}, "https://api.mistral.ai", false},
}

// DefaultsVar lists the providers whose address, behind the proxy, is the default one.
const DefaultsVar = "TRAP_DEFAULT_UPSTREAMS"

// First returns the value of the first of these variables that has one.
func First(getenv func(string) string, names ...string) string {
	for _, name := range names {
		if value := strings.TrimSpace(getenv(name)); value != "" {
			return value
		}
	}
	return ""
}

// At names the provider whose own host an address is on, or returns "".
func At(address *url.URL) string {
	for _, p := range All {
		if home, _ := url.Parse(p.Default); strings.EqualFold(home.Hostname(), address.Hostname()) {
			return p.Name
		}
	}
	return ""
}

// Named finds a provider.
func Named(name string) (Provider, bool) {
	i := slices.IndexFunc(All, func(p Provider) bool { return p.Name == name })
	if i < 0 {
		return Provider{}, false
	}
	return All[i], true
}

// Names lists the providers' names.
func Names() []string {
	names := make([]string, len(All))
	for i, p := range All {
		names[i] = p.Name
	}
	return names
}
