package judges

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"trapstreet/internal/base/lazyregexp"
	"trapstreet/internal/base/words"
)

// exact wants the expected text, and nothing else.
type exact struct{ textOptions }

func (j *exact) Traits() Traits {
	traits := j.traits()
	traits.Verbatim = true
	return traits
}

func (j *exact) Score(_ context.Context, c Input) (Metrics, error) { return j.score(c, j) }

func (j *exact) compare(answer, expected string) (string, error) {
	return j.compareText(answer, expected), nil
}

// compareText names the differences that are hard to see.
func (j *exact) compareText(answer, expected string) string {
	differs := fmt.Sprintf("expected %s, got %s", words.Short(expected, 60), words.Short(answer, 60))
	switch got, want := j.fold(answer), j.fold(expected); {
	case got == want, j.isStated() && slices.Contains(unwrapped(got), want):
		return ""
	case strings.EqualFold(got, want):
		return differs + " (only the letter case differs)"
	case slices.Equal(strings.Fields(got), strings.Fields(want)):
		return differs + " (only the spacing differs)"
	case j.extract == "" && containsWhole(strings.ToLower(got), strings.ToLower(want)):
		return "expected " + words.Short(expected, 60) + " alone, got " + words.Short(answer, 60) +
			" (ask for the bare answer, or judge a part with --extract)"
	default:
		return differs
	}
}

var sentence = lazyregexp.New(`\pL{2}[.!?。](?:\s|$)|\pL, \pL`)

// IsProse reports whether an expected value is sentences, against which exact pays no model.
func IsProse(text string) bool {
	const leastWords = 12
	return len(strings.Fields(text)) >= leastWords && sentence.MatchString(text) && strings.IndexAny(text, "[{") != 0
}
