package judges

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"trapstreet/internal/base/words"
)

// choice wants the answer to choose the expected letter or label, and no other.
type choice struct {
	valueOptions
	choices []string
}

func (j *choice) addFlags(flags *pflag.FlagSet) {
	j.valueOptions.addFlags(flags)
	new(letterCase).addFlags(flags) // which it does anyway
	flags.StringSliceVar(&j.choices, "choices", nil, "the `LABELS` to choose from, in place of letters")
}

func (j *choice) Traits() Traits {
	traits := j.traits()
	traits.Chooses = true
	traits.Labels = j.choices
	return traits
}

func (j *choice) instruction() (string, error) {
	if len(j.choices) > 0 {
		return j.instruct("the label", stateIt)
	}
	return j.instruct("the letter of your choice", stateIt)
}

func (j *choice) Score(_ context.Context, c Input) (Metrics, error) {
	accepted, err := j.expected.accepted(c.Case)
	if err != nil {
		return Metrics{}, err
	}
	answer, fault, err := j.judgedPart(c, accepted)
	if err != nil {
		return Metrics{}, err
	}
	v := newMetrics(answer, fault, accepted)
	if len(j.choices) == 0 && Letter(accepted[0]) != "" {
		answer = asLetter(answer, c.question(), accepted)
	}
	v.Chosen = j.chosenLabel(answer, fault, accepted[0])
	return compareWithEach(j, answer, v, accepted)
}

// choose returns the expected choice and those that an answer makes, as they are compared.
func (j *choice) choose(answer, expected string) (want string, chosen []string) {
	want = bare(expected)
	chosen = []string{bare(answer)}
	switch {
	case want == "", chosen[0] == want:
	case len(j.choices) > 0:
		chosen = j.chosenLabels(answer)
	case len(Letters(expected)) > 1:
		want = strings.Join(Letters(expected), "")
		chosen = []string{strings.Join(Letters(plain(finalAnswer(answer))), "")}
		chosen = slices.DeleteFunc(chosen, func(letters string) bool { return letters == "" })
	case Letter(want) == "":
		chosen = []string{bare(plain(finalAnswer(answer)))}
	case len(chosen[0]) > 1:
		chosen = chosenLetters(answer, max(usualLastLetter, want[0]))
	}
	return want, chosen
}

// chosenLabel names the one label or letter that an answer chooses, or is empty. It is nil for other kinds of answer.
func (j *choice) chosenLabel(answer, fault, expected string) *string {
	if len(j.choices) == 0 && Letter(expected) == "" {
		return nil
	}
	_, chosen := j.choose(answer, expected)
	if len(chosen) != 1 || fault != "" {
		return new("")
	}
	if i := slices.IndexFunc(j.choices, func(label string) bool { return bare(label) == chosen[0] }); i >= 0 {
		return &j.choices[i]
	}
	return new(Letter(chosen[0]))
}

// compare gives nothing for an answer that names several, or listing them all would pass.
func (j *choice) compare(answer, expected string) (string, error) {
	isExpected := func(label string) bool { return bare(label) == bare(expected) }
	if bare(expected) == "" || len(j.choices) > 0 && !slices.ContainsFunc(j.choices, isExpected) {
		return "", errors.New("is not one of the choices")
	}
	want, chosen := j.choose(answer, expected)
	switch len(chosen) {
	case 0:
		return "the answer names no choice", nil
	case 1:
		return unless(chosen[0] == want,
			fmt.Sprintf("expected %s, got %s", expected, words.Short(j.spelled(chosen)[0], 60))), nil
	default:
		return "the answer names several choices: " + words.Some(j.spelled(chosen)), nil
	}
}

// spelled writes choices as --choices has them, and letters as capitals.
func (j *choice) spelled(chosen []string) []string {
	names := make([]string, len(chosen))
	for n, each := range chosen {
		names[n] = strings.ToUpper(each)
		if i := slices.IndexFunc(j.choices, func(label string) bool { return bare(label) == each }); i >= 0 {
			names[n] = j.choices[i]
		}
	}
	return names
}
