package compare

import (
	"slices"

	"trapstreet/internal/report"
	"trapstreet/internal/stats"
)

// Likeness is how a solution compares with the leader. It is empty for one that differs for certain.
type Likeness string

// Runs gives no verdict for Alike and TooFewCases. It gives one for DiffersAlone.
const (
	// Alike means that any difference is small.
	Alike Likeness = "alike"
	// TooFewCases means that a large difference is possible too.
	TooFewCases Likeness = "too_few_cases"
	// DiffersAlone means a difference that is significant by itself, and not after Holm's correction.
	DiffersAlone Likeness = "differs_alone"
)

// largeDifference is a share of the scores' range.
const largeDifference = 0.25

// IsUnclear reports whether a comparison of the two gives no verdict.
func (l Likeness) IsUnclear() bool { return l == Alike || l == TooFewCases }

// AgainstLeader compares each other solution with the leader.
func AgainstLeader(leader report.Scores, others []report.Scores) []Likeness {
	p := make([]float64, len(others))
	likeness := make([]Likeness, len(others))
	for i, other := range others {
		ids, differences, unitScores := pairScores(leader, other)
		if len(ids) == 0 { // with nothing to compare, nothing is claimed
			continue
		}
		scores := append(leader.Values(ids), other.Values(ids)...)
		span := 1.0
		if !unitScores {
			span = slices.Max(scores) - slices.Min(scores)
		}
		interval, known := stats.DifferenceInterval(differences, unitScores)
		p[i] = stats.SignFlip(differences)
		switch {
		case p[i] < stats.Significance:
			likeness[i] = DiffersAlone
		case !known || len(ids) < stats.FewestDiffering || max(-interval.Low, interval.High) > largeDifference*span:
			likeness[i] = TooFewCases
		default:
			likeness[i] = Alike
		}
	}
	for i, adjusted := range stats.Holm(p) {
		if adjusted < stats.Significance {
			likeness[i] = ""
		}
	}
	return likeness
}
