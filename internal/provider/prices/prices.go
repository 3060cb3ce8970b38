// Package prices says what a call to a model costs. A Book asks its lists in order: the user's own, the
// downloaded one, and the built-in one. A call that no list can price in full has no price, never a guess.
package prices

import (
	"cmp"
	"time"

	"trapstreet/internal/report"
)

// Rates are dollars for a million tokens, or for a thousand searches or requests.
// Those that are nil were not given.
type Rates struct {
	Input        *float64 `yaml:"input" json:"input"`
	Output       *float64 `yaml:"output" json:"output"`
	CacheRead    *float64 `yaml:"cache_read" json:"cache_read"`
	CacheWrite   *float64 `yaml:"cache_write" json:"cache_write"`
	CacheWrite1h *float64 `yaml:"cache_write_1h" json:"cache_write_1h"`
	WebSearch    *float64 `yaml:"web_search" json:"web_search"`
	Request      *float64 `yaml:"request" json:"request"`
}

func (r *Rates) all() []**float64 {
	return []**float64{&r.Input, &r.Output, &r.CacheRead, &r.CacheWrite, &r.CacheWrite1h, &r.WebSearch, &r.Request}
}

// overlaid returns the rates with those that the others give in their place.
func (r Rates) overlaid(others Rates) Rates {
	for i, rate := range r.all() {
		*rate = cmp.Or(*others.all()[i], *rate)
	}
	return r
}

// cost charges cached tokens as ordinary input where they have no rate of their own.
func (r Rates) cost(u report.Usage) (usd float64, known bool) {
	if r == (Rates{}) {
		return 0, true // which is how genai-prices lists a free model
	}
	for _, part := range []struct {
		millions float64
		rate     *float64
	}{
		{float64(u.Input) / 1e6, r.Input}, {float64(u.Output) / 1e6, r.Output},
		{float64(u.CacheRead) / 1e6, cmp.Or(r.CacheRead, r.Input)},
		{float64(u.CacheWrite) / 1e6, cmp.Or(r.CacheWrite, r.Input)},
		{float64(u.CacheWrite1h) / 1e6, cmp.Or(r.CacheWrite1h, r.CacheWrite, r.Input)},
		{float64(u.WebSearches) / 1e3, r.WebSearch}, {1 / 1e3, cmp.Or(r.Request, new(0.0))},
	} {
		switch {
		case part.millions == 0:
		case part.rate == nil:
			return 0, false
		default:
			usd += part.millions * *part.rate
		}
	}
	return usd, true
}

// entry is a model in a list.
type entry struct {
	seller, id string
	matches    func(model string) bool
	// rates are those at a moment, for a call with so many tokens of input in all.
	rates func(at time.Time, context int64) Rates
}

// list is one source of prices. Of the entries that match a model, the first counts.
type list struct {
	name    string
	entries []entry
	// fallbacks name the sellers whose prices apply to the models that a seller lacks.
	fallbacks map[string][]string
}

func (l *list) find(seller, model string) (entry, bool) {
	for _, seller := range append([]string{seller}, l.fallbacks[seller]...) {
		for _, e := range l.entries {
			if e.seller == seller && e.matches(model) {
				return e, true
			}
		}
	}
	return entry{}, false
}
