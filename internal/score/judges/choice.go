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
	"trapstreet/internal/report"
)

// choice wants the answer to choose the expected letter or label, and no other.
type choice struct {
	valueOptions
	choices []string
}

func newChoice() Kind {
	j := &choice{}
	j.picks = true
	return j
}

func (j *choice) addFlags(flags *pflag.FlagSet) {
	j.valueOptions.addFlags(flags)
	new(letterCase).addFlags(flags) // which it does anyway
	flags.StringSliceVar(&j.choices, "choices", nil, "the `LABELS` to choose from, in place of letters")
}

func (j *choice) validate() error {
	byKey := map[string]string{}
	for _, label := range j.choices {
		if other, isTaken := byKey[bare(label)]; isTaken && !strings.EqualFold(other, label) {
			return fmt.Errorf("--choices has %.40q and %.40q, which differ only in punctuation\nuse words for them, or the exact judge", other, label)
		}
		byKey[bare(label)] = label
	}
	return j.valueOptions.validate()
}

func (j *choice) Traits() Traits {
	traits := j.valueOptions.Traits()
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

func (j *choice) Score(ctx context.Context, c Input) (Metrics, error) {
	accepted, err := j.expected.accepted(c.Case)
	if err != nil {
		return Metrics{}, err
	}
	return j.settle(ctx, c, func(c Input) (Metrics, error) {
		answer, err := j.judgedPart(c, accepted)
		if err != nil {
			return Metrics{}, err
		}
		v := newMetrics(answer, accepted)
		if len(j.choices) == 0 && Letter(accepted[0]) != "" && answer.fault == "" {
			var doubt report.Doubt
			answer.text, doubt = asLetter(answer.text, c.question(), accepted)
			v.Doubt = cmp.Or(v.Doubt, doubt)
		}
		v.Chosen = j.chosenLabel(answer.text, answer.fault, accepted[0])
		return compareWithEach(j, answer.text, v, accepted)
	})
}

// choose returns the expected choice and those that an answer makes, as they are compared.
// They are loose when the answer only mentions them somewhere.
func (j *choice) choose(answer, expected string) (want string, chosen []string, isLoose bool) {
	want = bare(expected)
	chosen = []string{bare(answer)}
	switch {
	case want == "", chosen[0] == want:
	case len(j.choices) > 0:
		chosen, isLoose = chosenLabels(answer, j.choices)
	case len(Letters(expected)) > 1:
		want = strings.Join(Letters(expected), "")
		chosen = []string{strings.Join(allStatedLetters(answer), "")}
		chosen = slices.DeleteFunc(chosen, func(letters string) bool { return letters == "" })
	case Letter(want) == "":
		chosen = []string{bare(plain(finalAnswer(answer)))}
	case len(chosen[0]) > 1:
		chosen, isLoose = chosenLetters(answer, max(usualLastLetter, want[0]))
	}
	return want, chosen, isLoose
}

// chosenLabel names the one label or letter that an answer chooses, or is empty. It is nil for other kinds of answer.
func (j *choice) chosenLabel(answer, fault, expected string) *string {
	if len(j.choices) == 0 && Letter(expected) == "" {
		return nil
	}
	_, chosen, _ := j.choose(answer, expected)
	if len(chosen) != 1 || fault != "" {
		return new("")
	}
	if i := slices.IndexFunc(j.choices, func(label string) bool { return bare(label) == chosen[0] }); i >= 0 {
		return &j.choices[i]
	}
	return new(Letter(chosen[0]))
}

// compare gives nothing for an answer that names several, or listing them all would pass.
func (j *choice) compare(answer, expected string) (verdict, error) {
	isExpected := func(label string) bool { return bare(label) == bare(expected) }
	if bare(expected) == "" || len(j.choices) > 0 && !slices.ContainsFunc(j.choices, isExpected) {
		return verdict{}, errors.New("is not one of the choices")
	}
	want, chosen, isLoose := j.choose(answer, expected)
	switch len(chosen) {
	case 0:
		return verdict{"the answer names no choice", report.NotFound}, nil
	case 1:
		differs := fmt.Sprintf("expected %s, got %s", expected, words.Short(j.spelled(chosen)[0], 60))
		return verdict{unless(chosen[0] == want, differs), doubtIf(isLoose, report.Guessed)}, nil
	default:
		return verdict{"the answer names several choices: " + words.Some(j.spelled(chosen)), doubtIf(isLoose, report.NotFound)}, nil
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
