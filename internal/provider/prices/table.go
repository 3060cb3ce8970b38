package prices

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"trapstreet/internal/base/lazyregexp"
	"trapstreet/internal/base/textfile"
	"trapstreet/internal/provider"
)

// tableRow is a model in this project's own format, which the built-in list and users' files share.
type tableRow struct {
	Rates `yaml:",inline"`
	// Above gives the rates for calls whose tokens of input are more than the key.
	Above map[int64]Rates `yaml:"above"`
	// From gives the rates from a date on.
	From map[string]Rates `yaml:"from"`
	// Peak gives the rates in these Hours of the day in UTC, from Monday to Friday.
	Peak struct {
		Rates `yaml:",inline"`
		Hours []int `yaml:"hours"`
	} `yaml:"peak"`
}

const tableExample = "write, for example: openai: {my-model: {input: 0.5, output: 2}}"

// snapshot is how a provider marks one release of a model.
var snapshot = lazyregexp.New(`-(\d{8}|\d{4}-\d\d-\d\d|00\d|latest)$`)

// parseTable takes the built-in providers, and these others.
func parseTable(text []byte, others ...string) (*list, error) {
	sellers := append(provider.Names(), others...)
	var table map[string]map[string]tableRow
	if err := textfile.DecodeYAML(text, &table); err != nil {
		return nil, fmt.Errorf("%w\n%s", err, tableExample)
	}
	l := &list{}
	for _, seller := range slices.Sorted(maps.Keys(table)) {
		if !slices.Contains(sellers, strings.ToLower(seller)) {
			return nil, fmt.Errorf("%q is not a provider\nuse one of: %s", seller, strings.Join(sellers, ", "))
		}
		// The longest id is the most specific.
		for _, id := range slices.SortedFunc(maps.Keys(table[seller]), func(a, b string) int {
			return cmp.Or(len(b)-len(a), cmp.Compare(a, b))
		}) {
			row := table[seller][id]
			if err := row.check(); err != nil {
				return nil, fmt.Errorf("%s: %w\n%s", id, err, tableExample)
			}
			l.entries = append(l.entries, entry{strings.ToLower(seller), id, matcher(strings.ToLower(id)), row.at})
		}
	}
	return l, nil
}

func matcher(id string) func(string) bool {
	return func(model string) bool {
		prefix, isPattern := strings.CutSuffix(id, "*")
		rest, starts := strings.CutPrefix(model, prefix)
		return starts && (isPattern || rest == snapshot.FindString(rest))
	}
}

func (row tableRow) check() error {
	if row.Input == nil || row.Output == nil {
		return errors.New("it needs both input and output")
	}
	for date := range row.From {
		if _, err := time.Parse(time.DateOnly, date); err != nil {
			return fmt.Errorf("%q is not a date such as 2027-01-31", date)
		}
	}
	for _, rates := range slices.Concat([]Rates{row.Rates, row.Peak.Rates}, slices.Collect(maps.Values(row.Above)),
		slices.Collect(maps.Values(row.From))) {
		if slices.ContainsFunc(rates.all(), func(rate **float64) bool { return *rate != nil && !plausible(**rate) }) {
			return errors.New("a price must be a number from 0 to 1,000,000")
		}
	}
	return nil
}

func plausible(price float64) bool { return price >= 0 && price <= 1e6 }

func (row tableRow) at(when time.Time, context int64) Rates {
	rates := row.Rates
	for _, date := range slices.Sorted(maps.Keys(row.From)) {
		if when.UTC().Format(time.DateOnly) >= date {
			rates = rates.overlaid(row.From[date])
		}
	}
	if day := when.UTC().Weekday(); day != time.Saturday && day != time.Sunday && slices.Contains(row.Peak.Hours, when.UTC().Hour()) {
		rates = rates.overlaid(row.Peak.Rates)
	}
	for _, tokens := range slices.Sorted(maps.Keys(row.Above)) {
		if context > tokens {
			rates = rates.overlaid(row.Above[tokens])
		}
	}
	return rates
}
