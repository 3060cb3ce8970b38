package ui

import (
	"fmt"
	"strings"

	"trapstreet/internal/base/words"
	"trapstreet/internal/model"
	"trapstreet/internal/provider"
)

// Terms lists what an entrant needs to know of a task's runs on site.
func Terms(terms *model.SiteRuns) [][2]string {
	var models []string
	for _, name := range terms.Models {
		id, _ := provider.Split(name)
		models = append(models, id)
	}
	facts := [][2]string{
		{"models", strings.Join(models, ", ")},
		{"budget", words.Dollars(terms.BudgetUSD) + " a run, from the entrant’s credit"},
		{"each case", fmt.Sprintf("%g s and %d MiB", terms.Timeout, terms.MemoryMB)},
	}
	if terms.HiddenCases > 0 {
		facts = append(facts, [2]string{"scored on", words.Count(terms.HiddenCases, "hidden case") + "; the public ones are practice"})
	}
	if !terms.Deadline.IsZero() {
		facts = append(facts, [2]string{"deadline", words.Moment(terms.Deadline)})
	}
	if terms.FinalCases > 0 {
		facts = append(facts, [2]string{"final", words.Count(terms.FinalCases, "case") + ", which the host pays for"})
	}
	return facts
}

// Balance writes one that has been rounded to a cent.
func Balance(usd float64) string { return strings.Replace(fmt.Sprintf("$%.2f", usd), "$-", "-$", 1) }

// CountEntries writes how many an account has made.
func CountEntries(count int) string {
	if count == 1 {
		return "1 entry"
	}
	return fmt.Sprint(count, " entries")
}
