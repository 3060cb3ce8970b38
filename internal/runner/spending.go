package runner

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"trapstreet/internal/base/words"
	"trapstreet/internal/env/proc"
	"trapstreet/internal/provider/prices"
	"trapstreet/internal/provider/proxy"
	"trapstreet/internal/report"
	"trapstreet/internal/workspace"
)

// startMeter points the solution at a proxy of its own, unless metering is off.
func (b *bench) startMeter(budget *proxy.Budget) (err error) {
	if b.proxy != nil || b.solver == nil || b.settings.IsUnmetered() {
		return nil
	}
	if b.proxy, err = proxy.Start(b.solver.env.Get, b.book, budget, b.ui.Warn); err == nil {
		b.solver.env = slices.Clip(b.solver.env.Without(b.proxy.Variables()...))
	}
	return err
}

// metered runs a solution with its calls journalled. One that the budget cuts short has no result.
func (r *Run) metered(ctx context.Context, procs *proc.Supervisor, caseID string, spec proc.Spec) (proc.Result, error) {
	if r.proxy == nil {
		return procs.Run(ctx, spec)
	}
	ctx, cutShort := context.WithCancelCause(ctx)
	defer cutShort(nil)
	tab := r.proxy.Open(func(call report.Call) {
		entry := workspace.Entry{Event: workspace.Spent, Case: caseID, Call: &call}
		if err := r.note(entry); err != nil {
			r.journal.ReleaseReserve()
			_ = r.note(entry)
			cutShort(err)
		}
	}, cutShort)
	spec.Env = append(spec.Env, tab.Env...)
	result, err := procs.Run(ctx, spec)
	tab.Close()
	if cause := context.Cause(ctx); cause != nil && (err != nil || r.interrupted.Err() == nil) {
		return result, cause
	}
	return result, err
}

// countSpending tells the budget of what the run has spent before. A call that had no price then
// gets the one that it has now.
func (r *Run) countSpending(budget *proxy.Budget) {
	if r.Report != nil {
		for _, c := range r.Report.Cases {
			budget.Add(knownDollars(c.Cost))
		}
		return
	}
	for _, cost := range r.progress.Carried {
		budget.Add(knownDollars(cost))
	}
	for _, calls := range r.progress.Calls {
		for i := range calls {
			r.book.Price(&calls[i])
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
func (r *Run) describePrices(run *report.RunInfo) {
	unpriced, unmetered := map[string]bool{}, 0
	run.PriceLists = slices.Clone(run.PriceLists)
	for _, calls := range r.progress.Calls {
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
		r.ui.Warn("no price is known for " + words.Some(slices.Sorted(maps.Keys(unpriced))) +
			"\nbefore the next run, try tp prices update, or add it to " + prices.OwnPath())
	}
	if unmetered > 0 {
		r.ui.Warn(fmt.Sprintf("the usage of %d of the calls could not be read, so the cost is not known in full", unmetered))
	}
}
