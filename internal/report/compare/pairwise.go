package compare

import (
	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/report"
	"trapstreet/internal/stats"
)

// Tie is the score of an answer that is as good as the other.
const Tie = 0.5

// Pairwise is how a model chose between two runs' answers, counted for the new run.
type Pairwise struct {
	Wins    int    `json:"wins"`
	Losses  int    `json:"losses"`
	Ties    int    `json:"ties"`
	Verdict string `json:"verdict"`
	// WinRate counts a tie as half a win.
	WinRate  float64     `json:"win_rate"`
	Interval *[2]float64 `json:"interval"`
	P        float64     `json:"p_value"`
	// ByOrder counts the ties in which the two orders disagreed.
	ByOrder int `json:"decided_by_order"`
	// LongerWon and ShorterWon count the wins and losses by their winner's length, and LengthP is that of their difference.
	LongerWon  int     `json:"longer_won"`
	ShorterWon int     `json:"shorter_won"`
	LengthP    float64 `json:"length_p_value"`
	// Unjudged are the cases on which the judge failed.
	Unjudged            []string `json:"unjudged"`
	JudgeCostUSD        *float64 `json:"judge_cost_usd"`
	JudgeCostAtLeastUSD *float64 `json:"judge_cost_at_least_usd,omitempty"`

	// Comparison is of Scored with Even, which are the two runs as if those had been their scores.
	Comparison   *Comparison  `json:"-"`
	Even, Scored report.Group `json:"-"`
}

// Even returns a run in which each of some cases is a tie.
func Even(task string, cases []report.CaseResult) *report.Report {
	even := &report.Report{Run: report.RunInfo{Task: task}}
	for _, c := range cases {
		tie := jsonval.Of(map[string]float64{"score": Tie})
		even.Cases = append(even.Cases, report.CaseResult{ID: c.ID, Metrics: tie, JudgeExitCode: new(0), Cost: c.Cost, Duration: c.Duration})
	}
	even.Summarize(len(cases))
	return even
}

// NewPairwise reads a run that judged next's answers against base's.
func NewPairwise(base, next, judged *report.Report) (p *Pairwise, err error) {
	p = &Pairwise{Unjudged: []string{}, JudgeCostUSD: judged.Summary.JudgeCostUSD, JudgeCostAtLeastUSD: judged.Summary.JudgeCostAtLeastUSD}
	verdicts := map[string]report.CaseResult{}
	wanted := map[string]bool{}
	for _, c := range judged.Cases {
		verdicts[c.ID], wanted[c.ID] = c, true
	}
	even, scored := Even("", base.Only(wanted, "").Cases), Even("", next.Only(wanted, "").Cases)
	var scores, byLength []float64
	for i, c := range scored.Cases {
		verdict := verdicts[c.ID]
		score, isScored := verdict.Score()
		scored.Cases[i].Metrics = verdict.Metrics
		if !isScored || verdict.HasTrouble() {
			scored.Cases[i].Fault = report.JudgeModelFault
			p.Unjudged = append(p.Unjudged, c.ID)
			continue
		}
		scores = append(scores, score)
		if longerWon := p.count(score, verdict.Pairing()); longerWon != 0 {
			byLength = append(byLength, longerWon)
		}
	}
	scored.Summarize(len(scored.Cases))
	p.Even, p.Scored = report.Group{even}, report.Group{scored}
	if p.Comparison, err = Runs(p.Even, p.Scored); err != nil {
		return nil, err
	}
	if d := judged.Decision; d != nil && d.Verdict != report.Unclear {
		decision := *d
		decision.Base, decision.New, decision.SavedUSD = base.Title(), next.Title(), nil
		p.Comparison.Decision = &decision
	}
	p.Verdict, _ = p.Comparison.Conclusion()
	p.P, p.LengthP = p.Comparison.P, stats.SignFlip(byLength)
	p.WinRate = report.Tidy(stats.Mean(scores))
	if interval, ok := stats.MeanInterval(scores); ok {
		p.Interval = interval.Bounds()
	}
	return p, nil
}

// count returns 1 if the longer answer won, -1 if the shorter did, and otherwise 0.
func (p *Pairwise) count(score float64, pairing report.Pairing) float64 {
	switch {
	case score > Tie:
		p.Wins++
	case score < Tie:
		p.Losses++
	case pairing.ByOrder:
		p.ByOrder++
		fallthrough
	default:
		p.Ties++
	}
	switch lead := (score - Tie) * float64(pairing.Longer); {
	case lead > 0:
		p.LongerWon++
		return 1
	case lead < 0:
		p.ShorterWon++
		return -1
	}
	return 0
}
