package prices

import (
	"math"
	"slices"

	"trapstreet/internal/report"
)

// Sum adds calls to a case's cost so far. It returns nil when there is neither.
func Sum(earlier *report.Cost, calls []Call) *report.Cost {
	if len(calls) == 0 {
		return earlier
	}
	cost := &report.Cost{ByModel: []report.ModelCost{}}
	if earlier != nil {
		cost.ByModel = append(cost.ByModel, earlier.ByModel...)
		cost.UnmeteredCalls = earlier.UnmeteredCalls
	}
	for _, call := range calls {
		if call.Unmetered {
			cost.UnmeteredCalls++
			continue
		}
		i := slices.IndexFunc(cost.ByModel, func(m report.ModelCost) bool {
			return m.Provider == call.Provider && string(m.Model) == call.Model
		})
		if i < 0 {
			i = len(cost.ByModel)
			cost.ByModel = append(cost.ByModel, report.ModelCost{
				Provider: call.Provider, Model: report.Text(call.Model), Spend: report.Spend{USD: new(0.0)},
			})
		}
		add(&cost.ByModel[i].Spend, report.Spend{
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
func add(total *report.Spend, more report.Spend) {
	total.AddCounts(more)
	if total.USD == nil || more.USD == nil {
		total.USD = nil
		return
	}
	total.USD = new(math.Round((*total.USD+*more.USD)*1e12) / 1e12)
}
