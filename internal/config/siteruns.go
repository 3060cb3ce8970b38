package config

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"

	"trapstreet/internal/model"
)

// SiteRunsKeys are those under site_runs.
var SiteRunsKeys = []string{"models", "budget_usd", "timeout", "memory_mb", "jobs", "deadline"}

const siteRunsExample = "write, for example: site_runs: {models: [claude-haiku-4-5], budget_usd: 2, timeout: 120}"

func (d *document) siteRuns(node *yaml.Node) *model.SiteRuns {
	if isNull(node) {
		return nil
	}
	f := d.strictFields(node, "site_runs", SiteRunsKeys...)
	s := &model.SiteRuns{
		Models:   d.texts(f["models"], "a model"),
		Timeout:  d.timeout(f["timeout"], 2*time.Minute).Seconds(),
		MemoryMB: d.wholeNumber(f["memory_mb"], "memory_mb", 1024, 1<<20),
		Jobs:     d.wholeNumber(f["jobs"], "jobs", 4, 64),
		Deadline: d.deadline(f["deadline"]),
	}
	s.BudgetUSD, _ = strconv.ParseFloat(strings.TrimPrefix(d.text(f["budget_usd"], "budget_usd"), "$"), 64)
	switch {
	case len(s.Models) == 0:
		d.fail(node, "site_runs names no models\n"+siteRunsExample)
	case math.IsNaN(s.BudgetUSD) || s.BudgetUSD <= 0 || s.BudgetUSD > 1e6:
		d.fail(node, "site_runs needs budget_usd, the dollars that one run may spend, up to a million\n"+siteRunsExample)
	case strings.Contains(strings.Join(s.Models, " "), "://"):
		d.fail(f["models"], "a task cannot send the server to an address\nwrite MODEL@NAME, with a provider or one of the operator's endpoints")
	}
	return s
}

func (d *document) wholeNumber(node *yaml.Node, key string, fallback, most int) int {
	text := d.text(node, key)
	if text == "" {
		return fallback
	}
	number, err := strconv.Atoi(text)
	if err != nil || number < 1 || number > most {
		d.fail(node, "%s must be a whole number from 1 to %d, not %s", key, most, describe(node))
	}
	return number
}

// deadline takes no time without a zone, which the host and the entrants would each read as their own.
func (d *document) deadline(node *yaml.Node) time.Time {
	text := strings.ToUpper(d.text(node, "deadline"))
	if text == "" {
		return time.Time{}
	}
	text = strings.NewReplacer(" UTC", "Z", " +", "+", " -", "-", " Z", "Z", " ", "T").Replace(text)
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04Z07:00"} {
		if deadline, err := time.Parse(layout, text); err == nil {
			return deadline.UTC()
		}
	}
	d.fail(node, "deadline must be a date, a time and a zone, not %s\nwrite it like 2027-03-01T18:00:00Z, or 2027-03-01 18:00 +01:00", describe(node))
	return time.Time{}
}

// IsFinal reports whether a case, if it is hidden, runs only after the deadline.
func (c CaseEntry) IsFinal() bool {
	return slices.ContainsFunc(c.Tags, func(tag string) bool { return strings.EqualFold(tag, "final") })
}
