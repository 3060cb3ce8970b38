package report

import (
	"maps"
	"slices"
)

func (r *Report) deriveCost() {
	total, source, whole := 0.0, Unknown, true
	for _, c := range r.Cases {
		usd, from, all := c.Dollars()
		total, whole = total+usd, whole && all
		switch {
		case from == Unknown || from == source:
		case source == Unknown, source == Local && from == Metered:
			source = from
		case source == Metered && from == Local:
		default:
			source = Mixed
		}
	}
	if usd, ok := declaredIn(r.GraderMetrics, "cost_usd_total"); ok && source == Unknown {
		total, source = usd, Declared
	}

	r.Summary.CostSource = source
	if source != Unknown {
		r.Summary.CostUSD, r.Summary.CostAtLeastUSD = exactOrAtLeast(total, whole && !r.Run.missesCalls(source))
	}
}

// missesCalls reports whether a cost that is known in this way lacks the calls that bypassed the proxy.
func (r RunInfo) missesCalls(source CostSource) bool {
	return len(r.Unmetered) > 0 && source != Declared
}

func (r *Report) deriveJudgeCost() {
	total, whole := r.GraderCost.Known()
	called := r.GraderCost != nil
	for _, c := range r.Cases {
		usd, all := c.JudgeCost.Known()
		total += usd
		whole = whole && all
		called = called || c.JudgeCost != nil
	}
	if called {
		r.Summary.JudgeCostUSD, r.Summary.JudgeCostAtLeastUSD = exactOrAtLeast(total, whole && len(r.Run.JudgeUnmetered) == 0)
	}
	r.Summary.JudgesCalled = called
}

// deriveSpent adds up what the run itself paid, for its solution and its judges.
func (r *Report) deriveSpent() {
	s := &r.Summary
	total, whole := r.GraderCost.Paid()
	if r.GraderCost != nil {
		s.JudgeReplayedCalls = r.GraderCost.ReplayedCalls
	}
	for _, c := range r.Cases {
		usd, _, all := c.Dollars()
		if c.WasReplayed() {
			usd, all = c.Cost.Paid()
			s.ReplayedCalls += c.Cost.ReplayedCalls
		}
		judging, allJudging := c.JudgeCost.Paid()
		if c.JudgeCost != nil {
			s.JudgeReplayedCalls += c.JudgeCost.ReplayedCalls
		}
		total, whole = total+usd+judging, whole && all && allJudging
	}
	if s.CostSource == Declared && s.CostUSD != nil && total == 0 && s.ReplayedCalls == 0 { // by the grader, for the whole run
		total = *s.CostUSD
	}
	if s.CostSource != Unknown || s.JudgesCalled {
		whole = whole && !r.Run.missesCalls(s.CostSource) && len(r.Run.JudgeUnmetered) == 0
		s.SpentUSD, s.SpentAtLeastUSD = exactOrAtLeast(max(total-r.Run.CarriedUSD, 0), whole)
	}
}

func exactOrAtLeast(usd float64, whole bool) (exact, atLeast *float64) {
	usd = Tidy(usd)
	switch {
	case whole:
		return &usd, nil
	case usd > 0:
		return nil, &usd
	default:
		return nil, nil
	}
}

// Tokens adds up the tokens and calls of all cases.
func (r *Report) Tokens() *Cost {
	total := &Cost{}
	for _, c := range r.Cases {
		if c.Cost != nil {
			total.AddCounts(c.Cost.Spend)
			total.UnmeteredCalls += c.Cost.UnmeteredCalls
		}
	}
	return total
}

// Models names the models that the solution declares, or else those that it was seen to call.
func (r *Report) Models() []string {
	if len(r.Profile.Model) > 0 {
		return r.Profile.Model
	}
	seen := map[string]bool{}
	for _, c := range r.Cases {
		if c.Cost != nil {
			for _, part := range c.Cost.ByModel {
				seen[string(part.Model)] = true
			}
		}
	}
	delete(seen, "")
	return slices.Sorted(maps.Keys(seen))
}
