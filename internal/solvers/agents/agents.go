// Package agents is the table of the coding agents that tp knows, and their installer. An entry holds
// only what the Agent Client Protocol cannot say: where the agent comes from, how it is kept from the
// user's own settings, and how its calls are led through the proxy.
package agents

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/words"
	"trapstreet/internal/provider"
)

// Agent is a coding agent at its pinned version.
type Agent struct {
	// ID is its name in the ACP registry.
	ID               string
	Package, Version string
	// Provider sells the models that it is made for. It is empty for an agent that takes any.
	Provider string
	// SessionMeta is the _meta of a new session, as JSON.
	SessionMeta string
	// SkillsDir is where it finds skills, below its working folder.
	SkillsDir string

	// settings are the beginnings of the variables with which a user sets it up.
	settings []string
	// entry matches its program below node_modules. Node is the oldest major version that runs that, or 0 for a native one.
	entry string
	node  int
	args  []string
	start func(Options) Launch
}

// Options is what an agent is started for.
type Options struct {
	Model string
	// Home is an empty folder for its settings and state.
	Home   string
	Getenv func(string) string
	// The rest follows from those.
	provider  provider.Provider
	base, key string
}

// Launch is how to start an agent in a Setting.
type Launch struct {
	// Vars are NAME=value.
	Vars []string
	// Files are to be written first, by their paths below the home.
	Files map[string]string
	// AuthMethod is the one to authenticate with, if the agent waits for that.
	AuthMethod string
	// Options are set before the user's own, as ID and VALUE.
	Options [][2]string
	// Model is the agent's own name for the model. It is empty if the agent has no option for one, and Vars have set it.
	Model string
}

// All are the agents that tp can install.
var All = []Agent{
	{
		ID: "claude-acp", Package: "@agentclientprotocol/claude-agent-acp", Version: "0.101.0", Provider: "anthropic",
		settings: strings.Fields("CLAUDE ANTHROPIC_MODEL ANTHROPIC_DEFAULT_ ANTHROPIC_SMALL_ ANTHROPIC_AUTH_TOKEN MAX_THINKING_TOKENS"),
		// Without a title it would pay a model for one.
		SessionMeta: `{"claudeCode": {"options": {"settingSources": ["project"], "title": "Case"}}}`, SkillsDir: ".claude/skills",
		entry: "@agentclientprotocol/claude-agent-acp/dist/index.js", node: 22, start: startClaude,
	},
	{
		ID: "codex-acp", Package: "@agentclientprotocol/codex-acp", Version: "2.13.0", Provider: "openai",
		settings: strings.Fields("CODEX_ MODEL_PROVIDER DEFAULT_AUTH_REQUEST"),
		entry:    "@agentclientprotocol/codex-acp/dist/index.js", node: 20, start: startCodex,
	},
	{
		ID: "gemini", Package: "@google/gemini-cli", Version: "0.72.0", Provider: "gemini",
		settings: strings.Fields("GEMINI_ GOOGLE_GENAI_ GOOGLE_CLOUD_"),
		entry:    "@google/gemini-cli/bundle/gemini.js", node: 20, args: []string{"--acp"}, start: startGemini,
	},
	{
		ID: "opencode", Package: "opencode-ai", Version: "1.19.5", settings: []string{"OPENCODE_"},
		entry: "opencode-*/bin/opencode", args: []string{"acp"}, start: startOpencode,
	},
}

func startClaude(s Options) Launch {
	vars := []string{
		"CLAUDE_CONFIG_DIR=" + s.Home + "/.claude", "ANTHROPIC_MODEL=" + s.Model, "ANTHROPIC_BASE_URL=" + s.base, "DISABLE_AUTOUPDATER=1",
		// After its answer it would send the whole conversation again, to guess what the user types next.
		"CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION=false",
	}
	// It takes any address but Anthropic's for a gateway, and would turn off tool search and its long context.
	if slices.Contains(strings.Split(s.Getenv(provider.DefaultsVar), ","), s.provider.Name) {
		vars = append(vars, "ENABLE_TOOL_SEARCH=true", "_CLAUDE_CODE_ASSUME_FIRST_PARTY_BASE_URL=1")
	}
	// In its mode "auto" a model decides on permissions, at a price that is another behind a proxy.
	return Launch{Vars: vars, Model: s.Model, Options: [][2]string{{"mode", "default"}}}
}

func startCodex(s Options) Launch {
	config := jsonval.Of(struct {
		Base  string `json:"openai_base_url"`
		Model string `json:"model,omitempty"`
	}{s.base, s.Model})
	return Launch{
		Vars: []string{
			"CODEX_HOME=" + s.Home + "/.codex", "CODEX_CONFIG=" + string(config),
			// It would do without its helper programs, such as apply_patch, if its home lay in the temporary folder.
			"TMPDIR=" + s.Home + "/tmp",
			// Its own sandbox may not start inside another, and the other agents are granted all that they ask for.
			"INITIAL_AGENT_MODE=agent-full-access",
		},
		Files: map[string]string{".codex/config.toml": "", "tmp/.keep": ""}, AuthMethod: "api-key", Model: s.Model,
	}
}

func startGemini(s Options) Launch {
	return Launch{
		Vars: []string{
			"GEMINI_CLI_HOME=" + s.Home, "GEMINI_MODEL=" + s.Model, "GEMINI_API_KEY=" + s.key, "GOOGLE_GEMINI_BASE_URL=" + s.base,
			"GEMINI_CLI_TRUST_WORKSPACE=true",
		},
		Files: map[string]string{
			".gemini/settings.json": `{"security": {"auth": {"selectedType": "gemini-api-key"}}, "general": {"enableAutoUpdate": false}}`,
		},
	}
}

func opencodeName(p provider.Provider) string { return cmp.Or(p.AgentsName, p.Name) }

func startOpencode(s Options) Launch {
	type object = map[string]any
	name := opencodeName(s.provider)
	id := strings.TrimPrefix(s.Model, name+"/")
	config := jsonval.Of(object{
		// With any other provider enabled, it would ask a hosted model of its own for small jobs.
		"model": name + "/" + id, "enabled_providers": []string{name}, "autoupdate": false, "share": "disabled",
		"agent": object{"title": object{"disable": true}}, // a paid call to name a session that nobody sees
		"provider": object{name: object{
			"options": object{"baseURL": strings.TrimSuffix(s.base, s.provider.Version) + s.provider.Version, "apiKey": s.key},
			"models":  object{id: object{}},
		}},
	})
	return Launch{
		Vars:  append(XDGVars(s.Home), "OPENCODE_CONFIG="+s.Home+"/opencode.json"),
		Files: map[string]string{"opencode.json": string(config)}, Model: name + "/" + id,
	}
}

// XDGVars put the folders for settings and state below a home.
func XDGVars(home string) []string {
	return []string{
		"XDG_CONFIG_HOME=" + home + "/.config", "XDG_CACHE_HOME=" + home + "/.cache",
		"XDG_DATA_HOME=" + home + "/.local/share", "XDG_STATE_HOME=" + home + "/.local/state",
	}
}

// IDs lists the agents' ids.
func IDs() (ids []string) {
	for _, a := range All {
		ids = append(ids, a.ID)
	}
	return ids
}

// Named finds an agent.
func Named(id string) (Agent, error) {
	if i := slices.Index(IDs(), id); i >= 0 {
		return All[i], nil
	}
	return Agent{}, fmt.Errorf("%q is not an agent that tp can install%s\nuse one of %s", id, words.DidYouMean(id, IDs()), strings.Join(IDs(), ", "))
}

// String is the agent's id and version.
func (a Agent) String() string { return a.ID + "@" + a.Version }

// IsSetting reports whether a variable, as NAME=value, is one with which the user has set the agent up.
func (a Agent) IsSetting(entry string) bool {
	return slices.ContainsFunc(a.settings, func(prefix string) bool { return strings.HasPrefix(entry, prefix) })
}

// Suits reports whether a model may be one that the agent is made for.
func (a Agent) Suits(model string) bool {
	maker := provider.MakerOf(model)
	return a.Provider == "" || maker == "" || maker == a.Provider
}

// Launch says how to start the agent, or why it could not reach the model.
func (a Agent) Launch(s Options) (Launch, error) {
	if a.Provider == "" && s.Model == "" {
		return Launch{}, fmt.Errorf("%s has options only for a model\nadd --model ID", a.ID)
	}
	if _, endpoint := provider.Split(s.Model); endpoint != "" {
		return Launch{}, fmt.Errorf("an agent finds its model by the provider's variables, and not by @%s\nleave that out, and set the address in such as OPENAI_BASE_URL", endpoint)
	}
	var known bool
	s.provider, known = provider.Named(cmp.Or(a.Provider, providerOf(s.Model)))
	if !known {
		return Launch{}, fmt.Errorf("%s cannot tell the provider of %q\nwrite it before the model, as in openai/%[2]s", a.ID, s.Model)
	}
	s.base, s.key = s.provider.Endpoint(s.Getenv)
	if s.base == s.provider.Default && !a.Suits(s.Model) { // a gateway may serve any model
		return Launch{}, fmt.Errorf("%s asks %s, which does not have %s\nname one of its models, or use the agent opencode", a.ID, a.Provider, s.Model)
	}
	if s.key == "" && len(s.provider.KeyVars) > 0 {
		return Launch{}, fmt.Errorf("%s needs %s, which is not set\nset it, or give tp run an --env-file that does", a.ID, s.provider.KeyVars[0])
	}
	return a.start(s), nil
}

// providerOf reads PROVIDER/MODEL, or else goes by the model's maker.
func providerOf(model string) string {
	for _, p := range provider.All {
		if !p.GoesByName() && strings.HasPrefix(model, opencodeName(p)+"/") {
			return p.Name
		}
	}
	return provider.MakerOf(model)
}
