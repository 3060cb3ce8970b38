// Package rank turns runs into the rows of a leaderboard. It is pure: runs in, rows out.
package rank

import (
	"fmt"
	"strings"
	"time"

	"trapstreet/internal/base/words"
	"trapstreet/internal/report"
	"trapstreet/internal/report/describe"
	"trapstreet/internal/stats"
)

// Submission is what a board needs to know of a run. Databases hold it as JSON, so its keys are fixed.
type Submission struct {
	ID string `json:"id"`
	// LocalID, Source and Origin are ids in the submitter's workspace, as in report.Run.
	LocalID   string    `json:"local_id,omitempty"`
	Source    string    `json:"source,omitempty"`
	Origin    string    `json:"origin,omitempty"`
	Started   time.Time `json:"started"`
	Submitted time.Time `json:"submitted"`
	// Published is set once anyone may read the run, should its task be public. It is stored beside the JSON.
	Published bool `json:"-"`

	Score    *float64    `json:"score"`
	Interval *[2]float64 `json:"interval,omitempty"`
	// Unranked says why the run cannot rank, and is empty when it can.
	Unranked string `json:"unranked,omitempty"`
	// Outdated is set while the run waits to be graded on its task's new answers. It is then unranked.
	Outdated bool `json:"outdated,omitempty"`
	// Unjudged counts the cases that a ranked run has as 0 because their judge failed.
	Unjudged   int                     `json:"unjudged,omitempty"`
	Retries    int                     `json:"retries,omitempty"`
	Unanswered report.UnansweredCounts `json:"unanswered,omitzero"`
	// Uncommitted is set when the solution is not anchored. Its Note may then be all that tells it from another.
	Uncommitted bool   `json:"uncommitted,omitempty"`
	Note        string `json:"note,omitempty"`
	// NoCode is set for answers that were graded on site, and came with no solution at all.
	NoCode bool `json:"no_code,omitempty"`
	// Unpublished is set in the run that a row shows. It counts those of its account that were graded for this
	// board and kept off it, as the median says little of a row whose sender has picked its runs.
	Unpublished int `json:"unpublished,omitempty"`
	// Entries is set there too. It counts all that its account has entered to be run on site.
	Entries int `json:"entries,omitempty"`

	CostUSD        *float64          `json:"cost_usd,omitempty"`
	CostAtLeastUSD *float64          `json:"cost_at_least_usd,omitempty"`
	CostSource     report.CostSource `json:"cost_source"`
	Tokens         int64             `json:"tokens,omitempty"`
	Seconds        float64           `json:"seconds"`
	// Replayed is set when calls came from a cache, so that Seconds is not a real time.
	Replayed bool   `json:"replayed,omitempty"`
	Model    string `json:"model,omitempty"`
	// Metrics are name and value of the short ones, for a board that has no ranking.
	Metrics [][2]string `json:"metrics,omitempty"`
}

// Outdate takes a run out of the ranking until it has been graded again.
func (s *Submission) Outdate() {
	s.Outdated = true
	s.Unranked = "its score is from before the task's answers changed, and it waits to be graded again"
}

// DescribeTime writes the run's latency.
func (s Submission) DescribeTime() string { return describe.Time(s.Seconds, s.Replayed) }

// What a board has room for.
const (
	// TopRows are compared with the leader, and shown in a grid.
	TopRows       = 20
	MostMetrics   = 6
	longestMetric = 32
	longestName   = 100
)

// FromReport describes a summarised report, on a task where scores go in this direction.
func FromReport(r *report.Report, direction report.Direction) Submission {
	s, tokens := r.Summary, r.Tokens()
	started, _ := report.ParseTimestamp(r.StartedAt)
	run := Submission{
		LocalID: words.Short(r.Run.ID, longestName), Source: words.Short(r.Run.Source, longestName),
		Origin: words.Short(r.Run.Origin, longestName), Started: started.UTC(),
		Score: s.Score, Interval: s.Interval, Unranked: r.WhyIncomparable(direction, s.CasesTotal), Retries: r.Run.Retries,
		Unanswered:  s.Unanswered,
		Uncommitted: !r.Provenance.Solution.Anchored(), Note: words.Short(r.Run.Note, longestName),
		CostUSD: s.CostUSD, CostAtLeastUSD: s.CostAtLeastUSD, CostSource: s.CostSource,
		Tokens:  tokens.PromptTokens + tokens.CompletionTokens + tokens.CacheReadTokens + tokens.CacheWriteTokens,
		Seconds: s.Duration, Replayed: s.ReplayedCalls > 0, Model: words.Short(strings.Join(r.Models(), ", "), longestName),
	}
	if run.Unranked == "" {
		run.Unjudged = s.JudgeFailures
	}
	return run
}

// ShortMetrics takes the grader's metrics, or those of a run's only case, or else the means of the cases' numbers.
func ShortMetrics(r *report.Report) [][2]string {
	metrics := r.GraderMetrics
	if metrics.IsNull() && len(r.Cases) == 1 {
		metrics = r.Cases[0].Metrics
	} else if metrics.IsNull() {
		return meanMetrics(r.Cases)
	}
	var short [][2]string
	for name, value := range metrics.Members() {
		text := value.Text()
		isScalar := value.IsString() || !strings.ContainsAny(text, "[{")
		if isScalar && !value.IsNull() && len(text) <= longestMetric && len(name) <= longestMetric && len(short) < MostMetrics {
			short = append(short, [2]string{name, text})
		}
	}
	return short
}

// meanMetrics says so where a mean is over only some of the cases.
func meanMetrics(cases []report.CaseResult) (means [][2]string) {
	var names []string
	values := map[string][]float64{}
	for _, c := range cases {
		for name, value := range c.Metrics.Members() {
			number, isNumber := report.AsScore(value)
			if isNumber && values[name] == nil && len(name) <= longestMetric && len(names) < MostMetrics {
				names = append(names, name)
				values[name] = []float64{}
			}
			if isNumber && values[name] != nil {
				values[name] = append(values[name], number)
			}
		}
	}
	for _, name := range names {
		text := words.Plain(stats.Mean(values[name]))
		if count := len(values[name]); count < len(cases) {
			text += fmt.Sprintf(" (%d of %d cases)", count, len(cases))
		}
		means = append(means, [2]string{"mean " + name, text})
	}
	return means
}
