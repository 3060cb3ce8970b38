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
	"sync/atomic"
	"time"

	"github.com/spf13/pflag"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/words"
	"trapstreet/internal/env"
	"trapstreet/internal/provider/llm"
	"trapstreet/internal/report"
	"trapstreet/internal/score/judges/expression"
)

// longestShown bounds what a judge repeats of an answer.
const longestShown = 2000

// Kinds are the judges' names.
var Kinds = []string{"exact", "contains", "regex", "number", "math", "choice", "json", "files", "tests", "tools", "llm"}

// Judge is a built-in judge with its options.
type Judge struct {
	Kind                string
	Output, Expected    string
	extract             string
	ignoreCase, subset  bool
	tolerance           string
	relative            bool
	pattern, rubric     string
	choices             []string
	model               llm.Model
	run, AnswerFile     string
	ordered, transcript bool
	forbidden           []string
	timeLimit, memory   string

	// Ready and Prepare work these out.
	extractor   func(string) (string, bool)
	timeout     time.Duration
	memoryBytes uint64
	rubricText  string
	criteria    criteria
	backend     env.Backend
	vars        env.Vars

	// withoutSchema is set once the model has refused one.
	withoutSchema atomic.Bool
}

// Options is what is the same for all cases of a task.
type Options struct {
	TaskDir, ExpectedDir string
	Vars                 env.Vars
	// AllowUnsandboxed is the user's word, never the task's.
	AllowUnsandboxed bool
}

// Input is what a judge looks at.
type Input struct {
	InputsDir, ExpectedDir, OutputsDir string
	// Stdout is a path, and ExitCode the solution's.
	Stdout   string
	ExitCode int
	// Trajectory is a path, or empty. Called is set when the solution is known to have called a model.
	Trajectory string
	Called     bool
	Getenv     func(string) string
}

// Metrics is what a judge prints.
type Metrics struct {
	Score    float64 `json:"score"`
	Answer   string  `json:"agent_answer"`
	Expected string  `json:"expected"`
	Reason   string  `json:"reason"`
	// Chosen is the choice that the answer was taken to make, and empty for none or several. Other kinds have none.
	Chosen *string `json:"chosen,omitempty"`
	// Scores are those of a rubric's criteria.
	Scores jsonval.Value `json:"scores,omitempty"`
	// Reply is what a judging model said.
	Reply string `json:"reply,omitempty"`
}

// AddFlags adds the options of all kinds.
func (j *Judge) AddFlags(flags *pflag.FlagSet) {
	flags.SortFlags = false
	flags.StringVar(&j.Output, "output", "", "the answer is this `FILE` in the outputs, not stdout")
	flags.StringVar(&j.Expected, "expected", "", "the expected value is this `FILE` (default: answer.txt or answer.json)")
	flags.StringVar(&j.extract, "extract", "", "judge one `PART`: final, last-line, answer-line, fenced, json or regex:PATTERN")
	flags.BoolVar(&j.ignoreCase, "ignore-case", false, "let upper and lower case be equal")
	flags.StringVar(&j.tolerance, "tolerance", "0", "number, math: allow a difference of up to `X`")
	flags.BoolVar(&j.relative, "relative", false, "number, math: the tolerance is a share of the expected value")
	flags.BoolVar(&j.subset, "subset", false, "json, files: allow keys beyond the expected ones")
	flags.StringVar(&j.pattern, "pattern", "", "regex: one `PATTERN` for all cases, in place of the expected value")
	flags.StringSliceVar(&j.choices, "choices", nil, "choice: the `LABELS` to choose from (default: letters)")
	flags.StringVar(&j.run, "run", "", "tests: the shell `CMD` that exits 0 when they pass")
	flags.StringVar(&j.AnswerFile, "answer-file", "", "tests: save the answer under this `NAME` (default: answer.txt)")
	flags.StringVar(&j.timeLimit, "timeout", "20s", "tests: `TIME` for each case")
	flags.StringVar(&j.memory, "memory", "1GiB", "tests: `SIZE` of memory for each case")
	flags.BoolVar(&j.ordered, "ordered", false, "tools: the expected calls must come in their order")
	flags.StringSliceVar(&j.forbidden, "forbid", nil, "tools: the `NAMES` of tools that must not be called in any case")
	flags.BoolVar(&j.transcript, "transcript", false, "llm: also show the model the solution's conversation")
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
	if tolerance, ok := expression.Decimal(j.tolerance); !ok || tolerance.Float() < 0 {
		return errors.New("--tolerance must be a number, 0 or more")
	}
	if _, err := regexp.Compile(j.pattern); err != nil {
		return fmt.Errorf("--pattern: %w", err)
	}
	if j.Kind == "llm" && j.model.ID == "" {
		return errors.New("the llm judge needs a model\nadd --model ID")
	}
	if j.extractor, err = extractorFor(j.extract); err == nil && j.Kind == "tests" {
		err = j.checkTestOptions()
	}
	return err
}

// Prepare gets what the judge needs for every case, so that its lack is known before the first.
func (j *Judge) Prepare(ctx context.Context, s Options) error {
	switch j.Kind {
	case "llm":
		return j.readRubric(s.TaskDir)
	case "tests":
		return j.openSandbox(ctx, s)
	default:
		return nil
	}
}

// Score judges a case. An error is the judge's failure, or the task's; a bad answer is a 0.
func (j *Judge) Score(ctx context.Context, c Input) (Metrics, error) {
	switch j.Kind {
	case "files":
		return j.scoreFiles(c)
	case "tests":
		return j.scoreTests(ctx, c)
	case "tools":
		return j.scoreTools(c)
	}
	accepted, err := j.Accepted(c.ExpectedDir)
	if err != nil {
		return Metrics{}, err
	}
	answer, fault, err := j.rawAnswer(c, accepted...)
	if err != nil {
		return Metrics{}, err
	}
	if answer = normal(answer); fault == "" && (answer != "" || !j.transcript) { // an agent's work may be all in its tools
		answer, fault = j.judgedPart(answer, accepted)
	}
	if j.Kind != "llm" {
		return j.compareWithEach(c, answer, fault, accepted)
	}
	v := newMetrics(answer, fault, accepted)
	if v.Scores = j.criteria.scores(nil); fault == "" {
		err = j.ask(ctx, c, answer, accepted, &v)
	}
	return v, err
}

// ScoreText is Score for an answer that is in no file. It is for the kinds that compare texts.
func (j *Judge) ScoreText(c Input, answer string) (Metrics, error) {
	accepted, err := j.Accepted(c.ExpectedDir)
	if err != nil {
		return Metrics{}, err
	}
	answer, fault := j.judgedPart(normal(answer), accepted)
	return j.compareWithEach(c, answer, fault, accepted)
}

func solutionFault(exitCode int) string {
	// One that was stopped at a limit is judged as it stands.
	return unless(exitCode == 0 || exitCode == report.ExitCaseLimit, "the solution "+report.DescribeExit(exitCode))
}

// HasLabels reports whether the choices are named, and so are not a question's letters.
func (j *Judge) HasLabels() bool { return len(j.choices) > 0 }
