package judges

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/pflag"

	"trapstreet/internal/base/words"
	"trapstreet/internal/report"
	"trapstreet/internal/task"
)

// comparer is a kind that compares the answer with expected values.
type comparer interface {
	// compare holds an answer against an expected value. An error ends the sentence "the expected value…".
	compare(answer, expected string) (verdict, error)
}

// verdict is what a comparer finds.
type verdict struct {
	// mismatch says how the two differ, and is empty when they do not.
	mismatch string
	doubt    report.Doubt
}

// CheckExpected says what keeps a value from being an expected one of a judge.
func CheckExpected(kind Kind, value string) error {
	comparing, compares := kind.(comparer)
	if !compares {
		return nil
	}
	_, err := comparing.compare("", value)
	return err
}

// valueOptions are those of every kind that holds a part of the answer against expected values.
type valueOptions struct {
	defaults
	answerOptions
	expected expectedOption
	// likeliest is the part to take first under --extract llm:MODEL, for a kind that would take the whole answer.
	likeliest string
	picker    *picker
}

func (o *valueOptions) addFlags(flags *pflag.FlagSet) {
	o.answerOptions.addFlags(flags)
	o.expected.addFlags(flags)
}

func (o *valueOptions) validate() (err error) {
	if id, isModel := strings.CutPrefix(o.extract, byModel); isModel && (o.picks || o.likeliest != "") {
		o.extract = o.likeliest
		o.picker, err = newPicker(id)
	}
	return cmp.Or(err, o.answerOptions.validate())
}

func (o *valueOptions) Needs() Needs { return Needs{Model: o.picker != nil} }

func (o *valueOptions) Traits() Traits {
	traits := o.traits()
	if o.picker != nil {
		traits.Asks = o.picker.model.Name()
	}
	return traits
}

func (o *valueOptions) RightAnswer(c task.Case) string {
	accepted, err := o.expected.accepted(c)
	if err != nil {
		return ""
	}
	return accepted[0]
}

// score gives 1 when the answer compares equal to one of the case's expected values.
func (o *valueOptions) score(ctx context.Context, c Input, kind comparer) (Metrics, error) {
	accepted, err := o.expected.accepted(c.Case)
	if err != nil {
		return Metrics{}, err
	}
	return o.settle(ctx, c, func(c Input) (Metrics, error) { return o.scoreAgainst(c, kind, accepted) })
}

func (o *valueOptions) scoreAgainst(c Input, kind comparer, accepted []string) (Metrics, error) {
	answer, err := o.judgedPart(c, accepted)
	if err != nil {
		return Metrics{}, err
	}
	return compareWithEach(kind, answer.text, newMetrics(answer, accepted), accepted)
}

func newMetrics(answer part, accepted []string) Metrics {
	return Metrics{
		Answer:   words.Short(answer.text, longestShown),
		Expected: words.Short(strings.Join(accepted, " or "), longestShown),
		Reason:   answer.fault,
		Doubt:    answer.doubt,
	}
}

// compareWithEach adds the verdict to metrics, unless they have a reason for a 0 already.
func compareWithEach(kind comparer, answer string, v Metrics, accepted []string) (Metrics, error) {
	hasFault, ofPart := v.Reason != "", v.Doubt
	// Every expected value is tried, so that a broken one fails whatever the answer is.
	for _, expected := range accepted {
		found, err := kind.compare(answer, expected)
		switch {
		case err != nil:
			return v, fmt.Errorf("the expected value %q %w", words.Short(expected, 80), err)
		case hasFault, v.Score == 1:
		case found.mismatch == "":
			v.Score, v.Reason = 1, "correct"
			v.Doubt = cmp.Or(found.doubt, ofPart)
		default:
			v.Reason = cmp.Or(v.Reason, found.mismatch)
			v.Doubt = cmp.Or(found.doubt, v.Doubt)
		}
	}
	return v, nil
}

// textOptions are those of the kinds that compare the answer as text.
type textOptions struct {
	valueOptions
	letterCase
}

func (o *textOptions) addFlags(flags *pflag.FlagSet) {
	o.valueOptions.addFlags(flags)
	o.letterCase.addFlags(flags)
}

func (o *textOptions) instruction() (string, error) { return o.instruct("the answer", giveAlone) }
