package report

// The verdicts of a comparison.
const (
	Better  = "better"
	Worse   = "worse"
	Unclear = "unclear"
)

// Decision is what came of running two solutions until one was certainly better.
type Decision struct {
	// Verdict is about the second solution. It is Unclear when the cases ran out first.
	Verdict string `json:"verdict"`
	// Cases counts those that the evidence rests on, and Delta is their mean difference.
	Cases    int     `json:"cases"`
	Evidence float64 `json:"evidence"`
	Delta    float64 `json:"delta"`
	// Base and New name the two.
	Base string `json:"base"`
	New  string `json:"new"`
	// AtEnd is the verdict of the ordinary test, where the cases ran out first.
	AtEnd string `json:"verdict_of_all_cases,omitempty"`
	// CasesSaved counts the cases that did not run. SavedUSD is what they would have cost at the rate of those that did.
	CasesSaved int      `json:"cases_saved"`
	SavedUSD   *float64 `json:"saved_usd"`
}
