package cli

import (
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"trapstreet/internal/base/words"
	"trapstreet/internal/config"
	"trapstreet/internal/runner/plan"
)

// parsedFlag is a flag whose text is checked as it is read.
type parsedFlag struct {
	kind, text string
	set        func(string) error
}

func (f *parsedFlag) String() string { return f.text }
func (f *parsedFlag) Type() string   { return f.kind }
func (f *parsedFlag) Set(text string) error {
	f.text = text
	return f.set(text)
}

func countFlag(into *int) pflag.Value {
	return &parsedFlag{kind: "N", set: func(text string) (err error) {
		*into, err = strconv.Atoi(text)
		if err != nil || *into < 1 {
			return errors.New("it must be a whole number, 1 or more")
		}
		return nil
	}}
}

func jobsFlag(into *int) pflag.Value {
	return &parsedFlag{kind: "N", set: func(text string) (err error) {
		*into, err = config.ParseJobs(text)
		return err
	}}
}

func zeroOrMoreFlag(into *int) pflag.Value {
	return &parsedFlag{kind: "N", text: strconv.Itoa(*into), set: func(text string) (err error) {
		*into, err = strconv.Atoi(text)
		if err != nil || *into < 0 {
			return errors.New("it must be a whole number, 0 or more")
		}
		return nil
	}}
}

func numberFlag(set func(float64) error) pflag.Value {
	return &parsedFlag{kind: "NUMBER", set: func(text string) error {
		value, err := strconv.ParseFloat(strings.TrimPrefix(text, "$"), 64)
		if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
			return errors.New("it must be a number, such as 0.5")
		}
		return set(value)
	}}
}

// pathFlag makes a path absolute, as a run keeps it for when it is resumed from elsewhere.
func pathFlag(into *string) pflag.Value {
	return &parsedFlag{kind: "FILE", set: func(text string) (err error) {
		*into, err = filepath.Abs(text)
		return err
	}}
}

func timeoutFlag(into *time.Duration) pflag.Value {
	return &parsedFlag{kind: "TIME", set: func(text string) (err error) {
		if *into, err = config.ParseTimeout(text); err != nil {
			return fmt.Errorf("it %w", err)
		}
		return nil
	}}
}

func sizeFlag(into *int64) pflag.Value {
	return &parsedFlag{kind: "SIZE", set: func(text string) error {
		size, err := humanize.ParseBytes(text)
		if err != nil || size == 0 || size > math.MaxInt64 {
			return errors.New("it must be a size, such as 500KB or 2GiB")
		}
		*into = int64(size)
		return nil
	}}
}

// choiceFlag adds a flag that takes one of a few words, the first by default.
func choiceFlag(cmd *cobra.Command, into *string, name, shorthand, usage string, choices ...string) {
	*into = choices[0]
	list := strings.Join(choices, ", ")
	cmd.Flags().VarP(&parsedFlag{kind: "WORD", text: *into, set: func(text string) error {
		*into = strings.ToLower(text)
		if !slices.Contains(choices, *into) {
			return errors.New("it must be one of " + list)
		}
		return nil
	}}, name, shorthand, usage+": "+list)
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
}

// The formats of --output.
const (
	formatRich     = "rich"
	formatJSON     = "json"
	formatCSV      = "csv"
	formatMarkdown = "markdown"
	formatJUnit    = "junit"
	formatHTML     = "html"
)

func outputFlag(cmd *cobra.Command, into *string, more ...string) {
	choiceFlag(cmd, into, "output", "o", "print in this `FORMAT`", append([]string{formatRich, formatJSON}, more...)...)
}

// switchFlags adds --NAME and --no-NAME, of which the last one given counts.
func switchFlags(flags *pflag.FlagSet, name, usage string, set func(on bool)) {
	for _, on := range []bool{true, false} {
		flagName, flagUsage := name, usage
		if !on {
			flagName, flagUsage = "no-"+name, "the opposite of --"+name
		}
		flags.BoolFunc(flagName, flagUsage, func(text string) error {
			value, err := strconv.ParseBool(text)
			set(value == on)
			return err
		})
	}
}

func explainFlagError(cmd *cobra.Command, err error) error {
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		var names []string
		cmd.Flags().VisitAll(func(flag *pflag.Flag) { names = append(names, "--"+flag.Name) })
		if hint := words.DidYouMean("--"+unknown.GetSpecifiedName(), names); hint != "" &&
			unknown.GetSpecifiedShortnames() == "" {
			return fmt.Errorf("%w%s", err, hint)
		}
	}
	return fmt.Errorf("%w\nsee: %s --help", err, cmd.CommandPath())
}

// arguments accepts from least to most arguments, and shows the command's usage otherwise.
func arguments(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) < least:
			return fmt.Errorf("an argument is missing\nusage: %s", cmd.UseLine())
		case len(args) > most:
			return fmt.Errorf("unexpected argument %q\nusage: %s", args[most], cmd.UseLine())
		default:
			return nil
		}
	}
}

func firstOr(args []string, fallback string) string {
	if len(args) == 0 {
		return fallback
	}
	return args[0]
}

const mostRepeats = 1000

func shardFlag(into *plan.Shard) pflag.Value {
	return &parsedFlag{kind: "I/N", set: func(text string) error {
		_, _ = fmt.Sscanf(text, "%d/%d", &into.Index, &into.Count)
		if text != fmt.Sprintf("%d/%d", into.Index, into.Count) || into.Index < 1 || into.Index > into.Count ||
			into.Count > 1_000_000 {
			return errors.New("it must be I/N with I from 1 to N, such as 2/8")
		}
		return nil
	}}
}

func budgetFlag(into *float64) pflag.Value {
	return numberFlag(func(usd float64) error {
		*into = usd
		if usd <= 0 {
			return errors.New("it must be more than zero")
		}
		return nil
	})
}

func repeatFlag(into *int) pflag.Value {
	return &parsedFlag{kind: "N", set: func(text string) error {
		if err := countFlag(into).Set(text); err != nil || *into <= mostRepeats {
			return err
		}
		return errors.New("it is at most 1000")
	}}
}

// optionalFlag adds a switch that stays nil unless it is given.
func optionalFlag(flags *pflag.FlagSet, into **bool, name, usage string) {
	flags.BoolFunc(name, usage, func(text string) error {
		on, err := strconv.ParseBool(text)
		*into = &on
		return err
	})
}
