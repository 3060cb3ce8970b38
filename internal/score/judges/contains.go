package judges

import (
	"context"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/spf13/pflag"

	"trapstreet/internal/base/lazyregexp"
	"trapstreet/internal/base/words"
)

// contains wants the expected text somewhere in the answer.
type contains struct {
	textOptions
	substring bool
}

func (j *contains) addFlags(flags *pflag.FlagSet) {
	j.textOptions.addFlags(flags)
	flags.BoolVar(&j.substring, "substring", false, "also find it inside a longer word or number")
}

func (j *contains) Score(ctx context.Context, c Input) (Metrics, error) { return j.score(ctx, c, j) }

func (j *contains) compare(answer, expected string) (verdict, error) {
	find := containsWhole
	if j.substring {
		find = strings.Contains
	}
	return verdict{mismatch: unless(find(j.fold(answer), j.fold(expected)), "the answer does not contain "+words.Short(expected, 60))}, nil
}

// containsWhole finds a text where it does not merely continue a word or a number, as 5 does in 25.
func containsWhole(text, part string) bool {
	joins := func(a, b rune) bool {
		spaced := func(r rune) bool { return unicode.IsDigit(r) || unicode.IsUpper(r) || unicode.IsLower(r) }
		return spaced(a) && spaced(b)
	}
	first, _ := utf8.DecodeRuneInString(part)
	last, _ := utf8.DecodeLastRuneInString(part)
	for from := 0; from < len(text); from++ {
		at := strings.Index(text[from:], part)
		if at < 0 {
			break
		}
		from += at
		before, _ := utf8.DecodeLastRuneInString(text[:from])
		after, _ := utf8.DecodeRuneInString(text[from+len(part):])
		if !joins(before, first) && !joins(last, after) && !inLongerNumber(text, from, from+len(part)) {
			return true
		}
	}
	return false
}

var (
	numberBefore = lazyregexp.New(`(?:\d\.|(?:^|[^\pL\d-])[-−]\$?)$`)
	groupBefore  = lazyregexp.New(`\d,$`)
	wholeGroup   = lazyregexp.New(`^\d{3}\b`)
	numberAfter  = lazyregexp.New(`^(?:\.0*[1-9]|,\d{3}\b)`)
)

// inLongerNumber reports whether text[from:to] is only a piece of a number, as 5 is of 5.5, -5 and 5,000.
func inLongerNumber(text string, from, to int) bool {
	const reach = 32
	before := text[max(from-reach, 0):from]
	after := text[to:min(to+reach, len(text))]
	isDigit := func(c byte) bool { return c >= '0' && c <= '9' }
	continuesOne := numberBefore.MatchString(before) || groupBefore.MatchString(before) && wholeGroup.MatchString(text[from:to])
	return from < to && (isDigit(text[from]) && continuesOne || isDigit(text[to-1]) && numberAfter.MatchString(after))
}
