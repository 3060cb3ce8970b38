package runner

import (
	"fmt"
	"maps"
	"slices"

	"trapstreet/internal/base/words"
	"trapstreet/internal/config"
	"trapstreet/internal/provider/prices"
	"trapstreet/internal/provider/proxy"
	"trapstreet/internal/report"
	"trapstreet/internal/report/describe"
	"trapstreet/internal/workspace"
)

// countSpending tells the budget of what the run has spent before. A call that had no price then
// gets the one that it has now. Answers that are only judged again were paid for by another run.
func (r *Run) countSpending(budget *proxy.Budget) {
	add := func(cost *report.Cost) {
		usd, _ := cost.Paid()
		budget.Add(usd)
	}
	if r.Report != nil {
		add(r.Report.GraderCost)
		for _, c := range r.Report.Cases {
			add(c.Cost)
			add(c.JudgeCost)
		}
		return
	}
	count := func(byCase map[string]*workspace.Spending) {
		for _, spending := range byCase {
			if r.plan.Solver != nil {
				add(spending.Carried)
			}
			for i := range spending.Calls {
				r.plan.Prices.Price(&spending.Calls[i])
				if !spending.Calls[i].Replayed {
					budget.Count(spending.Calls[i])
				}
			}
		}
	}
	count(r.journal.Progress().Solving)
	count(r.journal.Progress().Judging)
}

// describeSpending records which lists priced the run, and warns of all that keeps its cost from being known.
func (r *Run) describeSpending(result *report.Report, warn func(string)) {
	progress := r.journal.Progress()
	lists := slices.Concat(describeCalls(progress.Solving, "", warn), describeCalls(progress.Judging, "judges' ", warn))
	result.Run.PriceLists = union(result.Run.PriceLists, lists)
	if stale := describe.StalePrices(result); stale != "" && len(lists) > 0 {
		warn(stale)
	}
	result.Run.CarriedUSD = 0
	for _, spending := range slices.Concat(slices.Collect(maps.Values(progress.Solving)), slices.Collect(maps.Values(progress.Judging))) {
		if usd, _ := spending.Carried.Paid(); r.Header.Run.Source != "" {
			result.Run.CarriedUSD = report.AddDollars(result.Run.CarriedUSD, usd)
		}
	}
	called := slices.ContainsFunc(result.Cases, func(c report.CaseResult) bool { return c.Cost != nil })
	if r.plan.Settings.Budget > 0 && r.plan.Solver != nil && !called {
		warn("no call of the solution to a model was seen, so the budget did not limit it\n" +
			"only calls that go by the providers' variables, such as OPENAI_BASE_URL, are metered")
	}
}

// describeCalls returns the lists that priced the calls.
func describeCalls(byCase map[string]*workspace.Spending, whose string, warn func(string)) (lists []string) {
	unpriced, partial := map[string]bool{}, map[string]int{}
	for _, spending := range byCase {
		for _, call := range spending.Calls {
			switch {
			case call.Local:
				continue
			case call.Partial != "":
				partial[call.Partial]++
			case call.Unmetered:
				partial["the usage could not be read"]++
			}
			if call.USD == nil && !call.Unmetered {
				unpriced[call.Model] = true
			} else if call.USD != nil && !slices.Contains(lists, call.List) {
				lists = append(lists, call.List)
			}
		}
	}
	if len(unpriced) > 0 {
		warn("no price is known for " + words.Some(slices.Sorted(maps.Keys(unpriced))) + ", so the " + whose + "cost is not known in full" +
			"\nbefore the next run, try tp prices update, or add it to " + prices.OwnPath())
	}
	for _, why := range slices.Sorted(maps.Keys(partial)) {
		warn(fmt.Sprintf("the %scost is not known in full: for %s, %s", whose, words.Count(partial[why], "call"), why))
	}
	return lists
}

// warnOfStandIns explains a solution that called no model through the proxy. With the network it may have sent a stand-in straight to a provider.
func (r *Run) warnOfStandIns(result *report.Report, standIns []string, warn func(string)) {
	called := slices.ContainsFunc(result.Cases, func(c report.CaseResult) bool { return c.Cost != nil })
	crashed := slices.ContainsFunc(result.Cases, func(c report.CaseResult) bool { return c.ExitCode != 0 })
	// A solution may catch the provider's refusal, and then gets nothing right.
	hopeless := len(result.Cases) > 1 && len(result.Failures()) == len(result.Cases)
	if r.Header.Run.Sandbox != config.SandboxOn || len(standIns) == 0 || called || !crashed && !hopeless {
		return
	}
	warn("no call to a model was seen, and in the sandbox " + words.Some(standIns) + " is a stand-in that works only through the proxy\n" +
		"if the solution calls its provider by an address of its own, add --pass-env " + standIns[0])
}
