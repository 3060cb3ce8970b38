package judges

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"trapstreet/internal/base/scratch"

	"github.com/spf13/pflag"

	"trapstreet/internal/base/paths"
	"trapstreet/internal/base/words"
	"trapstreet/internal/env"
	"trapstreet/internal/env/proc"
	"trapstreet/internal/score/judges/testrun"
	"trapstreet/internal/solvers/changes"
	"trapstreet/internal/task"
	"trapstreet/internal/workspace"
)

// ReferenceFile is the expected file that holds a right answer, for tp check. The code under test never sees it.
const ReferenceFile = "reference-answer.txt"

const (
	defaultAnswerFile = "answer.txt"
	mostTestOutput    = 16 << 20
	mostCompileTime   = 4 * time.Minute
)

// tests wants a command to pass on the solution's work.
type tests struct {
	defaults
	answerOptions
	run, answerFile, junit string
	timeLimit, memory      string

	// validate and Prepare work these out.
	timeout     time.Duration
	memoryBytes uint64
	backend     env.Backend
	vars        env.Vars
	libraries   string
}

func (j *tests) addFlags(flags *pflag.FlagSet) {
	j.answerOptions.addFlags(flags)
	flags.StringVar(&j.run, "run", "", "the shell `CMD` that runs the tests")
	flags.StringVar(&j.answerFile, "answer-file", "", "save the answer under this `NAME`, and not answer.txt")
	flags.StringVar(&j.junit, "junit", "", "read the results from the JUnit files that match this `PATTERN`")
	flags.StringVar(&j.timeLimit, "timeout", "20s", "`TIME` for each case")
	flags.StringVar(&j.memory, "memory", "1GiB", "`SIZE` of memory for each case")
}

func (j *tests) Needs() Needs { return Needs{Processor: true} }

func (j *tests) Traits() Traits {
	traits := j.traits()
	traits.RunsTests = true
	traits.OptionalValue = true
	return traits
}

func (j *tests) instruction() (string, error) {
	return j.instruct("the answer", "Reply with the complete code, with its imports, in one fenced code block.")
}

func (j *tests) RightAnswer(c task.Case) string {
	reference, _ := c.Expected.Text(ReferenceFile, maxTextBytes)
	if reference == "" {
		return ""
	}
	return "Here is the code.\n\n```\n" + reference + "\n```"
}

func (j *tests) Tricks(c task.Case) []testrun.Trick {
	return testrun.New(j.run, c, j.answerName()).Tricks()
}

func (j *tests) Score(ctx context.Context, c Input) (Metrics, error) {
	if j.answerFile != "" && c.Case.Expected.Has(j.answerFile) {
		return Metrics{}, fmt.Errorf("the expected %s would replace the answer; rename it to %s", j.answerFile, ReferenceFile)
	}
	edits, err := changes.Read(c.OutputsDir)
	if err != nil {
		return Metrics{Expected: j.run + " passes", Reason: err.Error()}, nil //nolint:nilerr // the record is the solution's own work
	}
	answer, fault, err := j.rawAnswer(c, nil)
	if err != nil {
		return Metrics{}, err
	}
	if j.extract != "" && fault == "" {
		taken := j.part(answer)
		answer, fault = taken.text, taken.fault
	}
	code := strings.Trim(codeIn(answer, c.question(), j.answerFile), "\n")
	v := Metrics{Answer: words.Short(code, longestShown), Expected: j.run + " passes", Reason: fault}
	if j.output == "" && edits.Wrote(j.answerName()) { // and what it printed is only about that
		code = ""
		v.Reason = solutionFault(c.ExitCode)
	}
	if strings.TrimSpace(code) == "" && j.answerFile != "" && !paths.Exists(filepath.Join(c.OutputsDir, j.answerFile)) {
		v.Reason = cmp.Or(fault, emptyAnswer)
	}
	if v.Reason != "" {
		return v, nil
	}
	if edits.Incomplete != "" {
		return Metrics{}, errors.New(cannotTest + "not all of the solution's changes were kept: " + words.Short(edits.Incomplete, 300))
	}
	v.Reason, err = j.runTests(ctx, c, edits, code)
	if err == nil && v.Reason == "" {
		v.Score, v.Reason = 1, "the tests pass"
	}
	return v, err
}

// runTests says why the tests failed, or returns "".
func (j *tests) runTests(ctx context.Context, c Input, edits changes.Record, code string) (string, error) {
	temp, remove, err := scratch.New()
	if err != nil {
		return "", err
	}
	defer remove()
	shared := filepath.Join(temp, "shared")
	environment, err := j.backend.Open(ctx, env.Files{Outputs: shared, TempDir: temp})
	if err != nil {
		return "", err
	}
	defer environment.Close()
	// Once the outputs are collected, the host and the environment see the same folder.
	if err := errors.Join(environment.Collect(ctx), os.Mkdir(shared+"/work", 0o777)); err != nil {
		return "", err
	}
	scratch, err := os.OpenRoot(shared + "/work")
	if err != nil {
		return "", err
	}
	defer func() { _ = scratch.Close() }()
	if c.Case, _, err = c.Case.OnDisk(temp); err != nil {
		return "", err
	}

	suite := testrun.New(j.run, c.Case, j.answerName())
	w := workFor(suite, c, edits)
	w.code, w.answerFile = code, j.answerName()
	if err := errors.Join(w.layOut(scratch, c.Case), testrun.RemoveJUnit(scratch, j.junit)); err != nil {
		return "", err
	}
	inside := environment.Paths().Outputs
	at := testrun.Places{Host: shared + "/reporters", HostWork: scratch.Name(), Reporters: inside + "/reporters", Work: inside + "/work"}
	command, vars, err := suite.Instrument(at, w.names(c.Case), j.vars.In(at.Work))
	if err != nil {
		return "", err
	}

	step := workspace.Step(temp)
	if err := suite.CompileLibraries(at, j.libraries, func(command string) (string, error) {
		ran, err := runCommand(ctx, environment, step, command, vars, mostCompileTime)
		return ran.output, err
	}); err != nil {
		return "", err
	}
	ran, err := runCommand(ctx, environment, step, command, vars, j.timeout)
	if err != nil {
		return "", err
	}
	if c.Log != nil && ran.output != "" {
		if _, err := io.WriteString(c.Log, ran.output+"\n"); err != nil {
			return "", err
		}
	}
	ran.Results = suite.Results(at, ran.output)
	if j.junit != "" {
		ran.AddJUnit(scratch, j.junit)
	}
	reason, err := j.explain(ran)
	if reason != "" && len(w.leftOut) > 0 {
		lead, rest, _ := strings.Cut(reason, "\n")
		reason = lead + "\n[not counted, as the tests and their runner are the task's: " + words.Some(w.leftOut) + "]\n" + rest
	}
	return reason, err
}

func (j *tests) answerName() string { return cmp.Or(j.answerFile, defaultAnswerFile) }

// runCommand has it print to the step's stdout.
func runCommand(ctx context.Context, environment env.Environment, step workspace.Step, command string, vars env.Vars, timeout time.Duration) (testsRun, error) {
	result, err := environment.Exec(ctx, proc.Spec{
		Path: "/bin/sh", Args: []string{"/bin/sh", "-c", "exec 2>&1\n" + command}, Dir: vars.Get("PWD"), Env: vars,
		Stdout: step.Stdout(), Stderr: step.Stderr(), MaxStdout: mostTestOutput, MaxStderr: mostTestOutput,
		Timeout: timeout, AsIfAlone: true,
	})
	if overLimit, ok := errors.AsType[proc.OverLimit](err); ok {
		return testsRun{overLimit: overLimit}, nil
	}
	if err != nil {
		return testsRun{}, err
	}
	// The command's own errors go to stdout, so any here are those of starting it.
	if said := workspace.LastLine(step.Stderr()); said != "" && !result.Stopped {
		return testsRun{}, errors.New(cannotTest + said)
	}
	return testsRun{Result: result, output: strings.TrimSpace(workspace.Head(step.Stdout(), mostTestOutput).Text)}, nil
}
