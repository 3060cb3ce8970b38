package report

import (
	"trapstreet/internal/base/jsonval"
)

// CostSource says how a run's cost is known.
type CostSource string

// The sources of a cost.
const (
	Metered  CostSource = "metered"
	Declared CostSource = "declared"
	Mixed    CostSource = "mixed"
	// Local is for calls that all went to models on the machine itself, which no one charges for.
	Local   CostSource = "local"
	Unknown CostSource = "unknown"
)

// Cost is what one case spent on models.
type Cost struct {
	ByModel []ModelCost `json:"by_model"`
	Spend
	// UnmeteredCalls counts generations whose usage could not be read.
	UnmeteredCalls int `json:"unmetered_calls,omitempty"`
	// PartialCalls counts those that may have cost more than ByModel has for them.
	PartialCalls int `json:"partial_calls,omitempty"`
	// ReplayedCalls came from the cache. ReplayedUSD is their part of the cost, which was not paid again.
	ReplayedCalls int     `json:"replayed_calls,omitempty"`
	ReplayedUSD   float64 `json:"replayed_usd,omitempty"`
	// ReusedCalls are the replayed ones that an earlier attempt at the case had made. They count only once.
	ReusedCalls int `json:"reused_calls,omitempty"`
	// Local is set when all the calls went to models on the machine itself.
	Local bool `json:"local,omitempty"`
	// Declared marks a cost that a submitter stated with an answer.
	Declared bool `json:"declared,omitempty"`
}

// ModelCost is the part of a cost that went to one model.
type ModelCost struct {
	Provider string `json:"provider"`
	Model    Text   `json:"model"`
	Spend
}

// Spend counts tokens, dollars and calls.
type Spend struct {
	// PromptTokens is uncached input only.
	PromptTokens     int64 `json:"prompt_tokens"`
	CompletionTokens int64 `json:"completion_tokens"`
	CacheReadTokens  int64 `json:"cache_read_tokens"`
	CacheWriteTokens int64 `json:"cache_write_tokens"`
	// USD is nil when a price is unknown.
	USD   *float64 `json:"cost_usd"`
	Calls int      `json:"calls"`
}

// Known returns the dollars that have a price, and whether those are all of them. No cost is 0.
func (c *Cost) Known() (usd float64, whole bool) {
	if c == nil || c.Local {
		return 0, true
	}
	if c.USD != nil && *c.USD >= 0 && c.UnmeteredCalls+c.PartialCalls == 0 {
		return *c.USD, true
	}
	for _, model := range c.ByModel {
		if model.USD != nil && *model.USD > 0 {
			usd += *model.USD
		}
	}
	return usd, false
}

// Paid is Known for the calls that were not replayed.
func (c *Cost) Paid() (usd float64, whole bool) {
	usd, whole = c.Known()
	if c == nil || c.ReplayedCalls == 0 {
		return usd, whole
	}
	if c.Declared || c.ReplayedCalls-c.ReusedCalls >= c.Made() {
		return 0, !c.Declared
	}
	return max(usd-c.ReplayedUSD, 0), whole
}

// Made counts the calls, those whose usage could not be read too.
func (c *Cost) Made() int {
	if c == nil {
		return 0
	}
	return c.Calls + c.UnmeteredCalls
}

// WasMetered is false for the empty cost that the Python tool writes for a case without calls.
func (c *Cost) WasMetered() bool {
	return c != nil && (c.Calls > 0 || c.UnmeteredCalls > 0 || len(c.ByModel) > 0 || c.USD != nil && *c.USD > 0)
}

// Dollars returns the known part of what a case cost, how it is known, and whether it is whole.
func (c CaseResult) Dollars() (usd float64, source CostSource, whole bool) {
	if c.Cost != nil && c.Cost.Declared {
		usd, whole = c.Cost.Known()
		return usd, Declared, whole
	}
	if c.Cost.WasMetered() {
		usd, whole = c.Cost.Known()
		if c.Cost.Local {
			return 0, Local, true
		}
		return usd, Metered, whole
	}
	if usd, ok := declaredIn(c.Metrics, "usd_cost"); ok {
		return usd, Declared, true
	}
	return 0, Unknown, true
}

func declaredIn(metrics jsonval.Value, key string) (float64, bool) {
	usd, ok := metrics.Get(key).Number()
	return usd, ok && usd >= 0
}

// AddCounts adds another spend's tokens and calls, but not its dollars.
func (s *Spend) AddCounts(other Spend) {
	s.PromptTokens += other.PromptTokens
	s.CompletionTokens += other.CompletionTokens
	s.CacheReadTokens += other.CacheReadTokens
	s.CacheWriteTokens += other.CacheWriteTokens
	s.Calls += other.Calls
}
