package judges

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"trapstreet/internal/base/filecopy"
	"trapstreet/internal/base/filehash"
	"trapstreet/internal/base/lazyregexp"
	"trapstreet/internal/base/paths"
	"trapstreet/internal/base/words"
	"trapstreet/internal/env"
	"trapstreet/internal/env/proc"
	"trapstreet/internal/report"
	"trapstreet/internal/report/describe"
	"trapstreet/internal/solvers/changes"
	"trapstreet/internal/task"
	"trapstreet/internal/workspace"
)

// ReferenceFile is the expected file that holds a right answer, for tp check. The code under test never sees it.
const ReferenceFile = "reference-answer.txt"

const (
	defaultAnswerFile = "answer.txt"
	mostTestOutput    = 16 << 20
)

// tests wants a command to pass on the solution's work.
type tests struct {
	defaults
	answerOptions
	run, answerFile   string
	timeLimit, memory string

	// validate and Prepare work these out.
	timeout     time.Duration
	memoryBytes uint64
	backend     env.Backend
	vars        env.Vars
}

func (j *tests) addFlags(flags *pflag.FlagSet) {
	j.answerOptions.addFlags(flags)
	flags.StringVar(&j.run, "run", "", "the shell `CMD` that runs the tests")
	flags.StringVar(&j.answerFile, "answer-file", "", "save the answer under this `NAME`, and not answer.txt")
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
		answer, fault = j.part(answer)
	}
	code := strings.Trim(codeIn(answer, c.question(), j.answerFile), "\n")
	v := Metrics{Answer: words.Short(code, longestShown), Expected: j.run + " passes", Reason: fault}
	if j.output == "" && edits.Wrote(cmp.Or(j.answerFile, defaultAnswerFile)) { // and what it printed is only about that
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
	temp, err := os.MkdirTemp("", "tp-tests-")
	if err != nil {
		return "", err
	}
	defer func() { _ = filecopy.RemoveTree(temp) }()
	scratch := filepath.Join(temp, "scratch")
	step := workspace.Step(temp)
	environment, err := j.backend.Open(ctx, env.Files{Outputs: scratch, TempDir: temp})
	if err != nil {
		return "", err
	}
	defer environment.Close()
	// Once the outputs are collected, the host and the environment see the same folder.
	if err := environment.Collect(ctx); err != nil {
		return "", err
	}
	if c.Case, _, err = c.Case.OnDisk(temp); err != nil {
		return "", err
	}
	if err := j.layOut(scratch, c, edits, code); err != nil {
		return "", err
	}
	dir := environment.Paths().Outputs
	result, err := environment.Exec(ctx, proc.Spec{
		Path: "/bin/sh", Args: []string{"/bin/sh", "-c", "exec 2>&1\n" + j.run}, Dir: dir, Env: j.vars.In(dir),
		Stdout: step.Stdout(), Stderr: step.Stderr(), MaxStdout: mostTestOutput, MaxStderr: mostTestOutput, Timeout: j.timeout, AsIfAlone: true,
	})
	if overLimit, ok := errors.AsType[proc.OverLimit](err); ok {
		return "the tests were stopped: " + string(overLimit), nil
	}
	if err != nil {
		return "", err
	}
	// The command's own errors go to stdout, so any here are those of starting it.
	if said := workspace.LastLine(step.Stderr()); said != "" && result.ExitCode != report.ExitTimeout && result.ExitCode != report.ExitOutputLimit {
		return "", errors.New(cannotTest + said)
	}
	return j.explainTests(result, strings.TrimSpace(workspace.Tail(step.Stdout(), 64<<10).Text))
}

// layOut fills the scratch folder. Each layer replaces what is in its way, so the tests are always the task's.
func (j *tests) layOut(scratch string, c Input, edits changes.Record, code string) error {
	root, err := os.OpenRoot(scratch)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	defer edits.Add(root) // last, so that nothing is written through a link
	// The outputs may link to what the sandbox is there to hide.
	outputs := filehash.List(c.OutputsDir)
	outputs.Files = slices.DeleteFunc(outputs.Files, func(file filehash.File) bool {
		return file.Name == changes.File || !paths.Within(paths.Resolved(c.OutputsDir), paths.Resolved(outputs.Path(file.Name)))
	})
	if err := errors.Join(lay(scratch, c.Case.Inputs.Listing), edits.Remove(root), lay(scratch, outputs)); err != nil {
		return err
	}
	if strings.TrimSpace(code) != "" {
		path, err := clearWay(scratch, cmp.Or(j.answerFile, defaultAnswerFile))
		if err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(code+"\n"), 0o777); err != nil {
			return err
		}
	}
	expected := c.Case.Expected.Listing
	expected.Files = slices.DeleteFunc(slices.Clone(expected.Files), func(file filehash.File) bool { return file.Name == ReferenceFile })
	return lay(scratch, expected)
}

func lay(scratch string, layer filehash.Listing) error {
	for _, file := range layer.Files {
		path, err := clearWay(scratch, file.Name)
		if err != nil {
			return err
		}
		if err := filecopy.File(layer.Path(file.Name), path); err != nil {
			return err
		}
	}
	return nil
}

// clearWay makes room for a file, whatever has its name or that of one of its folders.
func clearWay(scratch, name string) (path string, err error) {
	for dir := filepath.Dir(name); dir != "."; dir = filepath.Dir(dir) {
		path = filepath.Join(scratch, dir)
		if !paths.IsDir(path) {
			_ = os.Remove(path)
		}
	}
	path = filepath.Join(scratch, name)
	return path, errors.Join(os.RemoveAll(path), os.MkdirAll(filepath.Dir(path), 0o777))
}

var (
	// failingTest and failingLine are how test runners, and plain assertions, name what failed.
	failingTest = lazyregexp.New(`(?m)^\s*(?:FAILED|FAIL:|ERROR:|ERROR \S+\.py|--- FAIL|not ok|✖|✕|test .* FAILED).*`)
	failingLine = lazyregexp.New(`(?m)^[\s>]*assert\b.*`)
	raised      = lazyregexp.New(`(?m)^\w*(?:Error|Exception): .*`)
	noTests     = lazyregexp.New(`(?m)^Ran 0 tests in |^[= ]*no tests ran in |^ImportError: Start directory is not importable`)
	noRunner    = lazyregexp.New(`^\S*python[\d.]*: (?:No module named|can't open file)|^/bin/sh: .*(?:not found|No such file|cannot open|[Ss]yntax error)`)
)

// explainTests leads with the failing test. Tests that could not start say nothing of the answer, and are an error.
func (j *tests) explainTests(result proc.Result, output string) (string, error) {
	lines := strings.Split(output, "\n")
	last := lines[len(lines)-1]
	switch exitCode := result.ExitCode; {
	case noTests.MatchString(output):
		return "", errors.New(cannotTest + "the command found none")
	case exitCode == 0:
		return "", nil
	case exitCode == report.ExitTimeout && result.Duration >= j.timeout:
		return "the tests took longer than the limit of " + words.Seconds(j.timeout.Seconds()), nil
	case exitCode == report.ExitOutputLimit:
		return "the tests printed more than the limit of 16 MiB", nil
	case len(lines) == 1 && noRunner.MatchString(last) && !strings.Contains(last, cmp.Or(j.answerFile, defaultAnswerFile)),
		exitCode == report.ExitNotFound && strings.HasPrefix(last, cannotTest):
		return "", fmt.Errorf("%s%s", cannotTest, words.Short(strings.TrimPrefix(last, cannotTest), 300))
	}
	lead := words.Short(strings.TrimSpace(cmp.Or(failingTest.FindString(output), failingLine.FindString(output), last)), 400)
	if why := raised.FindString(output); why != "" && strings.HasSuffix(lead, ")") && failingTest.MatchString(lead) { // unittest names only the test
		lead += ": " + words.Short(why, 200)
	}
	end := strings.Join(lines[max(len(lines)-30, 0):], "\n")
	end = strings.ToValidUTF8(end[max(len(end)-longestShown, 0):], "")
	if strings.HasPrefix(end, lead) {
		return cmp.Or(end, "the tests "+describe.Exit(result.ExitCode)), nil
	}
	return lead + "\n\n" + end, nil
}

// cannotTest starts the last line of a command that lacks something it needs, and then exits 127.
const cannotTest = "the tests cannot run: "
