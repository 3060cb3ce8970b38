package report

import (
	"maps"
	"slices"

	"trapstreet/internal/stats"
)

// attempts are the scores of each case, and the cases in their order.
type attempts struct {
	ids    []string
	byCase map[string][]float64
}

func newAttempts() *attempts { return &attempts{byCase: map[string][]float64{}} }

func (a *attempts) add(id string, score float64) {
	if a.byCase[id] == nil {
		a.ids = append(a.ids, id)
	}
	a.byCase[id] = append(a.byCase[id], score)
}

func (a *attempts) means() Scores {
	scores := Scores{a.ids, make(map[string]float64, len(a.ids))}
	for id, each := range a.byCase {
		scores.ByCase[id] = stats.Mean(each)
	}
	return scores
}

// attempts gathers the group's counted scores.
func (g Group) attempts(evidenceOnly bool) *attempts {
	all := newAttempts()
	for _, r := range g {
		for _, c := range r.Cases {
			// A run in which nothing was scored says nothing, not that all was 0.
			if score, counted := c.CountedScore(); counted && r.Summary.CasesJudged > 0 && (!evidenceOnly || r.IsEvidence(c)) {
				all.add(c.ID, score)
			}
		}
	}
	return all
}

// Scores are the mean of each case's attempts.
type Scores struct {
	IDs    []string
	ByCase map[string]float64
}

// Scores averages each case's repeats, as the cases and not the attempts are what is sampled.
// Attempts that say nothing of the solution are left out.
func (g Group) Scores() Scores { return g.attempts(true).means() }

// Values returns the scores of these cases.
func (s Scores) Values(ids []string) []float64 {
	values := make([]float64, len(ids))
	for i, id := range ids {
		values[i] = s.ByCase[id]
	}
	return values
}

// Without leaves some cases out.
func (s Scores) Without(ids map[string]bool) Scores {
	kept := Scores{slices.DeleteFunc(slices.Clone(s.IDs), func(id string) bool { return ids[id] }), maps.Clone(s.ByCase)}
	maps.DeleteFunc(kept.ByCase, func(id string, _ float64) bool { return ids[id] })
	return kept
}

// NotIn lists the cases that the other lacks.
func (s Scores) NotIn(other Scores) []string {
	return slices.DeleteFunc(append([]string{}, s.IDs...), func(id string) bool {
		_, shared := other.ByCase[id]
		return shared
	})
}
