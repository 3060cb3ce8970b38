package judges

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"trapstreet/internal/base/lazyregexp"
	"trapstreet/internal/base/words"
	"trapstreet/internal/report"
)

// exact wants the expected text, and nothing else.
type exact struct{ textOptions }

func newExact() Kind {
	j := &exact{}
	j.likeliest = "final"
	return j
}

func (j *exact) Traits() Traits {
	traits := j.valueOptions.Traits()
	traits.Verbatim = true
	return traits
}

func (j *exact) Score(ctx context.Context, c Input) (Metrics, error) { return j.score(ctx, c, j) }

var straightQuotes = strings.NewReplacer("’", "'", "‘", "'", "“", `"`, "”", `"`)

func (j *exact) compare(answer, expected string) (verdict, error) {
	// So many more words than expected are a sentence around an answer.
	const sentenceWords = 3
	if j.isStated() {
		answer, expected = straightQuotes.Replace(answer), straightQuotes.Replace(expected)
	}
	mismatch := j.compareText(answer, expected)
	if mismatch == "" || !j.isStated() {
		return verdict{mismatch: mismatch}, nil
	}
	saysMore := len(strings.Fields(answer)) >= len(strings.Fields(expected))+sentenceWords || containsWhole(j.fold(answer), j.fold(expected))
	return verdict{mismatch, doubtIf(saysMore, report.NotFound)}, nil
}

// compareText names the differences that are hard to see.
func (j *exact) compareText(answer, expected string) string {
	differs := fmt.Sprintf("expected %s, got %s", words.Short(expected, 60), words.Short(answer, 60))
	switch got, want := j.fold(answer), j.fold(expected); {
	case got == want, j.isStated() && slices.ContainsFunc(unwrapped(got), func(layer string) bool { return layer == want || layer == undressed(want) }):
		return ""
	case j.isStated() && statesLetter(answer, expected):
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

// statesLetter lets "(B) Paris" be right for (B), as a task of several files may have options in only some.
func statesLetter(answer, expected string) bool {
	if !strings.HasPrefix(expected, "(") || Letter(expected) == "" {
		return false
	}
	letters, isLoose := chosenLetters(answer, 'z')
	return !isLoose && slices.Equal(letters, []string{bare(expected)})
}

// undressed is an expected value without its full stop, or the brackets of a letter.
func undressed(expected string) string {
	if Letter(expected) != "" {
		return strings.Trim(expected, "()[]. ")
	}
	return strings.TrimRight(expected, ".。")
}

var sentence = lazyregexp.New(`\pL{2}[.!?。](?:\s|$)|\pL, \pL`)

// IsProse reports whether an expected value is sentences, against which exact pays no model.
func IsProse(text string) bool {
	const leastWords = 12
	return len(strings.Fields(text)) >= leastWords && sentence.MatchString(text) && strings.IndexAny(text, "[{") != 0
}
