package judges

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"trapstreet/internal/base/lazyregexp"
	"trapstreet/internal/base/words"
	"trapstreet/internal/report"
	"trapstreet/internal/score/judges/expression"
)

// number wants the final answer to be the expected number.
type number struct {
	valueOptions
	tolerance
	decimalComma bool
}

func newNumber() Kind {
	j := &number{}
	j.picks = true
	return j
}

func (j *number) addFlags(flags *pflag.FlagSet) {
	j.valueOptions.addFlags(flags)
	j.tolerance.addFlags(flags)
	flags.BoolVar(&j.decimalComma, "decimal-comma", false, "also read an answer such as 1.250,5 as 1250.5")
}

func (j *number) validate() error { return cmp.Or(j.tolerance.validate(), j.valueOptions.validate()) }

func (j *number) Traits() Traits {
	traits := j.valueOptions.Traits()
	traits.ReadsNumbers = true
	return traits
}

func (j *number) instruction() (string, error) { return j.instruct("the number", stateIt) }

func (j *number) Score(ctx context.Context, c Input) (Metrics, error) { return j.score(ctx, c, j) }

// onlyNumber returns a text's expression, if it has just one and that has a value.
func onlyNumber(text string) (expression.Expression, bool) {
	for _, mode := range []expression.Mode{expression.Maths, expression.Prose} {
		if found := expression.Find(words.Short(text, 4*expression.MaxBytes), mode); len(found) == 1 && found[0].Value != nil {
			return found[0], true
		}
	}
	return expression.Expression{}, false
}

// Number returns the value of a text that is one number and nothing else, but for a currency or a percent sign.
func Number(text string) (float64, bool) {
	if len(text) > expression.MaxBytes {
		return 0, false
	}
	e, ok := onlyNumber(text)
	// A lone e is a letter, and 555 123 456 is more often a code than a number.
	if !ok || e.Undone || e.Text == "e" || strings.Trim(e.Before+e.After, "$€£¥₹% ") != "" ||
		strings.Contains(text, " ") && strings.Trim(text, "0123456789 ") == "" {
		return 0, false
	}
	return e.Value.Float(), true
}

var withComma = lazyregexp.New(`\b[1-9]\d{0,2}(?:[.\x{a0}\x{202f} ]\d{3})+(?:,\d+)?\b|\d+(?:,|\{,\})\d+`)

// WithDecimalPoint rewrites the numbers of a text in which the comma is the decimal sign.
func WithDecimalPoint(text string) string {
	return withComma.ReplaceAllStringFunc(text, strings.NewReplacer(".", "", " ", "", "\u00a0", "", "\u202f", "", "{,}", ".", ",", ".").Replace)
}

func (j *number) compare(answer, expected string) (verdict, error) {
	want, ok := onlyNumber(expected)
	if !ok {
		return verdict{}, errors.New("is not one number")
	}
	found := j.hold(readNumber(answer), want)
	if j.decimalComma && found.mismatch != "" { // a model may answer in either convention
		return j.hold(readNumber(WithDecimalPoint(answer)), want), nil
	}
	return found, nil
}

func (j *number) hold(given reading, want expression.Expression) verdict {
	if given.fault != "" {
		return verdict{given.fault, given.doubt}
	}
	isClose := func(got expression.Expression) bool { return j.isClose(*got.Value, *want.Value) }
	if given.other != nil && (isClose(*given.other) || isClose(given.numbers[0])) {
		return verdict{doubt: report.Guessed}
	}
	differs := fmt.Sprintf("expected %s, got %s", words.Short(want.Text, 60), words.Short(given.numbers[0].Text, 60))
	return verdict{unless(slices.ContainsFunc(given.numbers, isClose), differs), given.doubt}
}
