package ui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"trapstreet/internal/base/words"
	"trapstreet/internal/report"
	"trapstreet/internal/report/atif"
	"trapstreet/internal/report/describe"
)

// Speaker says whose a step is.
func Speaker(step atif.Step) string {
	switch {
	case step.Source != atif.Agent:
		return step.Source
	case step.Copied:
		return "model, as the program supplied it"
	case step.Extra.Discarded:
		return cmp.Or(step.Model, "assistant") + ", asked again"
	default:
		return cmp.Or(step.Model, "assistant")
	}
}

// StepFacts are a step's tokens, cost and time, as far as it has them.
func StepFacts(step atif.Step) (facts []string) {
	if m := step.Metrics; m != nil {
		tokens := humanize.Comma(m.PromptTokens) + " in"
		if m.CachedTokens > 0 {
			tokens += fmt.Sprintf(" (%s of them cached)", humanize.Comma(m.CachedTokens))
		}
		tokens += ", " + humanize.Comma(m.CompletionTokens) + " out"
		if step.Extra.Trouble == report.CutShort {
			tokens = "at least " + tokens
		}
		facts = append(facts, tokens, cmp.Or(Dollars(m.CostUSD), "cost unknown"))
	}
	if step.Extra.Replayed || step.Extra.Duration > 0 {
		facts = append(facts, describe.Time(step.Extra.Duration, step.Extra.Replayed))
	}
	return facts
}

// Dollars writes an amount, or nothing for one that is not known.
func Dollars(usd *float64) string {
	if usd == nil {
		return ""
	}
	return words.Dollars(*usd)
}

// ConversationTitle names one of several conversations, by its place from 0.
func ConversationTitle(i, of int) string {
	if of == 1 {
		return "conversation"
	}
	return fmt.Sprintf("conversation %d of %d", i+1, of)
}

// SearchedBytes of a question are looked through.
const SearchedBytes = 32 << 10

// Matching returns the cases that have all the words of a search, in any letter case, in their id,
// their question or what the judge said.
func Matching(cases []report.CaseResult, search string, question func(id string, limit int) string) []report.CaseResult {
	wanted := strings.Fields(strings.ToLower(search))
	if len(wanted) == 0 {
		return cases
	}
	return slices.DeleteFunc(slices.Clone(cases), func(c report.CaseResult) bool {
		var text strings.Builder
		text.WriteString(c.ID + "\n" + describe.Trouble(c) + "\n" + question(c.ID, SearchedBytes))
		for _, metric := range report.MetricsOf(c.Metrics) {
			text.WriteString("\n" + metric.Value.Text())
		}
		has := strings.ToLower(text.String())
		return slices.ContainsFunc(wanted, func(word string) bool { return !strings.Contains(has, word) })
	})
}
