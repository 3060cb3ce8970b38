package describe

import (
	"fmt"
	"strings"

	"trapstreet/internal/base/words"
	"trapstreet/internal/report"
)

// reason is one way of giving no whole answer, with its count and its words.
type reason struct {
	why                 report.Unanswered
	count               int
	label, what, remedy string
}

func reasons(u report.UnansweredCounts) []reason {
	return []reason{
		{report.CutOff, u.CutOff, "cut off", "the reply was cut off at the output limit", "allow more tokens, as with --max-tokens"},
		{report.TooLong, u.TooLong, "too long", "the question was too long for the model", "shorten it, or take a model with a longer context"},
		{report.Refused, u.Refused, "refused", "the model refused", "reword the prompt, or take another model"},
		{report.Empty, u.Empty, "empty", "the reply was empty", "have the prompt ask for an answer after any reasoning"},
	}
}

// Unanswered lists the counts, to stand beside a score. It is empty when there are none.
func Unanswered(u report.UnansweredCounts) string {
	var counts []string
	for _, each := range reasons(u) {
		if each.count > 0 {
			counts = append(counts, fmt.Sprint(each.count, " ", each.label))
		}
	}
	return strings.Join(counts, ", ")
}

// UnansweredRemarks say of each count what happened, and what to do.
func UnansweredRemarks(u report.UnansweredCounts) (remarks []string) {
	for _, each := range reasons(u) {
		if each.count > 0 {
			remarks = append(remarks, fmt.Sprintf("unanswered: on %s %s; %s", words.Count(each.count, "case"), each.what, each.remedy))
		}
	}
	return remarks
}

// WhyUnanswered says what happened to a case. It is empty for one that was answered.
func WhyUnanswered(c report.CaseResult) string {
	for _, each := range reasons(report.UnansweredCounts{}) {
		if each.why == c.Unanswered {
			return each.what
		}
	}
	return ""
}
