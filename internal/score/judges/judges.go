// Package judges holds the built-in judges. Each kind is one type in a file of its own, and a row in the table of kinds.
// A bad answer is a score of 0 with a reason; a case that cannot be judged is an error, so that a broken task never passes
// for a weak solution.
package judges

import (
	"context"
	"io"

	"github.com/spf13/pflag"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/config"
	"trapstreet/internal/env"
	"trapstreet/internal/report"
	"trapstreet/internal/report/describe"
	"trapstreet/internal/score/judges/testrun"
	"trapstreet/internal/task"
)

// longestShown bounds what a judge repeats of an answer.
const longestShown = 2000

// Kind is a built-in judge with its options. Once it is prepared, it is safe for concurrent use.
type Kind interface {
	Needs() Needs
	Traits() Traits
	// Reads names the task's files that are part of the judge, by their paths from its folder.
	Reads(taskDir string) []string
	// Prepare gets what the judge needs for every case, so that its lack is known before the first.
	Prepare(context.Context, Setting) error
	// Score judges a case. An error is the judge's failure, or the task's; a bad answer is a 0.
	Score(context.Context, Input) (Metrics, error)
	// RightAnswer returns one that deserves full marks, or "" where the expected files do not tell.
	RightAnswer(task.Case) string
	// Tricks returns ways to get marks without the work, which must fail.
	Tricks(task.Case) []testrun.Trick

	addFlags(*pflag.FlagSet)
	// validate finds what is wrong with its options alone.
	validate() error
	// instruction tells a bare model how to state its answer. An error says why no reply could satisfy the judge.
	instruction() (string, error)
}

// Needs is what a judge of any sort needs in order to score a case.
type Needs struct {
	// Transcript is the solution's conversation.
	Transcript bool
	// Calls are the solution's own to its models, which a service keeps to itself.
	Calls bool
	// Environment is the solution's, as that left it.
	Environment bool
	// Model is one that the judge is known to ask.
	Model bool
	// Processor is for a judge that runs code.
	Processor bool
	// Cost is what the solution spent.
	Cost bool
	// TaskCode is the task's own, which may load settings from files, and share files between cases.
	TaskCode bool
}

// Or returns all that either needs.
func (n Needs) Or(other Needs) Needs {
	return Needs{
		Transcript:  n.Transcript || other.Transcript,
		Calls:       n.Calls || other.Calls,
		Environment: n.Environment || other.Environment,
		Model:       n.Model || other.Model,
		Processor:   n.Processor || other.Processor,
		Cost:        n.Cost || other.Cost,
		TaskCode:    n.TaskCode || other.TaskCode,
	}
}

// Traits say what a kind takes a case's files and an answer to be. tp check and tp import ask these, and never its name.
type Traits struct {
	// Output is the file among the outputs that holds the answer, if that is not stdout.
	Output string
	// OwnForm is set when answers must have a form that only the task knows.
	OwnForm bool
	// Verbatim is set when the answer must be the expected text, word for word.
	Verbatim bool
	// Chooses is set when the expected value names an option: one of the Labels, or without those a letter.
	Chooses bool
	Labels  []string
	// ReadsNumbers is set when it compares the values of numbers, however they are written.
	ReadsNumbers bool
	// WholeLists is set when an expected list is one value, and not several that are each right.
	WholeLists bool
	// RunsTests is set when the expected files are tests.
	RunsTests bool
	// Asks names the model that it asks, at most once for each case.
	Asks string
	// OptionalValue is set when a case need not have an expected value.
	OptionalValue bool
}

// Setting is what is the same for all cases of a task.
type Setting struct {
	TaskDir, ExpectedDir string
	Vars                 env.Vars
	// AllowUnsandboxed is the user's word, never the task's.
	AllowUnsandboxed bool
}

// Input is what a judge looks at.
type Input struct {
	Case task.Case
	// OutputsDir and Stdout are paths, and ExitCode is the solution's.
	OutputsDir, Stdout string
	ExitCode           int
	// Trajectory is a path, or empty. Called is set when the solution is known to have called a model.
	Trajectory string
	Called     bool
	// Messages is the conversation that the answer ends, if the case is one.
	Messages []config.Message
	Getenv   func(string) string
	// Log, if set, takes what is too long for a reason.
	Log io.Writer

	// answer, if set, stands in for the file that would hold it.
	answer *string
}

// Answering returns the input for an answer that is in no file.
func Answering(c task.Case, answer string) Input { return Input{Case: c, answer: &answer} }

// WithAnswer returns the input with a text in place of the solution's answer.
func (c Input) WithAnswer(answer string) Input {
	c.answer = &answer
	return c
}

func (c Input) question() string {
	if last := len(c.Messages) - 2; last >= 0 {
		return normal(c.Messages[last].Content)
	}
	text, _ := c.Case.Inputs.Text(task.QuestionFile, maxTextBytes)
	return normal(text)
}

// Metrics is what a judge prints.
type Metrics struct {
	Score    float64 `json:"score"`
	Answer   string  `json:"agent_answer"`
	Expected string  `json:"expected"`
	Reason   string  `json:"reason"`
	// Doubt is set when the judge may have misread the answer.
	Doubt report.Doubt `json:"doubt,omitempty"`
	// Chosen is the choice that the answer was taken to make, and empty for none or several. Other kinds have none.
	Chosen *string `json:"chosen,omitempty"`
	// Scores are those of a rubric's criteria.
	Scores  jsonval.Value   `json:"scores,omitempty"`
	Pairing *report.Pairing `json:"pairing,omitempty"`
	// Reply is what a judging model said.
	Reply string `json:"reply,omitempty"`
	// IsUnseen is set when there was nothing to look at, so that the opposite of the check does not hold either.
	IsUnseen bool `json:"-"`
}

// defaults are the methods of a kind that has nothing to say in them.
type defaults struct{}

func (defaults) Needs() Needs                           { return Needs{} }
func (defaults) Traits() Traits                         { return Traits{} }
func (defaults) Reads(string) []string                  { return nil }
func (defaults) Prepare(context.Context, Setting) error { return nil }
func (defaults) Tricks(task.Case) []testrun.Trick       { return nil }
func (defaults) RightAnswer(task.Case) string           { return "" }

func solutionFault(exitCode int) string {
	// One that was stopped at a limit is judged as it stands.
	return unless(exitCode == 0 || exitCode == report.ExitCaseLimit, "the solution "+describe.Exit(exitCode))
}

func unless(holds bool, otherwise string) string {
	if holds {
		return ""
	}
	return otherwise
}
