package solvers

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"trapstreet/internal/base/paths"
	"trapstreet/internal/base/textfile"
	"trapstreet/internal/base/words"
	"trapstreet/internal/config"
	"trapstreet/internal/env"
	"trapstreet/internal/task"
)

// options are those of every shape.
type options struct {
	promptFile, manifestVar, dir string
	scrub                        []string
	deadline                     time.Duration
}

// AddCommonFlags adds the flags that every shape has, to be described and not read.
func AddCommonFlags(flags *pflag.FlagSet) { new(options).addFlags(flags) }

func (o *options) addFlags(flags *pflag.FlagSet) {
	flags.StringVar(&o.promptFile, "prompt-file", task.QuestionFile, "the input `FILE` that holds the question")
	flags.Func("deadline", "stop after this `TIME`, such as 90 or 10m, with exit 124 and any partial answer", func(text string) (err error) {
		o.deadline, err = config.ParseTimeout(text)
		return err
	})
	flags.StringArrayVar(&o.scrub, "scrub", nil, "keep variables that name this `PATH` from the program; repeatable")
	flags.StringVar(&o.manifestVar, "manifest-envvar", config.SolutionManifestVar, "the `NAME` of the variable that holds the manifest")
	flags.StringVar(&o.dir, "solution-dir", ".", "the solution's `DIR`, which tp run fills in")
	_ = flags.MarkHidden("solution-dir")
}

// alsoSpelled has a flag answer to the name that it has in tp run. Its own is the Python tool's.
func alsoSpelled(flags *pflag.FlagSet, own, inRun string) {
	flags.Lookup(own).Usage += "; also spelled --" + inRun
	flags.SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		if name == inRun {
			name = own
		}
		return pflag.NormalizedName(name)
	})
}

func (o *options) common() *options { return o }

func (o *options) question(c Case) (string, error) {
	text, err := c.Inputs.Text(o.promptFile, maxPromptBytes)
	return text, explainUnread(o.promptFile, "--prompt-file", err)
}

// checkQuestion has nothing to look at yet for an environment, which is given its question as it starts.
func (o *options) checkQuestion(c Case) (err error) {
	if c.WorkDir == "" {
		_, err = o.question(c)
	}
	return err
}

func readText(path, flag string) (string, error) {
	text, err := textfile.Read(path, maxPromptBytes)
	return string(text), explainUnread(path, flag, err)
}

func explainUnread(path, flag string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot read %s: %w\nname another file with %s", filepath.Base(path), err, flag)
}

var errDeadline = errors.New("stopped at the deadline")

// untilDeadline runs work, and gives its failure after the deadline the exit code for that.
func (o *options) untilDeadline(ctx context.Context, work func(context.Context) (int, error)) (int, error) {
	if o.deadline == 0 {
		return work(ctx)
	}
	ctx, cancel := context.WithTimeoutCause(ctx, o.deadline, errDeadline)
	defer cancel()
	code, err := work(ctx)
	if code != 0 && errors.Is(context.Cause(ctx), errDeadline) {
		return ExitDeadline, fmt.Errorf("%w of %s\nraise it with --deadline", errDeadline, words.Seconds(o.deadline.Seconds()))
	}
	return code, err
}

// neverScrubbed are the variables that no program can do without.
var neverScrubbed = strings.Fields("PATH HOME TMPDIR LANG SHELL TERM USER LOGNAME")

// scrubbed returns this process's variables, less those that would lead a program to the task by accident.
func (o *options) scrubbed(c Case) env.Vars {
	hidden := slices.Clone(o.scrub)
	if inputs := c.Inputs.Dir; filepath.Base(filepath.Dir(inputs)) == "inputs" {
		hidden = append(hidden, filepath.Dir(inputs))
	} else if inputs != "" {
		hidden = append(hidden, inputs)
	}
	var patterns []string
	for _, path := range hidden {
		path, _ = filepath.Abs(paths.From(c.Dir, path))
		patterns = append(patterns, regexp.QuoteMeta(path), regexp.QuoteMeta(paths.Resolved(path)))
	}
	vars := env.Vars(os.Environ()).Without(config.SolutionManifestVar, o.manifestVar)
	names, err := regexp.Compile(`(` + strings.Join(patterns, "|") + `)($|[^\w.-])`)
	return slices.DeleteFunc(vars, func(entry string) bool {
		name, value, _ := strings.Cut(entry, "=")
		return len(patterns) > 0 && err == nil && !slices.Contains(neverScrubbed, name) && names.MatchString(value)
	})
}
