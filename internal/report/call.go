package report

import (
	"cmp"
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

	// These are the parts of Input, Output and CacheRead that are not text.
	InputMedia     Media `json:"input_media,omitzero"`
	OutputMedia    Media `json:"output_media,omitzero"`
	CacheReadMedia Media `json:"cache_read_media,omitzero"`
}

// Total counts the tokens of every kind.
func (u Usage) Total() int64 { return u.Input + u.Output + u.CacheRead + u.CacheWrite + u.CacheWrite1h }

// Media counts the tokens that have rates of their own.
type Media struct {
	Audio int64 `json:"audio,omitempty"`
	Image int64 `json:"image,omitempty"`
	Video int64 `json:"video,omitempty"`
}

// Call is one call to a model, as a run's journal keeps it.
type Call struct {
	// ID ties together the records of one call, of which the last counts.
	ID       string `json:"id,omitempty"`
	Provider string `json:"provider"`
	// Seller is whose prices apply: another provider, when the first one's address led there.
	Seller string    `json:"seller"`
	Model  string    `json:"model,omitempty"`
	At     time.Time `json:"at"`
	Usage
	// Unmetered is set for a generation whose usage could not be read.
	Unmetered bool `json:"unmetered,omitempty"`
	// Partial says why the call may have cost more than USD, and is empty when it did not.
	Partial string `json:"partial,omitempty"`
	// Tier is the service tier or speed, unless it is the standard one.
	Tier string `json:"tier,omitempty"`
	// Delivered estimates the usage of a reply that did not report it all, and Estimate is what
	// that would cost. They are for budgets alone, and never enter a report.
	Delivered Usage   `json:"delivered,omitzero"`
	Estimate  float64 `json:"estimate_usd,omitempty"`
	// USD is nil when the price is unknown. Otherwise List says where it came from.
	USD  *float64 `json:"usd,omitempty"`
	List string   `json:"list,omitempty"`
	// Local is set for a model on the machine itself, whose USD is 0.
	Local bool `json:"local,omitempty"`
	// Replayed is set when the reply came from the cache. The call was paid for At another time.
	Replayed bool `json:"replayed,omitempty"`
}

// SumCalls adds calls to a case's cost so far. It returns nil when there is neither.
func SumCalls(earlier *Cost, calls []Call) *Cost {
	if len(calls) == 0 {
		return earlier
	}
	cost := &Cost{ByModel: []ModelCost{}}
	cost.Local = (earlier == nil || earlier.Local) && !slices.ContainsFunc(calls, func(call Call) bool { return !call.Local })
	if earlier != nil {
		cost.ByModel = append(cost.ByModel, earlier.ByModel...)
		cost.UnmeteredCalls = earlier.UnmeteredCalls
		cost.PartialCalls = earlier.PartialCalls
		cost.ReplayedCalls = earlier.ReplayedCalls
		cost.ReusedCalls = earlier.ReusedCalls
		cost.ReplayedUSD = earlier.ReplayedUSD
	}
	// A new attempt at a case replays the calls of the last one, and each is still one call. A replay
	// has its original's time. Of another run's attempt only the number of calls is known.
	type identity struct {
		at    int64
		model string
		Usage
	}
	counted := map[identity]bool{}
	carried := earlier.Made()
	for _, call := range calls {
		same := identity{call.At.UnixNano(), call.Model, call.Usage}
		if call.Replayed {
			cost.ReplayedCalls++
		}
		if call.Replayed && (counted[same] || carried > 0) {
			cost.ReusedCalls++
			if !counted[same] {
				carried--
			}
			counted[same] = true
			continue
		}
		counted[same] = true
		if call.Replayed && call.USD != nil && !call.Unmetered {
			cost.ReplayedUSD = AddDollars(cost.ReplayedUSD, *call.USD)
		}
		if call.Unmetered {
			cost.UnmeteredCalls++
			continue
		}
		if call.Partial != "" {
			cost.PartialCalls++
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
	if cost.UnmeteredCalls+cost.PartialCalls == 0 {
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
	total.USD = new(AddDollars(*total.USD, *more.USD))
}

// AddDollars rounds the sum far below any price, so that it prints without floating point's noise.
func AddDollars(a, b float64) float64 { return math.Round((a+b)*1e12) / 1e12 }

// CutShort is the Partial of a call whose reply did not come to its end.
const CutShort = "the reply was cut short"

// Budgeted is what the call counts for under a budget.
func (c Call) Budgeted() float64 { return max(*cmp.Or(c.USD, new(0.0)), c.Estimate) }

// CallError is how a call failed.
type CallError struct {
	Kind CallErrorKind `json:"kind"`
	// Message names the provider, and has its own words.
	Message string `json:"message"`
}

// CallErrorKind says whether trying again could help.
type CallErrorKind string

// The kinds.
const (
	// Outage is a rate limit, a server's error, a lost connection, or a reply that is no answer.
	Outage CallErrorKind = "outage"
	// Denied is a wrong key, no credit or an unknown model, which every later call would meet too.
	Denied CallErrorKind = "denied"
	// Rejected is any other refusal of the request as it was put, such as of a setting that the model lacks.
	Rejected CallErrorKind = "rejected"
)
