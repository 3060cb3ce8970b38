package promptfoo

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/lazyregexp"
	"trapstreet/internal/base/paths"
	"trapstreet/internal/base/redact"
	"trapstreet/internal/base/words"
	"trapstreet/internal/provider"
	"trapstreet/internal/solvers"
)

// target is one of the config's providers.
type target struct {
	id, settings, whole item
	label               string
}

func (im *importer) providersIn(listed item) (all []target) {
	for _, each := range listed.list() {
		if !each.namesFile() || namesCode(each.text()) {
			all = append(all, targetOf(each))
			continue
		}
		for _, loaded := range im.loadAll(each) {
			for _, inFile := range loaded.list() {
				all = append(all, targetOf(inFile))
			}
		}
	}
	return all
}

func targetOf(written item) target {
	t := target{id: cmp.Or(written.get("id"), written), whole: written}
	if !written.has("id") {
		for key, value := range written.entries() { // the id is the one key
			t = target{id: key, whole: value}
		}
	}
	t.label = t.whole.get("label").text()
	t.settings = t.whole.get("config")
	return t
}

func (t target) isHTTP() bool { return httpID.MatchString(t.id.text()) }

var httpID = lazyregexp.New(`^https?($|:)`)

// givesObjects reports whether promptfoo parses the provider's output before assertions see it.
func (t target) givesObjects() bool {
	return t.settings.get("response_format").get("type").text() == "json_schema" || t.isHTTP() && t.responsePath().isAbsent()
}

// shapeFor returns the words that follow tp shape.
func (im *importer) shapeFor(t target) ([]string, error) {
	id := t.id.text()
	if t.whole.has("transform") || t.whole.has("prompts") {
		return nil, errors.New("it has a transform, or prompts of its own")
	}
	im.leaveOthers(t.whole, "id", "label", "config")
	settings := t.settings.json()
	if settings.IsNull() {
		settings = nil
	}
	function := func(adapter string) []string { return []string{"function", "--function", adapter} }
	command, isCommand := strings.CutPrefix(id, "exec:")
	switch script := strings.TrimPrefix(id, "python:"); {
	case t.isHTTP():
		return im.serviceFor(t)
	case id == "echo":
		return function(im.adapter("echo", code{}, nil)), nil
	case isCommand:
		return function(im.adapter("command", code{path: strings.TrimSpace(command)}, settings)), nil
	case namesCode(script):
		found, err := im.findCode(t.id, script)
		if err != nil {
			return nil, err
		}
		return function(im.adapter("provider", found, im.withoutSecrets(t.settings, settings))), nil
	}
	model, err := im.modelFor(t)
	if err != nil {
		return nil, err
	}
	flags, err := im.flagsFor(t, model)
	return append([]string{"direct", "--model", model}, flags...), err
}

// withoutSecrets keeps a key from being copied into the solution's files.
func (im *importer) withoutSecrets(at item, settings jsonval.Value) jsonval.Value {
	return settings.Rewritten(func(key, text string) string {
		if _, isSetting := redact.Setting(key, text); isSetting || strings.Contains(text, "{{") {
			return text
		}
		im.leave(at, "the value of %s is not copied, as it looks like a key\nset the variable %s", key, variableFor(key))
		return "{{env." + variableFor(key) + "}}"
	}, asItIs)
}

var notInVariable = lazyregexp.New(`\W`)

func variableFor(name string) string {
	return strings.ToUpper(notInVariable.ReplaceAllString(name, "_"))
}

var (
	// modelID is a seller, any name of an API for chat, and a model.
	modelID = lazyregexp.New(`^(\w+):(?:(?:chat|messages|responses|converse|embeddings?):)?(.+)$`)
	// otherAPI are those that hold no chat with one model.
	otherAPI = lazyregexp.New(`^(?:assistant|image|realtime|moderation|agents?|codex[\w-]*|claude-(?:agent-sdk|code)|live|video|transcription|chatkit|kb)(?::|$)`)
)

// modelFor spells a provider as tp's MODEL@ENDPOINT.
func (im *importer) modelFor(t target) (string, error) {
	match := modelID.FindStringSubmatch(t.id.text())
	if match == nil || otherAPI.MatchString(match[2]) {
		return "", fmt.Errorf("%s is no model that tp can ask", words.Short(t.id.text(), 60))
	}
	model := strings.TrimPrefix(match[2], "completion:")
	seller, isKnown := sellerNamed(match[1])
	address := cmp.Or(t.settings.get("apiBaseUrl").text(), t.settings.get("baseUrl").text())
	if parsed, err := url.Parse(address); address != "" && (err != nil || parsed.Host == "" || strings.Contains(address, "{{")) {
		return "", errors.New("its apiBaseUrl is not written out")
	} else if address != "" {
		if seller, isKnown = provider.Named(provider.At(parsed)); !isKnown {
			im.noteKey(t, parsed)
			return model + "@" + address, nil
		}
	}
	if !isKnown {
		return "", fmt.Errorf("%s is not among tp's providers", match[1])
	}
	if name := t.settings.get("apiKeyEnvar"); t.settings.has("apiKey") || !name.isAbsent() && !slices.Contains(seller.KeyVars, name.text()) {
		im.leave(cmp.Or(name, t.settings.get("apiKey")), "this key is not carried\ntp reads %s", cmp.Or(strings.Join(seller.KeyVars, " or "), "none"))
	}
	if provider.MakerOf(model) == seller.Name && !strings.Contains(model, "/") {
		return model, nil
	}
	return model + "@" + seller.Name, nil
}

// sellerNamed also knows a provider by the names that others have for it, as promptfoo's are mostly those.
func sellerNamed(name string) (provider.Provider, bool) {
	i := slices.IndexFunc(provider.All, func(p provider.Provider) bool {
		return slices.Contains([]string{p.Name, p.Name + provider.Fallback, p.Name + "ai", p.ListedAs}, name)
	})
	return provider.All[max(i, 0)], i >= 0
}

func (im *importer) noteKey(t target, address *url.URL) {
	if !provider.IsLoopback(address) {
		im.leave(cmp.Or(t.settings.get("apiBaseUrl"), t.id), "tp sends no key to a bare URL\nif %s needs one, give it a name in %s, and write that after the model's @",
			address.Host, paths.Short(provider.EndpointsPath()))
	}
}

var (
	// settingFlags are the settings that tp shape direct has a flag for.
	settingFlags = map[string]string{
		"temperature": "temperature", "reasoning_effort": "reasoning-effort",
		"max_tokens": "max-tokens", "max_completion_tokens": "max-tokens", "max_output_tokens": "max-tokens", "maxOutputTokens": "max-tokens", "num_predict": "max-tokens",
	}
	// plainFields go into the request as they are.
	plainFields = strings.Fields("top_p top_k seed stop stop_sequences frequency_penalty presence_penalty response_format thinking reasoning verbosity")
	// addressKeys are modelFor's.
	addressKeys = strings.Fields("apiBaseUrl baseUrl apiKey apiKeyEnvar apiKeyRequired")
)

func (im *importer) flagsFor(t target, model string) (flags []string, _ error) {
	add := func(at item, flag, value string) {
		more := append(slices.Clone(flags), "--"+flag, value)
		if _, err := solvers.FromCommand(append([]string{"tp", "shape", "direct", "--model", model}, more...), false); err == nil {
			flags = more
		} else if !at.isAbsent() {
			im.leave(at, "this setting is not carried: %v", err)
		}
	}
	if !t.settings.has("temperature") && !t.settings.has("thinking") && t.isColdByDefault() {
		add(item{}, "temperature", "0")
	}
	for key, value := range t.settings.entries() {
		switch name := key.text(); {
		case slices.Contains([]string{"tools", "functions", "mcp"}, name):
			return nil, errors.New("it has tools, and a bare model here has none")
		case settingFlags[name] != "":
			add(key, settingFlags[name], value.text())
		case slices.Contains(plainFields, name):
			add(key, "param", name+"="+string(im.inPlace(value).json()))
		case name == "passthrough":
			for field, given := range value.entries() {
				add(field, "param", field.text()+"="+string(given.json()))
			}
		case slices.Contains(addressKeys, name), name == "showThinking" && !value.isTrue():
		default:
			im.leave(key, "%s is not carried", name)
		}
	}
	return flags, nil
}

var (
	coldSellers   = lazyregexp.New(`^(?:openai|anthropic|azure\w*|openrouter):`)
	reasonsAlways = lazyregexp.New(`[:/](?:o\d|gpt-5)`)
)

// isColdByDefault reports whether promptfoo asks for a temperature of 0 where the config names none.
func (t target) isColdByDefault() bool {
	return coldSellers.MatchString(t.id.text()) && !reasonsAlways.MatchString(t.id.text())
}
