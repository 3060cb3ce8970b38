// Package provider is the table of those who sell models, and of how programs are told to reach
// them. The packages below it all read this one table: proxy to stand between a program and a
// provider, prices to say what a call cost, and llm to make a call of its own.
package provider

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"trapstreet/internal/base/lazyregexp"
)

// Provider is a seller of models, and how programs are told to reach it.
type Provider struct {
	Name string
	// BaseVars hold its address, and KeyVars its key. Of each, tp's own client takes the first that is set.
	BaseVars, KeyVars []string
	Default           string
	// Version starts the paths of its API, where clients disagree on whether the address holds it.
	Version string
	// Always is set for providers whose programs can sign in without a key in the environment.
	Always bool
	// OwnLibrary is set where the provider's library reads the first of BaseVars, and no other.
	OwnLibrary bool
}

// All are the providers that are metered. The variables after the first are LiteLLM's and LangChain's.
var All = []Provider{
	{
		Name: "anthropic", Default: "https://api.anthropic.com", Version: "/v1", Always: true, OwnLibrary: true,
		BaseVars: []string{"ANTHROPIC_BASE_URL", "ANTHROPIC_API_BASE", "ANTHROPIC_API_URL"}, KeyVars: []string{"ANTHROPIC_API_KEY"},
	},
	{
		Name: "openai", Default: "https://api.openai.com/v1", Always: true, OwnLibrary: true,
		BaseVars: []string{"OPENAI_BASE_URL", "OPENAI_API_BASE"}, KeyVars: []string{"OPENAI_API_KEY"},
	},
	{
		Name: "gemini", Default: "https://generativelanguage.googleapis.com", Version: "/v1beta", OwnLibrary: true,
		BaseVars: []string{"GOOGLE_GEMINI_BASE_URL", "GEMINI_API_BASE"}, KeyVars: []string{"GEMINI_API_KEY", "GOOGLE_API_KEY"},
	},
	{
		Name: "openrouter", Default: "https://openrouter.ai/api/v1",
		BaseVars: []string{"OPENROUTER_BASE_URL", "OPENROUTER_API_BASE"}, KeyVars: []string{"OPENROUTER_API_KEY"},
	},
	{
		Name: "deepseek", Default: "https://api.deepseek.com",
		BaseVars: []string{"DEEPSEEK_BASE_URL", "DEEPSEEK_API_BASE"}, KeyVars: []string{"DEEPSEEK_API_KEY"},
	},
	{
		Name: "moonshot", Default: "https://api.moonshot.ai/v1",
		BaseVars: []string{"MOONSHOT_BASE_URL", "MOONSHOT_API_BASE"}, KeyVars: []string{"MOONSHOT_API_KEY"},
	},
	{
		Name: "mistral", Default: "https://api.mistral.ai", Version: "/v1",
		BaseVars: []string{"MISTRAL_BASE_URL", "MISTRAL_API_BASE"}, KeyVars: []string{"MISTRAL_API_KEY"},
	},
}

// DefaultFor is where the programs that read a variable go when it is not set.
func (p Provider) DefaultFor(variable string) string {
	if variable == "DEEPSEEK_API_BASE" { // LiteLLM needs this path to continue a given prefix
		return p.Default + "/beta"
	}
	return p.Default
}

var (
	versionAtEnd = lazyregexp.New(`/v1(beta)?$`)
	unversioned  = lazyregexp.New(`^/(messages|models|chat/completions|embeddings|fim|agents|cachedContents)(/|$)`)
)

// Path joins an address's path and the one that a client added to it. It drops a version that
// both have, and restores one that an address without a path leaves to the client.
func (p Provider) Path(base, added string) string {
	switch version := versionAtEnd.FindString(base); {
	case version != "" && strings.HasPrefix(added, version+"/"):
		return base + strings.TrimPrefix(added, version)
	case base == "" && unversioned.MatchString(added):
		return p.Version + added
	default:
		return base + added
	}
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

// Endpoint returns the address and the key that a program with these variables would use.
func (p Provider) Endpoint(getenv func(string) string) (base, key string) {
	return strings.TrimSuffix(cmp.Or(First(getenv, p.BaseVars...), p.Default), "/"), First(getenv, p.KeyVars...)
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
