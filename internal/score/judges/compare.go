package judges

import (
	"fmt"
	"strings"

	"github.com/spf13/pflag"

	"trapstreet/internal/base/words"
	"trapstreet/internal/task"
)

// comparer is a kind that compares the answer with expected values.
type comparer interface {
	// compare says how an answer differs from an expected value, or returns "". An error ends the sentence "the expected value…".
	compare(answer, expected string) (mismatch string, err error)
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
}

func (o *valueOptions) addFlags(flags *pflag.FlagSet) {
	o.answerOptions.addFlags(flags)
	o.expected.addFlags(flags)
}

func (o *valueOptions) Traits() Traits { return o.traits() }

func (o *valueOptions) RightAnswer(c task.Case) string {
	accepted, err := o.expected.accepted(c)
	if err != nil {
		return ""
	}
	return accepted[0]
}

// score gives 1 when the answer compares equal to one of the case's expected values.
func (o *valueOptions) score(c Input, kind comparer) (Metrics, error) {
	accepted, err := o.expected.accepted(c.Case)
	if err != nil {
		return Metrics{}, err
	}
	return o.scoreAgainst(c, kind, accepted)
}

func (o *valueOptions) scoreAgainst(c Input, kind comparer, accepted []string) (Metrics, error) {
	answer, fault, err := o.judgedPart(c, accepted)
	if err != nil {
		return Metrics{}, err
	}
	return compareWithEach(kind, answer, newMetrics(answer, fault, accepted), accepted)
}

func newMetrics(answer, fault string, accepted []string) Metrics {
	return Metrics{Answer: words.Short(answer, longestShown), Expected: words.Short(strings.Join(accepted, " or "), longestShown), Reason: fault}
}

// compareWithEach adds the verdict to metrics, unless they have a reason for a 0 already.
func compareWithEach(kind comparer, answer string, v Metrics, accepted []string) (Metrics, error) {
	hasFault := v.Reason != ""
	// Every expected value is tried, so that a broken one fails whatever the answer is.
	for i, expected := range accepted {
		mismatch, err := kind.compare(answer, expected)
		switch {
		case err != nil:
			return v, fmt.Errorf("the expected value %q %w", words.Short(expected, 80), err)
		case hasFault:
		case mismatch == "":
			v.Score, v.Reason = 1, "correct"
		case i == 0:
			v.Reason = mismatch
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
