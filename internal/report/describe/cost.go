package describe

import (
	"trapstreet/internal/base/words"
	"trapstreet/internal/report"
)

// GroupCost is what a solution's runs cost, each.
func GroupCost(s report.GroupSummary) string {
	if s.IsLocal && s.CostUSD != nil {
		return string(report.Local)
	}
	return words.Cost(s.CostUSD, s.CostAtLeastUSD)
}

// ShortCost is a run's, for a table.
func ShortCost(usd, atLeast *float64, source report.CostSource) string {
	if source == report.Local && usd != nil {
		return string(report.Local)
	}
	return words.ShortCost(usd, atLeast)
}
