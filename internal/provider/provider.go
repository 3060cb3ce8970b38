// Package provider is the table of those who sell models, and of how programs are told to reach
// them. The packages below it all read this one table: proxy to stand between a program and a
// provider, prices to say what a call cost, and llm to make a call of its own.
package provider

import (
	"cmp"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"trapstreet/internal/base/lazyregexp"
)

// Provider is a place that serves models, and how programs are told to reach it.
type Provider struct {
	Name string
	// BaseVars hold its address for programs, and KeyVars its key. Of each, tp's own client takes the first that is set.
	BaseVars, KeyVars []string
	Default           string
	// Version starts the paths of its API, where clients disagree on whether the address holds it.
	Version string
	// Always is set for providers whose programs can sign in without a key in the environment.
	Always bool
	// OwnLibrary is set where the provider's library reads the first of BaseVars, and no other.
	OwnLibrary bool

	Own
	Programs
	Dialect

	// Sells matches the ids that point to it. Where SellsAlone is set, those that it does not match may also be open weights.
	Sells, SellsAlone string
	// ListedAs is its name in genai-prices, and AgentsName in opencode, where that is not Name. PricedAs are those whose prices it also charges.
	ListedAs, AgentsName string
	PricedAs             []string
	// MediaRates are the kinds of media that it always charges more for than for text.
	MediaRates []string
}

// Own is how tp's own client reaches a provider, where that is not by the programs' variables.
type Own struct {
	// AddressVars are read, and never set.
	AddressVars []string
	// KeyCommand prints the key, if no variable has one. KeyHeader takes it, if that is not the API's usual one.
	KeyCommand, KeyHeader string
	// Keyless is set for a server that needs none.
	Keyless bool
	// Scope goes between the Version and a model's path.
	Scope string
	// settle fills in what depends on the model, or on the user's region and project.
	settle func(p *Provider, model string, getenv func(string) string)
}

// Programs says how to tell that a program uses a provider.
type Programs struct {
	// SignVars are set for such a program, and its code matches Signs.
	SignVars []string
	Signs    string
	// Strays is set where some of those programs read no variable that the proxy could set.
	Strays bool
	// Displaces is another provider's variable, which must stay unset for them.
	Displaces string
	// HostFor gives the host that a call's path belongs on, where the Default's is only one of them.
	HostFor func(path string) string
}

// Dialect is the API that a provider speaks, and how it departs from that.
type Dialect struct {
	API API
	// StreamsUsageIfAsked is set where the proxy may add that option to a program's request. RefusesStreamOptions is for one that reports it anyway.
	StreamsUsageIfAsked, RefusesStreamOptions bool
	// TakesNoSchema is set for one that only promises JSON, and StatesCost for one whose replies say what they cost.
	TakesNoSchema, StatesCost bool
	// NestsEffort puts that in an object. PDFAsDocument and KeyInQuery are ways of its own.
	NestsEffort, PDFAsDocument, KeyInQuery bool
	// PublishesModels is set where a model is named in the path, under its maker.
	PublishesModels bool
}

// API is a family of requests.
type API string

// The APIs. A provider that names none speaks Chat.
const (
	Chat      API = "chat"
	Responses API = "responses"
	Messages  API = "messages"
	Gemini    API = "gemini"
)

// DefaultFor is where the programs that read a variable go when it is not set.
func (p Provider) DefaultFor(variable string) string { return p.Default + defaultPaths[variable] }

var (
	versionAtEnd = lazyregexp.New(`/v1(beta)?$`)
	unversioned  = lazyregexp.New(`^/(messages|models|chat/completions|responses|embeddings|fim|agents|cachedContents|projects)(/|$)`)
)

// Path joins an address's path and the one that a client added to it. It drops a version that
// both have, and restores one that an address without a path leaves to the client.
func (p Provider) Path(base, added string) string {
	switch version := versionAtEnd.FindString(base); {
	case p.Version != "" && strings.HasSuffix(base, p.Version) && strings.HasPrefix(added, p.Version+"/"):
		return base + strings.TrimPrefix(added, p.Version)
	case version != "" && strings.HasPrefix(added, version+"/"):
		return base + strings.TrimPrefix(added, version)
	case base == "" && unversioned.MatchString(added):
		return p.Version + added
	default:
		return base + added
	}
}

// Route is Path for tp's own client. LiteLLM lets an address be that of the route itself, and so does this.
func (p Provider) Route(base, added string) string {
	return p.Path(strings.TrimSuffix(base, added), added)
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
		if home, _ := url.Parse(p.Default); p.Default != "" && !p.Keyless && strings.EqualFold(home.Hostname(), address.Hostname()) {
			return p.Name
		}
	}
	return ""
}

// IsLoopback reports whether an address is on this machine.
func IsLoopback(address *url.URL) bool {
	ip := net.ParseIP(address.Hostname())
	return strings.EqualFold(address.Hostname(), "localhost") || ip.IsLoopback() || ip.IsUnspecified()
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

// Endpoint returns the address and the key that a program with these variables would use.
func (p Provider) Endpoint(getenv func(string) string) (base, key string) {
	base = cmp.Or(First(getenv, p.AddressVars...), First(getenv, p.BaseVars...), p.Default)
	if base != "" && len(p.AddressVars) > 0 && !strings.Contains(base, "://") { // as Ollama has it
		base = withPortOf(p.Default, base)
	}
	return strings.TrimSuffix(base, "/"), First(getenv, p.KeyVars...)
}

func withPortOf(address, host string) string {
	usual, _ := url.Parse(address)
	if _, _, err := net.SplitHostPort(host); err != nil && usual.Port() != "" {
		host = net.JoinHostPort(host, usual.Port())
	}
	return "http://" + host
}

// IsMoved reports whether a step's variables lead to another address than the provider's own, also from behind the proxy.
func (p Provider) IsMoved(getenv func(string) string) bool {
	base, _ := p.Endpoint(getenv)
	return base != p.Default && !slices.Contains(strings.Split(getenv(DefaultsVar), ","), p.Name)
}

// UserAgent marks the calls of tp's own client.
const UserAgent = "trapstreet"

// By these interim statuses the proxy tells tp's own client that a call is held for a rate limit, and then that
// it has left, so that the wait is not taken for the provider's silence.
const (
	StatusHeld = http.StatusProcessing
	StatusSent = http.StatusEarlyHints
)

// TimeoutVar holds the seconds that a step may take.
const TimeoutVar = "TRAP_TIMEOUT"
