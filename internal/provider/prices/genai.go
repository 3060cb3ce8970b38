package prices

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"trapstreet/internal/provider"
)

// sellerListedAs gives our name for one of genai-prices' providers.
func sellerListedAs(id string) string {
	for _, known := range provider.All {
		if known.ListedAs == id {
			return known.Name
		}
	}
	return id
}

// genaiKeys are its names for the rates, in the order of Rates.all.
var genaiKeys = []string{
	"input_mtok", "output_mtok", "cache_read_mtok", "cache_write_mtok", "cache_write_1h_mtok",
	"web_searches_kcount", "requests_kcount",
	"input_audio_mtok", "input_image_mtok", "input_video_mtok", "output_audio_mtok", "output_image_mtok", "output_video_mtok",
	"cache_audio_read_mtok", "cache_image_read_mtok",
}

type genaiProvider struct {
	ID        string
	Fallbacks []string `json:"fallback_model_providers"`
	Models    []struct {
		ID     string
		Match  clause
		Prices schedule
	}
}

// parseGenAI reads the format of Pydantic's genai-prices.
func parseGenAI(text []byte) (*list, error) {
	var providers []genaiProvider
	if err := json.Unmarshal(text, &providers); err != nil {
		return nil, fmt.Errorf("it is not a genai-prices list: %.200w", err)
	}
	l := &list{fallbacks: map[string][]string{}}
	for _, listed := range providers {
		seller := sellerListedAs(listed.ID)
		for _, other := range listed.Fallbacks {
			l.fallbacks[seller] = append(l.fallbacks[seller], sellerListedAs(other))
		}
		for _, model := range listed.Models {
			if len(model.Prices) > 0 && slices.Contains(provider.Names(), seller) {
				l.entries = append(l.entries, entry{seller, model.ID, model.Match.matches, model.Prices.at})
			}
		}
	}
	if len(l.entries) == 0 {
		return nil, errors.New("it is not a genai-prices list: it prices no model of a provider that tp meters")
	}
	return l, nil
}

// clause is a rule for model ids, of which one field is set.
type clause struct {
	Equals, Contains, Regex string
	StartsWith              string `json:"starts_with"`
	EndsWith                string `json:"ends_with"`
	Or, And                 []clause
}

func (c clause) matches(model string) bool {
	test := func(holds func(string, string) bool, text string) bool {
		return text != "" && holds(model, strings.ToLower(text))
	}
	switch {
	case len(c.Or) > 0:
		return slices.ContainsFunc(c.Or, func(part clause) bool { return part.matches(model) })
	case len(c.And) > 0:
		return !slices.ContainsFunc(c.And, func(part clause) bool { return !part.matches(model) })
	case c.Regex != "":
		found, _ := regexp.MatchString(c.Regex, model) // one that only Python can compile matches nothing
		return found
	default:
		return test(strings.EqualFold, c.Equals) || test(strings.Contains, c.Contains) ||
			test(strings.HasPrefix, c.StartsWith) || test(strings.HasSuffix, c.EndsWith)
	}
}

// schedule is a model's prices. The last whose constraint holds applies, or else the first.
type schedule []period

type period struct {
	Constraint struct {
		StartDate string `json:"start_date"`
		StartTime string `json:"start_time"`
		EndTime   string `json:"end_time"`
	}
	Prices map[string]tiered
}

func (s *schedule) UnmarshalJSON(text []byte) error {
	if text[0] != '{' {
		return json.Unmarshal(text, (*[]period)(s))
	}
	*s = schedule{{}}
	return json.Unmarshal(text, &(*s)[0].Prices)
}

func (s schedule) at(when time.Time, context int64) (rates Rates) {
	chosen := s[0]
	for _, p := range s {
		if p.holds(when.UTC()) {
			chosen = p
		}
	}
	for i, key := range genaiKeys {
		if price, given := chosen.Prices[key]; given && price.Base != nil {
			*rates.all()[i] = new(price.at(context))
		}
	}
	return rates
}

func (p period) holds(when time.Time) bool {
	c := p.Constraint
	if c.StartTime == "" {
		return when.Format(time.DateOnly) >= c.StartDate
	}
	now := when.Format(time.TimeOnly)
	start := clockInUTC(c.StartTime)
	end := clockInUTC(c.EndTime)
	if start > end { // over midnight
		return now >= start || now < end
	}
	return now >= start && now < end
}

func clockInUTC(text string) string {
	if clock, err := time.Parse("15:04:05Z07:00", text); err == nil {
		return clock.UTC().Format(time.TimeOnly)
	}
	return text
}

// tiered is a price that changes, for all of a call's tokens, once its input is long enough.
type tiered struct {
	Base  *float64
	Tiers []struct {
		Start int64
		Price float64
	}
}

func (t *tiered) UnmarshalJSON(text []byte) error {
	type plain tiered
	var into any = &t.Base
	if text[0] == '{' {
		into = (*plain)(t)
	}
	if err := json.Unmarshal(text, into); err != nil {
		return err
	}
	valid := t.Base == nil || plausible(*t.Base)
	for _, tier := range t.Tiers {
		valid = valid && plausible(tier.Price)
	}
	if !valid {
		return fmt.Errorf("%.80s is not a price", text)
	}
	return nil
}

func (t tiered) at(context int64) float64 {
	price, start := *t.Base, int64(-1)
	for _, tier := range t.Tiers {
		if context > tier.Start && tier.Start > start {
			price, start = tier.Price, tier.Start
		}
	}
	return price
}
