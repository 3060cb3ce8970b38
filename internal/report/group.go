package report

import (
	"cmp"
	"encoding/json"
	"slices"

	"trapstreet/internal/stats"
)

// Group is the repeats of one solution on one task. A single run is a group of one.
type Group []*Report

// ParseGroup reads a report, or the list of them that tp run prints for repeats.
func ParseGroup(text []byte) (Group, error) {
	single, err := Parse(text)
	if err == nil {
		return Group{single}, nil
	}
	var listed struct{ Reports []json.RawMessage }
	if json.Unmarshal(text, &listed) != nil || len(listed.Reports) == 0 {
		return nil, err
	}
	group := make(Group, len(listed.Reports))
	for i, each := range listed.Reports {
		if group[i], err = Parse(each); err != nil {
			return nil, err
		}
	}
	return group, nil
}

// Name is that of the solution, as far as the reports tell.
func (g Group) Name() string { return g[0].Title() }

// GroupSummary is what a group comes to. Cost and time are those of one run, on average.
type GroupSummary struct {
	Solution string      `json:"solution_name"`
	Task     string      `json:"task,omitempty"`
	Variant  Variant     `json:"variant,omitempty"`
	Note     string      `json:"note,omitempty"`
	Runs     []string    `json:"runs"`
	K        int         `json:"k"`
	Cases    int         `json:"cases"`
	Score    *float64    `json:"score"`
	Interval *[2]float64 `json:"interval"`
	PassAtK  *float64    `json:"pass_at_k"`
	PassHatK *float64    `json:"pass_hat_k"`
	Flaky    []string    `json:"flaky"`
	CostUSD  *float64    `json:"cost_usd"`
	Duration float64     `json:"duration"`
	// PassAt has pass@k for each usual k up to K, and for K.
	PassAt map[int]float64 `json:"pass_at,omitempty"`
	// CostAtLeastUSD is the known part of a cost that is not known in full.
	CostAtLeastUSD *float64 `json:"cost_at_least_usd,omitempty"`
	// Replayed is set when calls came from the cache, so that Duration is not a real one.
	Replayed bool `json:"replayed,omitempty"`
	// Unanswered and Doubts count the attempts of all the runs.
	Unanswered UnansweredCounts `json:"unanswered,omitzero"`
	Doubts     Doubts           `json:"doubt,omitzero"`
	// Incomparable is the answer of WhyIncomparable.
	Incomparable string `json:"incomparable,omitempty"`
	// ByTag and Scores are as in a run's summary, and MacroF1 is the mean of the runs'.
	ByTag   Slices   `json:"by_tag,omitempty"`
	Scores  Slices   `json:"scores,omitempty"`
	MacroF1 *float64 `json:"macro_f1,omitempty"`
	// Jobs is how many cases ran at a time, which bears on Duration. It is 0 where that followed the models.
	Jobs int `json:"-"`
	// IsLocal is set when its models ran on the machine itself.
	IsLocal bool `json:"-"`
}

// usualKs are those that papers give pass@k for.
var usualKs = []int{1, 2, 4, 5, 8, 10, 16, 20, 32, 50, 64, 100}

func (a attempts) passAt(repeats int) map[int]float64 {
	byK := map[int]float64{}
	for _, k := range append(slices.Clip(usualKs), repeats) {
		if k > repeats {
			continue
		}
		var sum float64
		for _, id := range a.ids {
			passed := slices.DeleteFunc(slices.Clone(a.byCase[id]), func(score float64) bool { return score < 1 })
			sum += stats.PassAt(k, len(a.byCase[id]), len(passed))
		}
		byK[k] = Tidy(sum / float64(len(a.ids)))
	}
	return byK
}

// Summary sums the group up.
func (g Group) Summary() GroupSummary {
	attempts := g.attempts(false)
	s := GroupSummary{Solution: g.Name(), Task: g[0].TaskName(), K: len(g), Cases: len(g[0].Cases), Flaky: []string{}}
	if !g[0].Run.AutoJobs {
		s.Jobs = g[0].Run.Jobs
	}
	s.IsLocal = g[0].Summary.CostSource == Local
	s.Variant, s.Note = g[0].Run.Variant, g[0].Run.Note
	for _, r := range g {
		s.Runs = append(s.Runs, r.Run.ID)
		s.Replayed = s.Replayed || r.Summary.ReplayedCalls > 0
	}
	s.Score = g.mean(func(each Summary) *float64 { return each.Score })
	s.CostUSD = g.mean(func(each Summary) *float64 { return each.CostUSD })
	if s.CostUSD == nil {
		_, s.CostAtLeastUSD = exactOrAtLeast(*g.mean(func(each Summary) *float64 {
			return cmp.Or(each.CostUSD, each.CostAtLeastUSD, new(0.0))
		}), false)
	}
	s.Incomparable = g.WhyIncomparable()
	s.Unanswered = g.Unanswered()
	s.Doubts = g.Doubts()
	s.ByTag, s.Scores = g[0].Summary.ByTag, g[0].Summary.Scores
	if len(g) > 1 {
		s.ByTag = summarizeSlices(g.sliced(CaseResult.taggedScores, false))
		s.Scores = summarizeSlices(g.sliced(CaseResult.NamedScores, false))
	}
	s.MacroF1 = g.mean(func(each Summary) *float64 {
		if each.Labels == nil {
			return nil
		}
		return &each.Labels.MacroF1
	})
	s.Duration = Tidy(*g.mean(func(each Summary) *float64 { return &each.Duration }))
	if len(attempts.ids) == 0 {
		return s
	}
	var means []float64
	var passedOnce, passedAlways float64
	for _, id := range attempts.ids {
		each := attempts.byCase[id]
		means = append(means, stats.Mean(each))
		if slices.Max(each) >= 1 {
			passedOnce++
		}
		if slices.Min(each) >= 1 {
			passedAlways++
		}
		if slices.Min(each) != slices.Max(each) {
			s.Flaky = append(s.Flaky, id)
		}
	}
	if cases := float64(len(means)); !slices.ContainsFunc(g, func(r *Report) bool { return !r.HasPassMark() }) {
		s.PassAtK = new(passedOnce / cases)
		s.PassHatK = new(passedAlways / cases)
		s.PassAt = attempts.passAt(len(g))
	}
	if interval, ok := stats.MeanInterval(means); ok && s.Score != nil && Agree(*s.Score, stats.Mean(means)) {
		s.Interval = interval.Bounds()
	}
	return s
}

// JudgeCost adds up what the judges and graders of all the runs spent, and says whether any called a model.
func (g Group) JudgeCost() (usd, atLeast *float64, called bool) {
	total, whole := 0.0, true
	for _, r := range g {
		s := r.Summary
		total += *cmp.Or(s.JudgeCostUSD, s.JudgeCostAtLeastUSD, new(0.0))
		whole = whole && (s.JudgeCostUSD != nil || !s.JudgesCalled)
		called = called || s.JudgesCalled
	}
	usd, atLeast = exactOrAtLeast(total, whole)
	return usd, atLeast, called
}

// mean averages a figure over the runs. It is nil when any of them lacks it.
func (g Group) mean(figure func(Summary) *float64) *float64 {
	values := make([]float64, len(g))
	for i, r := range g {
		value := figure(r.Summary)
		if value == nil {
			return nil
		}
		values[i] = *value
	}
	return new(stats.Mean(values))
}

// LeftOut lists the cases that have attempts, but none that is evidence.
func (g Group) LeftOut() []string {
	return Scores{IDs: g.attempts(false).ids}.NotIn(g.Scores())
}

// SummaryOver is Summary with the cost and time of these cases alone, each the mean of its attempts.
func (g Group) SummaryOver(ids []string) GroupSummary {
	s := g.Summary()
	if !slices.ContainsFunc(g, func(r *Report) bool { return len(r.Cases) != len(ids) || r.Summary.Faults > 0 }) {
		return s // with any cost that the grader declared
	}
	dollars, seconds := map[string][]float64{}, map[string][]float64{}
	for _, id := range ids {
		seconds[id] = nil
	}
	known, whole := false, true
	for _, r := range g {
		for _, c := range r.Cases {
			if _, wanted := seconds[c.ID]; wanted && r.IsEvidence(c) {
				usd, source, all := c.Dollars()
				dollars[c.ID] = append(dollars[c.ID], usd)
				seconds[c.ID] = append(seconds[c.ID], c.Duration)
				known = known || source != Unknown
				whole = whole && all && !r.Run.missesCalls(source)
			}
		}
	}
	var usd, duration float64
	for _, id := range ids {
		usd += stats.Mean(dollars[id])
		duration += stats.Mean(seconds[id])
	}
	s.CostUSD, s.CostAtLeastUSD = exactOrAtLeast(usd, known && whole)
	s.Duration = Tidy(duration)
	return s
}
