package judges

import (
	"context"
	"fmt"
	"regexp"

	"github.com/spf13/pflag"

	"trapstreet/internal/base/words"
	"trapstreet/internal/task"
)

// regex wants a pattern to match somewhere in the answer.
type regex struct {
	textOptions
	pattern string
}

func (j *regex) addFlags(flags *pflag.FlagSet) {
	j.textOptions.addFlags(flags)
	flags.StringVar(&j.pattern, "pattern", "", "one `PATTERN` for all cases, in place of the expected value")
}

func (j *regex) validate() error {
	if _, err := regexp.Compile(j.pattern); err != nil {
		return fmt.Errorf("--pattern: %w", err)
	}
	return j.textOptions.validate()
}

func (j *regex) Traits() Traits {
	traits := j.valueOptions.Traits()
	traits.OptionalValue = j.pattern != ""
	return traits
}

// RightAnswer knows none, as a pattern is no answer.
func (j *regex) RightAnswer(task.Case) string { return "" }

func (j *regex) Score(ctx context.Context, c Input) (Metrics, error) {
	if j.pattern != "" {
		return j.scoreAgainst(c, j, []string{j.pattern})
	}
	return j.score(ctx, c, j)
}

func (j *regex) compare(answer, expected string) (verdict, error) {
	flags := ""
	if j.ignoreCase {
		flags = "(?i)"
	}
	pattern, err := regexp.Compile(flags + expected)
	if err != nil {
		return verdict{}, fmt.Errorf("is not a pattern: %w", err)
	}
	return verdict{mismatch: unless(pattern.MatchString(answer), "the answer does not match "+words.Short(expected, 60))}, nil
}
