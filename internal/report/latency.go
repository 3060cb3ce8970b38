package report

import (
	"math"
	"slices"

	"trapstreet/internal/stats"
)

// Latency is how a case's calls went, as the proxy saw them. It has only calls that a provider answered in full.
type Latency struct {
	// Calls and FirstBytes have the milliseconds of each call, to its end and to its first byte.
	Calls      []float64 `json:"call_ms,omitempty"`
	FirstBytes []float64 `json:"first_byte_ms,omitempty"`
	// RateLimited counts the 429s. Retries counts the requests that were sent again, by tp or by the program.
	RateLimited int `json:"rate_limited,omitempty"`
	Retries     int `json:"retries,omitempty"`
}

// Add takes a call's times, in seconds.
func (l *Latency) Add(firstByte, whole float64) {
	l.FirstBytes = append(l.FirstBytes, math.Round(firstByte*1e4)/10)
	l.Calls = append(l.Calls, math.Round(whole*1e4)/10)
}

// LatencySummary is that of all a run's calls, in seconds. Its times are nil when no call was answered.
type LatencySummary struct {
	Calls        int      `json:"calls"`
	P50          *float64 `json:"p50"`
	P95          *float64 `json:"p95"`
	FirstByteP50 *float64 `json:"first_byte_p50"`
	FirstByteP95 *float64 `json:"first_byte_p95"`
	RateLimited  int      `json:"rate_limited"`
	Retries      int      `json:"retries"`
}

func (r *Report) deriveLatency() {
	var all Latency
	seen := false
	for _, c := range r.Cases {
		if l := c.Latency; l != nil {
			all.Calls = append(all.Calls, l.Calls...)
			all.FirstBytes = append(all.FirstBytes, l.FirstBytes...)
			all.RateLimited += l.RateLimited
			all.Retries += l.Retries
			seen = true
		}
	}
	inSeconds := func(milliseconds []float64, share float64) *float64 {
		slices.Sort(milliseconds)
		if len(milliseconds) == 0 {
			return nil
		}
		return new(Tidy(stats.Percentile(milliseconds, share) / 1000))
	}
	if seen {
		r.Summary.Latency = &LatencySummary{
			len(all.Calls), inSeconds(all.Calls, 0.5), inSeconds(all.Calls, 0.95),
			inSeconds(all.FirstBytes, 0.5), inSeconds(all.FirstBytes, 0.95), all.RateLimited, all.Retries,
		}
	}
}

// WasReplayed reports whether any of the solution's calls for the case came from the cache.
func (c CaseResult) WasReplayed() bool { return c.Cost != nil && c.Cost.ReplayedCalls > 0 }
