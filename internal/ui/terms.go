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
		{"budget", words.Dollars(terms.BudgetUSD) + " a run, from your credit"},
		{"each case", fmt.Sprintf("%g s and %d MiB", terms.Timeout, terms.MemoryMB)},
	}
	if terms.HiddenCases > 0 {
		facts = append(facts, [2]string{"scored on", words.Count(terms.HiddenCases, "hidden case") + "; the public ones are practice"})
	}
	if !terms.Deadline.IsZero() {
		facts = append(facts, [2]string{"deadline", words.Moment(terms.Deadline)})
	}
	return facts
}

// Balance writes one that has been rounded to a cent.
func Balance(usd float64) string { return strings.Replace(fmt.Sprintf("$%.2f", usd), "$-", "-$", 1) }
