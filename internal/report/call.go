package report

import (
	"math"
	"slices"
	"time"
)

// Usage is what a call used. The counts do not overlap.
type Usage struct {
	Input        int64 `json:"input,omitempty"`
	Output       int64 `json:"output,omitempty"`
	CacheRead    int64 `json:"cache_read,omitempty"`
	CacheWrite   int64 `json:"cache_write,omitempty"`
	CacheWrite1h int64 `json:"cache_write_1h,omitempty"`
	WebSearches  int64 `json:"web_searches,omitempty"`
}

// Call is one call to a model, as a run's journal keeps it.
type Call struct {
	Provider string `json:"provider"`
	// Seller is whose prices apply: another provider, when the first one's address led there.
	Seller string    `json:"seller"`
	Model  string    `json:"model,omitempty"`
	At     time.Time `json:"at"`
	Usage
	// Unmetered is set for a generation whose usage could not be read.
	Unmetered bool `json:"unmetered,omitempty"`
	// USD is nil when the price is unknown. Otherwise List says where it came from.
	USD  *float64 `json:"usd,omitempty"`
	List string   `json:"list,omitempty"`
}

// SumCalls adds calls to a case's cost so far. It returns nil when there is neither.
func SumCalls(earlier *Cost, calls []Call) *Cost {
	if len(calls) == 0 {
		return earlier
	}
	cost := &Cost{ByModel: []ModelCost{}}
	if earlier != nil {
		cost.ByModel = append(cost.ByModel, earlier.ByModel...)
		cost.UnmeteredCalls = earlier.UnmeteredCalls
	}
	for _, call := range calls {
		if call.Unmetered {
			cost.UnmeteredCalls++
			continue
		}
		i := slices.IndexFunc(cost.ByModel, func(m ModelCost) bool {
			return m.Provider == call.Provider && string(m.Model) == call.Model
		})
		if i < 0 {
			i = len(cost.ByModel)
			cost.ByModel = append(cost.ByModel, ModelCost{
				Provider: call.Provider, Model: Text(call.Model), Spend: Spend{USD: new(0.0)},
			})
		}
		add(&cost.ByModel[i].Spend, Spend{
			PromptTokens: call.Input, CompletionTokens: call.Output, CacheReadTokens: call.CacheRead,
			CacheWriteTokens: call.CacheWrite + call.CacheWrite1h, USD: call.USD, Calls: 1,
		})
	}
	if cost.UnmeteredCalls == 0 {
		cost.USD = new(0.0)
	}
	for _, model := range cost.ByModel {
		add(&cost.Spend, model.Spend)
	}
	return cost
}

// add makes the dollars unknown when either side's are.
func add(total *Spend, more Spend) {
	total.AddCounts(more)
	if total.USD == nil || more.USD == nil {
		total.USD = nil
		return
	}
	total.USD = new(math.Round((*total.USD+*more.USD)*1e12) / 1e12)
}
