package report

import (
	"fmt"
	"strings"

	"trapstreet/internal/base/words"
)

// Unanswered says why a model that was asked gave no whole answer. That is its own doing, so the case is scored as it stands.
type Unanswered string

// The reasons.
const (
	CutOff  Unanswered = "cut_off"
	TooLong Unanswered = "too_long"
	Refused Unanswered = "refused"
	Empty   Unanswered = "empty"
)

// UnansweredCounts counts a run's cases by why the model did not answer them.
type UnansweredCounts struct {
	CutOff  int `json:"cut_off"`
	TooLong int `json:"too_long"`
	Refused int `json:"refused"`
	Empty   int `json:"empty"`
}

// unansweredKind is one of those counts, with its words.
type unansweredKind struct {
	why                 Unanswered
	count               *int
	label, what, remedy string
}

func (u *UnansweredCounts) kinds() []unansweredKind {
	return []unansweredKind{
		{CutOff, &u.CutOff, "cut off", "the reply was cut off at the output limit", "allow more tokens, as with --max-tokens"},
		{TooLong, &u.TooLong, "too long", "the question was too long for the model", "shorten it, or take a model with a longer context"},
		{Refused, &u.Refused, "refused", "the model refused", "reword the prompt, or take another model"},
		{Empty, &u.Empty, "empty", "the reply was empty", "have the prompt ask for an answer after any reasoning"},
	}
}

func (u *UnansweredCounts) add(why Unanswered, cases int) {
	for _, kind := range u.kinds() {
		if kind.why == why {
			*kind.count += cases
		}
	}
}

// Total counts them all.
func (u UnansweredCounts) Total() int { return u.CutOff + u.TooLong + u.Refused + u.Empty }

// Describe lists the counts, to stand beside a score. It is empty when there are none.
func (u UnansweredCounts) Describe() string {
	var counts []string
	for _, kind := range u.kinds() {
		if *kind.count > 0 {
			counts = append(counts, fmt.Sprint(*kind.count, " ", kind.label))
		}
	}
	return strings.Join(counts, ", ")
}

// Remarks say of each count what happened, and what to do.
func (u UnansweredCounts) Remarks() (remarks []string) {
	for _, kind := range u.kinds() {
		if *kind.count > 0 {
			remarks = append(remarks, fmt.Sprintf("unanswered: on %s %s; %s", words.Count(*kind.count, "case"), kind.what, kind.remedy))
		}
	}
	return remarks
}

// Describe says what happened to a case. It is empty for one that was answered.
func (why Unanswered) Describe() string {
	for _, kind := range new(UnansweredCounts).kinds() {
		if kind.why == why {
			return kind.what
		}
	}
	return ""
}

// Unanswered adds up the counts of all the runs.
func (g Group) Unanswered() (all UnansweredCounts) {
	for _, r := range g {
		for _, kind := range r.Summary.Unanswered.kinds() {
			all.add(kind.why, *kind.count)
		}
	}
	return all
}
