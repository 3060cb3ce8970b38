package describe

import (
	"fmt"
	"strings"
	"testing"

	"trapstreet/internal/report"
)

func TestOnlyACaseFarFromTheRestStandsOut(t *testing.T) {
	for want, calls := range map[string][]int{
		"case c4 took 40 calls and $0.40; the median case took 3 calls and $0.030": {2, 3, 3, 4, 40},
		"": {1, 1, 1, 9, 10, 11, 1},
	} {
		r := report.Report{}
		for i, n := range calls {
			r.Cases = append(r.Cases, report.CaseResult{ID: fmt.Sprint("c", i), Cost: &report.Cost{Spend: report.Spend{Calls: n, USD: new(float64(n) / 100)}}})
		}
		if got := strings.Join(outliers(&r), "\n"); got != want {
			t.Errorf("%v: %q", calls, got)
		}
	}
}

func TestLatencyIsOfAllCalls(t *testing.T) {
	r := report.Report{Cases: []report.CaseResult{{Latency: &report.Latency{RateLimited: 2, Retries: 3}}, {Latency: &report.Latency{}}, {}}}
	for i := range 100 {
		r.Cases[i%2].Latency.Add(0.5, float64(100-i))
	}
	r.Summarize(0)
	if *r.Summary.Latency.P50 != 50 || *r.Summary.Latency.P95 != 95 || *r.Summary.Latency.FirstByteP50 != 0.5 ||
		r.Summary.Latency.RateLimited != 2 {
		t.Error(Latency(r.Summary.Latency))
	}
}

func TestCallsWithoutUsageAreCounted(t *testing.T) {
	cost := report.SumCalls(nil, []report.Call{{Usage: report.Usage{Input: 5}}, {Unmetered: true}})
	if got := Calls(cost); got != "1 call, tokens: 5 in, 0 out; 1 more call with unknown tokens" {
		t.Error(got)
	}
}

func TestAnOldPriceListIsMentioned(t *testing.T) {
	for started, want := range map[string]string{"2026-03-01T00:00:00": "", "2026-03-04T00:00:00": "62 days old"} {
		r := report.Report{StartedAt: started, Run: report.RunInfo{PriceLists: []string{"own file prices.yaml", "built-in 2026-01-01"}}}
		if got := StalePrices(&r); !strings.Contains(got, want) || (got == "") != (want == "") {
			t.Errorf("%s: got %q", started, got)
		}
	}
}
