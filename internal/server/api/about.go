package api

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"strings"
	"sync"

	"trapstreet/internal/provider/prices"
	"trapstreet/internal/wire"
)

// openPaths tell nothing of what a server holds, and the Python tool sends no token to them.
var openPaths = []string{"/api/v2/capabilities", "/api/pricing"}

func (a *api) addOpenRoutes() {
	route(a, "GET /api/v2/capabilities", "Ask what the server takes", capabilities)
	route(a, "GET /api/pricing", "Get the prices of models", pricing)
}

func capabilities(context.Context, caller, *struct{}) (all wire.Capabilities, _ error) {
	f := &all.Features
	for _, feature := range []*wire.Feature{&f.Cards, &f.LiveRuns, &f.Grading, &f.Claims, &f.WholeRuns} {
		feature.Supported = true
	}
	return all, nil
}

// pythonsProviders are those that the Python tool meters. It goes by a model's name alone, which other hosts sell at other prices.
var pythonsProviders = []string{"anthropic", "openai", "deepseek", "moonshot", "mistral", "openrouter"}

var publicQuotes = sync.OnceValue(func() []prices.Quote { return prices.Public(func(text string) { slog.Warn(text) }).Quotes("") })

func pricing(context.Context, caller, *struct{}) (wire.Pricing, error) {
	list := wire.Pricing{Unit: "usd_per_mtok"}
	for _, quote := range publicQuotes() {
		prefix := strings.ToLower(strings.TrimSuffix(quote.Model, "*"))
		if quote.Input != nil && quote.Output != nil && prefix != "" && slices.Contains(pythonsProviders, quote.Provider) {
			list.Prices = append(list.Prices, wire.Price{
				Provider: quote.Provider, Prefix: prefix, Input: *quote.Input, Output: *quote.Output, CacheRead: quote.CacheRead, CacheWrite: quote.CacheWrite,
			})
		}
	}
	// A longer name goes first, or gpt-5-mini would cost what gpt-5 does.
	slices.SortStableFunc(list.Prices, func(a, b wire.Price) int { return cmp.Compare(len(b.Prefix), len(a.Prefix)) })
	return list, nil
}
