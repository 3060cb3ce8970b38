package report

import (
	"math"

	"trapstreet/internal/stats"
)

// Where a run's score comes from.
const (
	FromGrader Text = "grader"
	FromMean   Text = "mean"
)

// agreement is how close two scores must be to count as one number, rounded differently.
// The margin keeps a difference of exactly 0.005 inside it.
const agreement = 0.005 + 1e-9

// Summary is what a run comes to.
type Summary struct {
	Score       *float64 `json:"score"`
	ScoreSource Text     `json:"score_source"`
	Complete    bool     `json:"complete"`
	CasesTotal  int      `json:"cases_total"`
	CasesJudged int      `json:"cases_judged"`
	// Interval is the 95% interval of the case mean, present when the score is that mean.
	Interval   *[2]float64 `json:"interval"`
	CostUSD    *float64    `json:"cost_usd"`
	CostSource CostSource  `json:"cost_source"`
	// SpentUSD is what this run paid, for the solution's calls and the judges', and not for replayed ones.
	SpentUSD *float64 `json:"spent_usd"`
	// Duration is the sum of the solution's durations, in seconds.
	Duration float64 `json:"duration"`

	// HasPassMark is Report.HasPassMark, for a reader of one case.
	HasPassMark    bool         `json:"has_pass_mark"`
	CasesRun       int          `json:"cases_run"`
	JudgeFailures  int          `json:"judge_failures"`
	IntervalMethod stats.Method `json:"interval_method,omitempty"`
	IntervalRough  bool         `json:"interval_rough,omitempty"`
	// GraderScore is the grader's number when the score is not, because judges failed.
	GraderScore *float64 `json:"grader_score,omitempty"`
	// CostAtLeastUSD is the known part of a cost that is not known in full.
	CostAtLeastUSD *float64 `json:"cost_at_least_usd,omitempty"`
	// These are the same two for what the judges and the grader spent, if they called a model.
	JudgeCostUSD        *float64 `json:"judge_cost_usd,omitempty"`
	JudgeCostAtLeastUSD *float64 `json:"judge_cost_at_least_usd,omitempty"`
	JudgesCalled        bool     `json:"-"`
	SpentAtLeastUSD     *float64 `json:"spent_at_least_usd,omitempty"`
	// ReplayedCalls counts the solution's calls that came from the cache. With any, Duration is not a real one.
	ReplayedCalls      int `json:"replayed_calls,omitempty"`
	JudgeReplayedCalls int `json:"judge_replayed_calls,omitempty"`
	// Latency is that of the solution's calls.
	Latency *LatencySummary `json:"latency,omitempty"`
	// Unanswered counts the cases that the model gave no whole answer to. They are in the score as they stand.
	Unanswered UnansweredCounts `json:"unanswered"`
	// Doubts counts the cases whose answer the judge may have misread.
	Doubts Doubts `json:"doubt,omitzero"`
	// Faults counts the cases that have one.
	Faults int `json:"provider_faults,omitempty"`
	// Dropped counts the cases on which the solution failed and that a mean, as the score, leaves out.
	Dropped int `json:"-"`
	// Waited is the sum of the cases' waits for rate limits, in seconds.
	Waited float64 `json:"waited,omitempty"`

	// ByTag has the mean of each tag's cases, and Scores that of each of the judge's named scores.
	ByTag  Slices `json:"by_tag,omitempty"`
	Scores Slices `json:"scores,omitempty"`
	// Labels is set when the expected values are a small set of labels.
	Labels *Labels `json:"labels,omitempty"`
	// TooManySlices is set when ByTag and Scores are empty for that reason.
	TooManySlices bool `json:"-"`
}

// Summarize derives r.Summary for a task with this many unskipped cases.
// With 0, the cases that ran are taken to be all there are.
func (r *Report) Summarize(casesTotal int) {
	s := Summary{CasesTotal: max(casesTotal, len(r.Cases)), CasesRun: len(r.Cases), HasPassMark: r.HasPassMark()}
	for _, c := range r.Cases {
		s.Duration, s.Waited = s.Duration+c.Duration, s.Waited+c.Waited
		if c.Fault != "" {
			s.Faults++
		}
		s.Unanswered.count(c.Unanswered)
		switch {
		case c.JudgeFailed():
			s.JudgeFailures++
		case c.JudgeExitCode != nil || !c.Metrics.IsNull():
			s.CasesJudged++
		}
	}
	s.Duration = Tidy(s.Duration)
	s.Waited = Tidy(s.Waited)
	r.Summary = s
	if !r.Broken() {
		r.deriveScore()
		r.deriveSlices()
		r.deriveLabels()
		r.deriveDoubts()
	}
	r.Summary.Complete = s.CasesRun == s.CasesTotal && s.JudgeFailures+s.Faults+r.Summary.Dropped == 0 && !r.GraderFailed()
	r.deriveCost()
	r.deriveJudgeCost()
	r.deriveSpent()
	r.deriveLatency()
}

// CountedScore is what a case adds to the mean: its score, or 0 when its judge or a provider failed.
func (c CaseResult) CountedScore() (float64, bool) {
	score, scored := c.Score()
	return score, scored || c.JudgeFailed() || c.Fault != "" && c.JudgeExitCode != nil
}

// CountedScores returns the counted score of each case that has one.
func (r *Report) CountedScores() []float64 {
	scores := make([]float64, 0, len(r.Cases))
	for _, c := range r.Cases {
		if score, counted := c.CountedScore(); counted {
			scores = append(scores, score)
		}
	}
	return scores
}

func (r *Report) deriveScore() {
	s := &r.Summary
	graded, hasGrade := scoreIn(r.GraderMetrics)
	if hasGrade {
		s.Score, s.ScoreSource = &graded, FromGrader
	}
	scores := r.CountedScores()
	judged := len(scores) - s.JudgeFailures
	if judged == 0 {
		return
	}

	mean := stats.Mean(scores)
	meanOfJudged := mean * (float64(len(scores)) / float64(judged))
	switch {
	case !hasGrade:
		s.Score, s.ScoreSource = &mean, FromMean
	case s.JudgeFailures > 0 && (Agree(graded, mean) || Agree(graded, meanOfJudged)):
		// A grader that drops unjudged cases would reward a solution for crashing the judge.
		s.Score, s.ScoreSource, s.GraderScore = &mean, FromMean, &graded
	}
	if !Agree(*s.Score, mean) {
		return
	}
	for _, c := range r.Cases {
		if _, counted := c.CountedScore(); !counted && c.ExitCode != 0 {
			s.Dropped++
		}
	}
	if interval, ok := stats.MeanInterval(scores); ok {
		s.Interval = interval.Bounds()
		s.IntervalMethod, s.IntervalRough = interval.Method, interval.Rough
	}
}

// Agree reports whether two scores are one number, rounded differently.
func Agree(a, b float64) bool { return math.Abs(a-b) <= agreement }

// Tidy drops the noise that adding decimals leaves, and keeps a sum within what JSON can hold.
func Tidy(sum float64) float64 {
	if math.Abs(sum) > 1e6 {
		return max(min(sum, math.MaxFloat64), -math.MaxFloat64)
	}
	return math.Round(sum*1e9) / 1e9
}
