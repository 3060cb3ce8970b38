package report

import "trapstreet/internal/stats"

// Doubt says why a judge may have misread an answer. It prints that under "doubt".
type Doubt string

// The reasons.
const (
	// Guessed is for an answer that has several parts which could be meant.
	Guessed Doubt = "guessed"
	// NotFound is for one in which the judge could tell no such part.
	NotFound Doubt = "not_found"
)

// Doubt is empty for a case whose judge was sure.
func (c CaseResult) Doubt() Doubt {
	said := c.Metrics.Get("doubt")
	if !said.IsString() || c.Fault != "" || c.JudgeFailed() {
		return ""
	}
	if doubt := Doubt(said.Text()); doubt == Guessed || doubt == NotFound {
		return doubt
	}
	return ""
}

// Doubts counts the cases whose judge had one.
type Doubts struct {
	Guessed  int `json:"guessed"`
	NotFound int `json:"not_found"`
	// Range is the score if all of them were 0, and if all were 1. It is there when the score is a mean of such marks.
	Range *[2]float64 `json:"score_range"`
}

// Total counts them all.
func (d Doubts) Total() int { return d.Guessed + d.NotFound }

func (r *Report) deriveDoubts() {
	d := &r.Summary.Doubts
	var held float64
	for _, c := range r.Cases {
		switch c.Doubt() {
		case Guessed:
			d.Guessed++
		case NotFound:
			d.NotFound++
		default:
			continue
		}
		score, _ := c.CountedScore()
		held += score
	}
	if d.Total() == 0 || r.Summary.Interval == nil {
		return
	}
	if scores := r.CountedScores(); stats.InUnitRange(scores) {
		cases := float64(len(scores))
		low := max(stats.Mean(scores)-held/cases, 0)
		d.Range = &[2]float64{Tidy(low), Tidy(min(low+float64(d.Total())/cases, 1))}
	}
}

// Doubts adds up the counts of all the runs, and averages their ranges.
func (g Group) Doubts() (all Doubts) {
	for _, r := range g {
		all.Guessed += r.Summary.Doubts.Guessed
		all.NotFound += r.Summary.Doubts.NotFound
	}
	end := func(which int) *float64 {
		return g.mean(func(s Summary) *float64 {
			switch {
			case s.Doubts.Total() == 0:
				return s.Score
			case s.Doubts.Range == nil:
				return nil
			default:
				return &s.Doubts.Range[which]
			}
		})
	}
	if low, high := end(0), end(1); all.Total() > 0 && low != nil && high != nil {
		all.Range = &[2]float64{*low, *high}
	}
	return all
}
