package judges

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"trapstreet/internal/base/words"
	"trapstreet/internal/score/judges/expression"
)

// number wants the final answer to be the expected number.
type number struct {
	valueOptions
	tolerance
}

func (j *number) addFlags(flags *pflag.FlagSet) {
	j.valueOptions.addFlags(flags)
	j.tolerance.addFlags(flags)
}

func (j *number) validate() error { return cmp.Or(j.tolerance.validate(), j.valueOptions.validate()) }

func (j *number) instruction() (string, error) { return j.instruct("the number", stateIt) }

func (j *number) Score(_ context.Context, c Input) (Metrics, error) { return j.score(c, j) }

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

func (j *number) compare(answer, expected string) (string, error) {
	want, ok := onlyNumber(expected)
	if !ok {
		return "", errors.New("is not one number")
	}
	given := readNumber(answer)
	if given.fault != "" {
		return given.fault, nil
	}
	isClose := func(got expression.Expression) bool { return j.isClose(*got.Value, *want.Value) }
	return unless(slices.ContainsFunc(given.numbers, isClose),
		fmt.Sprintf("expected %s, got %s", words.Short(want.Text, 60), words.Short(given.numbers[0].Text, 60))), nil
}
