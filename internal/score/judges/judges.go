// Package judges holds the built-in judges. Each takes a part of the answer and compares it with the
// case's accepted values. A bad answer is a score of 0 with a reason; a case that cannot be judged is
// an error, so that a broken task never passes for a weak solution.
package judges

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"trapstreet/internal/base/words"
	"trapstreet/internal/provider/llm"
	"trapstreet/internal/report"
)

// longestShown bounds what a verdict repeats of an answer.
const longestShown = 2000

// Kinds are the judges' names.
var Kinds = []string{"exact", "contains", "regex", "number", "choice", "json", "files", "llm"}

// Judge is a built-in judge with its options.
type Judge struct {
	Kind               string
	Output, Expected   string
	extract            string
	ignoreCase, subset bool
	tolerance          string
	relative           bool
	pattern, rubric    string
	choices            []string
	model              llm.Model

	extractor func(string) (string, bool)
}

// Input is what a judge looks at.
type Input struct {
	TaskDir, InputsDir, ExpectedDir, OutputsDir string
	// Stdout is a path, and ExitCode the solution's.
	Stdout   string
	ExitCode int
	Getenv   func(string) string
}

// Metrics is what a judge prints.
type Metrics struct {
	Score    float64 `json:"score"`
	Answer   string  `json:"agent_answer"`
	Expected string  `json:"expected"`
	Reason   string  `json:"reason"`
}

// AddFlags adds the options of all kinds.
func (j *Judge) AddFlags(flags *pflag.FlagSet) {
	flags.SortFlags = false
	flags.StringVar(&j.Output, "output", "", "the answer is this `FILE` in the outputs, not stdout")
	flags.StringVar(&j.Expected, "expected", "", "the expected value is this `FILE` (default: answer.txt or answer.json)")
	flags.StringVar(&j.extract, "extract", "", "judge one `PART`: last-line, answer-line, fenced, json or regex:PATTERN")
	flags.BoolVar(&j.ignoreCase, "ignore-case", false, "let upper and lower case be equal")
	flags.StringVar(&j.tolerance, "tolerance", "0", "number: allow a difference of up to `X`")
	flags.BoolVar(&j.relative, "relative", false, "number: the tolerance is a share of the expected value")
	flags.BoolVar(&j.subset, "subset", false, "json, files: allow keys beyond the expected ones")
	flags.StringVar(&j.pattern, "pattern", "", "regex: one `PATTERN` for all cases, in place of the expected value")
	flags.StringSliceVar(&j.choices, "choices", nil, "choice: the `LABELS` to choose from (default: the letters A to J)")
	flags.StringVar(&j.rubric, "rubric", "", "llm: how to score, as `TEXT` or a file in the task")
	j.model.AddFlags(flags)
}

// IsBuiltIn reports whether a command is tp judge.
func IsBuiltIn(command []string) bool {
	return len(command) > 1 && command[0] == "tp" && command[1] == "judge"
}

// Parse reads the words that follow tp judge.
func Parse(args []string) (*Judge, error) {
	j, flags := &Judge{}, pflag.NewFlagSet("tp judge", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	j.AddFlags(flags)
	if err := flags.Parse(args); err != nil {
		return nil, fmt.Errorf("%w\nsee: tp judge --help", err)
	}
	return j, j.Ready(flags.Args())
}

// Ready takes the kind from the arguments, and checks the options.
func (j *Judge) Ready(args []string) (err error) {
	if len(args) != 1 || !slices.Contains(Kinds, args[0]) {
		given := strings.Join(args, " ")
		return fmt.Errorf("%q is not a kind of judge; name one of %s%s", given, strings.Join(Kinds, ", "),
			words.DidYouMean(given, Kinds))
	}
	j.Kind = args[0]
	if tolerance, ok := parseNumber(j.tolerance); !ok || tolerance.Sign() < 0 {
		return errors.New("--tolerance must be a number, 0 or more")
	}
	if _, err := regexp.Compile(j.pattern); err != nil {
		return fmt.Errorf("--pattern: %w", err)
	}
	if j.Kind == "llm" && j.model.ID == "" {
		return errors.New("the llm judge needs a model\nadd --model ID")
	}
	j.extractor, err = extractorFor(j.extract)
	return err
}

// Score judges a case. An error is the judge's failure, or the task's; a bad answer is a 0.
func (j *Judge) Score(ctx context.Context, c Input) (Metrics, error) {
	if j.Kind == "files" {
		return j.scoreFiles(c)
	}
	accepted, err := j.Accepted(c.ExpectedDir)
	if err != nil {
		return Metrics{}, err
	}
	answer, fault, err := j.answer(c)
	if err != nil {
		return Metrics{}, err
	}
	v := Metrics{
		Answer:   words.Short(answer, longestShown),
		Expected: words.Short(strings.Join(accepted, " or "), longestShown), Reason: fault,
	}
	if j.Kind == "llm" {
		if fault == "" {
			v.Score, v.Reason, err = j.ask(ctx, c, answer, accepted)
		}
		return v, err
	}
	// Every expected value is tried, so that a broken one fails whatever the answer is.
	for i, expected := range accepted {
		mismatch, err := j.compare(answer, expected)
		switch {
		case err != nil:
			return v, fmt.Errorf("the expected value %q %w", words.Short(expected, 80), err)
		case fault != "":
		case mismatch == "":
			v.Score, v.Reason = 1, "correct"
		case i == 0:
			v.Reason = mismatch
		}
	}
	return v, nil
}

// compare says how an answer differs from an expected value, or returns "".
func (j *Judge) compare(answer, expected string) (string, error) {
	switch j.Kind {
	case "contains":
		return unless(containsWhole(j.fold(answer), j.fold(expected)),
			"the answer does not contain "+words.Short(expected, 60)), nil
	case "regex":
		flags := ""
		if j.ignoreCase {
			flags = "(?i)"
		}
		pattern, err := regexp.Compile(flags + expected)
		if err != nil {
			return "", fmt.Errorf("is not a pattern: %w", err)
		}
		return unless(pattern.MatchString(answer), "the answer does not match "+words.Short(expected, 60)), nil
	case "number":
		return j.compareNumbers(answer, expected)
	case "choice":
		return j.compareChoices(answer, expected)
	case "json":
		return j.compareJSON(answer, expected)
	default:
		return j.compareText(answer, expected), nil
	}
}

// compareText names the differences that are hard to see.
func (j *Judge) compareText(answer, expected string) string {
	differs := fmt.Sprintf("expected %s, got %s", words.Short(expected, 60), words.Short(answer, 60))
	switch got, want := j.fold(answer), j.fold(expected); {
	case got == want:
		return ""
	case strings.EqualFold(got, want):
		return differs + " (only the letter case differs)"
	case slices.Equal(strings.Fields(got), strings.Fields(want)):
		return differs + " (only the spacing differs)"
	case containsWhole(strings.ToLower(got), strings.ToLower(want)):
		return "expected " + words.Short(expected, 60) + " alone, got " + words.Short(answer, 60) +
			" (ask for the bare answer, or judge a part with --extract)"
	default:
		return differs
	}
}

func unless(holds bool, otherwise string) string {
	if holds {
		return ""
	}
	return otherwise
}

func solutionFault(exitCode int) string {
	return unless(exitCode == 0, "the solution "+report.DescribeExit(exitCode))
}
