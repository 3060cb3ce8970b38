package runner

import (
	"fmt"
	"maps"
	"slices"

	"trapstreet/internal/base/words"
	"trapstreet/internal/provider/prices"
	"trapstreet/internal/provider/proxy"
	"trapstreet/internal/report"
	"trapstreet/internal/workspace"
)

// countSpending tells the budget of what the run has spent before. A call that had no price then
// gets the one that it has now.
func (r *Run) countSpending(budget *proxy.Budget) {
	if r.Report != nil {
		for _, c := range r.Report.Cases {
			budget.Add(knownDollars(c.Cost))
		}
		return
	}
	progress := r.journal.Progress()
	for _, cost := range progress.Carried {
		budget.Add(knownDollars(cost))
	}
	for _, calls := range progress.Calls {
		for i := range calls {
			r.plan.Prices.Price(&calls[i])
			budget.Count(calls[i])
		}
	}
}

func knownDollars(cost *report.Cost) float64 {
	if cost == nil {
		return 0
	}
	usd, _ := cost.Known()
	return usd
}

// describePrices records which lists priced the run, and warns of what none did.
func describePrices(run *report.RunInfo, progress *workspace.Progress, warn func(string)) {
	unpriced, unmetered := map[string]bool{}, 0
	run.PriceLists = slices.Clone(run.PriceLists)
	for _, calls := range progress.Calls {
		for _, call := range calls {
			switch {
			case call.Unmetered:
				unmetered++
			case call.USD == nil:
				unpriced[call.Model] = true
			case !slices.Contains(run.PriceLists, call.List):
				run.PriceLists = append(run.PriceLists, call.List)
			}
		}
	}
	slices.Sort(run.PriceLists)
	if len(unpriced) > 0 {
		warn("no price is known for " + words.Some(slices.Sorted(maps.Keys(unpriced))) +
			"\nbefore the next run, try tp prices update, or add it to " + prices.OwnPath())
	}
	if unmetered > 0 {
		warn(fmt.Sprintf("the usage of %d of the calls could not be read, so the cost is not known in full", unmetered))
	}
}
