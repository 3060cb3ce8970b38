package describe

import (
	"cmp"
	"fmt"
	"slices"

	"trapstreet/internal/base/words"
	"trapstreet/internal/report"
	"trapstreet/internal/stats"
)

// A case stands out when it takes timesTheMedian times the median, and also twice what nine cases in ten stay under.
const (
	timesTheMedian = 4
	leastMoreCalls = 4
	mostOutliers   = 3
)

// outliers says which cases took far more calls or money than the rest.
func outliers(r *report.Report) (remarks []string) {
	type use struct {
		id         string
		calls, usd float64
	}
	var uses []use
	var calls, dollars []float64
	for _, c := range r.Cases {
		if c.Cost.WasMetered() {
			usd, _ := c.Cost.Known()
			uses = append(uses, use{c.ID, float64(c.Cost.Made()), usd})
			calls = append(calls, uses[len(uses)-1].calls)
			dollars = append(dollars, usd)
		}
	}
	if len(uses) < 3 {
		return nil
	}
	usual := func(values []float64) (median, bound float64) {
		slices.Sort(values)
		median = stats.Percentile(values, 0.5)
		return median, max(timesTheMedian*median, 2*values[len(values)-1-max(len(values)/10, min(len(values)/3, 2))])
	}
	medianCalls, callsBound := usual(calls)
	medianUSD, usdBound := usual(dollars)
	uses = slices.DeleteFunc(uses, func(u use) bool {
		return u.calls < max(callsBound, medianCalls+leastMoreCalls) && (u.usd < usdBound || medianUSD == 0)
	})
	slices.SortStableFunc(uses, func(a, b use) int { return cmp.Or(cmp.Compare(b.usd, a.usd), cmp.Compare(b.calls, a.calls)) })
	took := func(calls, usd float64) string {
		if medianUSD == 0 {
			return words.Count(int(calls), "call")
		}
		return words.Count(int(calls), "call") + " and " + words.Dollars(usd)
	}
	for _, u := range uses[:min(len(uses), mostOutliers)] {
		remarks = append(remarks, fmt.Sprintf("case %s took %s; the median case took %s", words.Short(u.id, 60), took(u.calls, u.usd), took(medianCalls, medianUSD)))
	}
	if more := len(uses) - mostOutliers; more > 0 {
		remarks = append(remarks, words.Count(more, "more case")+" also took far more than the rest")
	}
	return remarks
}
