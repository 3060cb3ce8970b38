package compare

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"trapstreet/internal/base/words"
	"trapstreet/internal/report"
	"trapstreet/internal/report/describe"
	"trapstreet/internal/stats"
)

// SelfAgreement is how far a judge agrees with itself when it scores the same answers again.
type SelfAgreement struct {
	// Source is the run whose answers were judged K times.
	Source string `json:"source"`
	K      int    `json:"k"`
	// Agreement is the share of Cases that got the same score each time. LeftOut had a score less than twice.
	Cases     int      `json:"cases"`
	Agreement *float64 `json:"agreement"`
	LeftOut   []string `json:"left_out"`
	// Scores has the run's score from each judging.
	Scores []*float64 `json:"scores"`
	// Disagreements have the widest first.
	Disagreements []Wavering `json:"disagreements"`
}

// Wavering is a case that got different scores.
type Wavering struct {
	ID     string    `json:"case_id"`
	Scores []float64 `json:"scores"`
}

func (w Wavering) spread() float64 { return slices.Max(w.Scores) - slices.Min(w.Scores) }

// WithItself returns nil unless the group is several judgings of one run's answers.
func WithItself(g report.Group) *SelfAgreement {
	if len(g) < 2 || slices.ContainsFunc(g, func(r *report.Report) bool { return r.Run.Origin == "" || !r.HasAnswersOf(g[0]) }) {
		return nil
	}
	a := &SelfAgreement{Source: g[0].Run.Source, K: len(g), LeftOut: []string{}, Disagreements: []Wavering{}}
	given := map[string][]float64{}
	for _, r := range g {
		a.Scores = append(a.Scores, r.Summary.Score)
		for _, c := range r.Cases {
			if score, scored := c.Score(); scored && c.Fault == "" {
				given[c.ID] = append(given[c.ID], score)
			}
		}
	}
	for _, id := range g[0].CaseIDs() {
		w := Wavering{id, given[id]}
		if len(w.Scores) < 2 {
			a.LeftOut = append(a.LeftOut, id)
			continue
		}
		a.Cases++
		if w.spread() > 0 {
			a.Disagreements = append(a.Disagreements, w)
		}
	}
	slices.SortStableFunc(a.Disagreements, func(x, y Wavering) int { return cmp.Compare(y.spread(), x.spread()) })
	if a.Cases > 0 {
		a.Agreement = new(float64(a.Cases-len(a.Disagreements)) / float64(a.Cases))
	}
	return a
}

// Agreement is how far a run's judge agrees with a person's scores.
type Agreement struct {
	Run string `json:"run"`
	// Agreement is the share of Cases with equal scores, and Interval its 95% interval.
	Cases     int        `json:"cases"`
	Agreement float64    `json:"agreement"`
	Interval  [2]float64 `json:"interval"`
	Kappa     *float64   `json:"kappa"`
	// JudgeMean and LabelMean are each side's mean, and MeanGap the mean size of their difference.
	JudgeMean float64 `json:"judge_mean"`
	LabelMean float64 `json:"label_mean"`
	MeanGap   float64 `json:"mean_absolute_difference"`
	// Rounded is set when the labels are all 0 or 1 and the judge's scores are not. Those then count as 1 from 0.5 up.
	Rounded bool `json:"rounded"`
	// LeftOut have a label, but no score from the judge.
	LeftOut []string `json:"left_out"`
	// Disagreements have the widest first.
	Disagreements []Disagreement `json:"disagreements"`
}

// Disagreement is a case that the judge and the person scored differently.
type Disagreement struct {
	ID     string  `json:"case_id"`
	Judge  float64 `json:"judge"`
	Label  float64 `json:"label"`
	Reason string  `json:"reason"`
}

// WithLabels holds the judge's scores against labels, by the ids of cases.
func WithLabels(r *report.Report, labels map[string]float64) (*Agreement, error) {
	a := &Agreement{Run: r.Run.ID, LeftOut: []string{}, Disagreements: []Disagreement{}}
	var pairs []Disagreement
	var judged, labelled, gaps []float64
	for _, c := range r.Cases {
		label, has := labels[c.ID]
		if score, scored := c.Score(); has && scored && c.Fault == "" {
			pairs = append(pairs, Disagreement{c.ID, score, label, describe.Why(c)})
			judged = append(judged, score)
			labelled = append(labelled, label)
			gaps = append(gaps, math.Abs(score-label))
		} else if has {
			a.LeftOut = append(a.LeftOut, c.ID)
		}
	}
	unitScores := stats.InUnitRange(r.CountedScores())
	switch {
	case len(pairs) == 0:
		return nil, errors.New("the judge gave no score to any case that has a mark")
	case unitScores && !stats.InUnitRange(labelled):
		return nil, fmt.Errorf("the marks go from %s to %s, and the judge's scores from 0 to 1\nput the marks on the judge's scale",
			words.Plain(slices.Min(labelled)), words.Plain(slices.Max(labelled)))
	}
	a.Cases = len(pairs)
	a.JudgeMean = stats.Mean(judged)
	a.LabelMean = stats.Mean(labelled)
	a.MeanGap = stats.Mean(gaps)
	a.Rounded = unitScores && stats.AreBinary(labelled) && !stats.AreBinary(judged)
	agreed := make([]float64, len(pairs))
	for i, pair := range pairs {
		if a.Rounded {
			judged[i] = math.Round(judged[i])
		}
		if report.Agree(judged[i], labelled[i]) { // such as 0.67 for two thirds
			agreed[i], labelled[i] = 1, judged[i]
		} else {
			a.Disagreements = append(a.Disagreements, pair)
		}
	}
	interval, _ := stats.MeanInterval(agreed)
	a.Agreement = stats.Mean(agreed)
	a.Interval = *interval.Bounds()
	if kappa, defined := stats.Kappa(judged, labelled); defined {
		a.Kappa = &kappa
	}
	slices.SortStableFunc(a.Disagreements, func(x, y Disagreement) int { return cmp.Compare(math.Abs(y.Judge-y.Label), math.Abs(x.Judge-x.Label)) })
	return a, nil
}
