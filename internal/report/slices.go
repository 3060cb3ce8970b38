package report

import (
	"cmp"
	"maps"
	"slices"

	"trapstreet/internal/stats"
)

// mostSlices limits the tags of a run, and the names of its scores, that are summed up.
const mostSlices = 10_000

// Slice is the mean of the cases with one tag, or of one of the judge's named scores.
type Slice struct {
	Score    float64     `json:"score"`
	Interval *[2]float64 `json:"interval"`
	Cases    int         `json:"cases"`
}

// Slices are slices by their names.
type Slices map[string]Slice

// WeakestFirst lists the names.
func (s Slices) WeakestFirst(direction Direction) []string {
	return slices.SortedFunc(maps.Keys(s), func(a, b string) int {
		order := cmp.Compare(s[a].Score, s[b].Score)
		if direction == LowerIsBetter {
			order = -order
		}
		return cmp.Or(order, s[b].Cases-s[a].Cases, cmp.Compare(a, b))
	})
}

// NamedScores yields the numbers that the judge gave under "scores".
func (c CaseResult) NamedScores(yield func(name string, score float64) bool) {
	if c.JudgeFailed() || c.Fault != "" {
		return
	}
	if scores := c.Metrics.Get("scores"); scores.IsObject() {
		for name, value := range scores.Members() {
			if score, ok := AsScore(value); ok && !yield(name, score) {
				return
			}
		}
	}
}

// taggedScores yields the case's counted score for each of its tags.
func (c CaseResult) taggedScores(yield func(tag string, score float64) bool) {
	if len(c.Tags) == 0 {
		return
	}
	score, counted := c.CountedScore()
	for _, tag := range c.Tags {
		if !counted || !yield(tag, score) {
			return
		}
	}
}

// ByTag returns the scores of each tag's cases that are evidence. It is nil when there are too many tags.
func (g Group) ByTag() map[string]Scores { return g.sliced(CaseResult.taggedScores, true) }

// ByNamedScore is ByTag for the judge's named scores.
func (g Group) ByNamedScore() map[string]Scores { return g.sliced(CaseResult.NamedScores, true) }

// sliced returns each slice's scores, in which a case's repeats are averaged. It is nil when there are too many slices.
func (g Group) sliced(scoresOf func(CaseResult, func(string, float64) bool), evidenceOnly bool) map[string]Scores {
	byName := map[string]*attempts{}
	for _, r := range g {
		for _, c := range r.Cases {
			if r.Summary.CasesJudged == 0 || evidenceOnly && !r.IsEvidence(c) {
				continue
			}
			scoresOf(c, func(name string, score float64) bool {
				if byName[name] == nil {
					byName[name] = newAttempts()
				}
				byName[name].add(c.ID, score)
				return len(byName) <= mostSlices
			})
			if len(byName) > mostSlices {
				return nil
			}
		}
	}
	sliced := make(map[string]Scores, len(byName))
	for name, each := range byName {
		sliced[name] = each.means()
	}
	return sliced
}

func summarizeSlices(sliced map[string]Scores) (summed Slices) {
	if len(sliced) > 0 {
		summed = make(Slices, len(sliced))
	}
	for name, scores := range sliced {
		values := scores.Values(scores.IDs)
		slice := Slice{Score: stats.Mean(values), Cases: len(values)}
		if interval, ok := stats.MeanInterval(values); ok {
			slice.Interval = interval.Bounds()
		}
		summed[name] = slice
	}
	return summed
}

func (r *Report) deriveSlices() {
	byTag := Group{r}.sliced(CaseResult.taggedScores, false)
	named := Group{r}.sliced(CaseResult.NamedScores, false)
	r.Summary.ByTag = summarizeSlices(byTag)
	r.Summary.Scores = summarizeSlices(named)
	r.Summary.TooManySlices = byTag == nil || named == nil
}
