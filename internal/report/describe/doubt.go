package describe

import (
	"strings"

	"trapstreet/internal/base/words"
	"trapstreet/internal/report"
)

// Doubts says how often the judge may have misread, and how far that could move the score. It is empty when it was always sure.
func Doubts(d report.Doubts) string {
	var counts []string
	if d.Guessed > 0 {
		counts = append(counts, "had to guess the answer in "+words.Count(d.Guessed, "case"))
	}
	if d.NotFound > 0 {
		counts = append(counts, "found no answer in "+words.Count(d.NotFound, "case"))
	}
	if counts == nil {
		return ""
	}
	text := "the judge " + strings.Join(counts, ", and ")
	if d.Range != nil {
		text += ", so the score could be " + words.Score(&d.Range[0]) + " to " + words.Score(&d.Range[1])
	}
	return text
}

// GroupRemarks say what to know of a solution's answers before trusting its score.
func GroupRemarks(s report.GroupSummary) []string {
	remarks := UnansweredRemarks(s.Unanswered)
	if doubts := Doubts(s.Doubts); doubts != "" {
		remarks = append(remarks, doubts)
	}
	return remarks
}
