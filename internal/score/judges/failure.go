package judges

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"trapstreet/internal/base/lazyregexp"
	"trapstreet/internal/base/words"
	"trapstreet/internal/env/proc"
	"trapstreet/internal/report"
	"trapstreet/internal/report/describe"
	"trapstreet/internal/score/judges/testrun"
)

// cannotTest starts the last line of a command that lacks something it needs, and then exits 127.
const cannotTest = "the tests cannot run: "

// shownLines bounds what a reason repeats of the output.
const shownLines = 30

var (
	// failingTest and failingLine are how test runners, and plain assertions, name what failed.
	failingTest = lazyregexp.New(`(?m)^[ \t]*(?:FAILED|FAIL:|ERROR:|ERROR \S+\.py|--- FAIL|not ok|✖|✕|test .* FAILED).*`)
	failingLine = lazyregexp.New(`(?m)^[\s>]*assert\b.*`)
	// failureDetail starts what a runner has to say of one test.
	failureDetail = lazyregexp.New(`(?m)^(?:FAIL: |ERROR: |_{3,} .* _{3,}$|not ok |✖ failing tests|[ \t]+\S+_test\.go:\d+: )`)
	raised        = lazyregexp.New(`(?m)^\w*(?:Error|Exception): .*`)
	noTests       = lazyregexp.New(`(?m)^Ran 0 tests in |^[= ]*no tests ran in |^ImportError: Start directory is not importable`)
	noRunner      = lazyregexp.New(`^\S*python[\d.]*: (?:No module named|can't open file)|^/bin/sh: .*(?:not found|No such file|cannot open|[Ss]yntax error)`)
)

// testsRun is how the command went.
type testsRun struct {
	proc.Result
	testrun.Results
	overLimit proc.OverLimit
	output    string
}

// explain says why the tests did not pass, or returns "". Tests that could not start say nothing of the answer, and are an error.
func (j *tests) explain(r testsRun) (string, error) {
	last := r.output[strings.LastIndexByte(r.output, '\n')+1:]
	switch {
	case r.overLimit != "":
		return "the tests were stopped: " + string(r.overLimit), nil
	case r.Stopped && r.ExitCode == report.ExitTimeout:
		return "the tests took longer than the limit of " + words.Seconds(j.timeout.Seconds()), nil
	case r.ExitCode == report.ExitOutputLimit:
		return "the tests printed more than the limit of 16 MiB", nil
	case r.ExitCode == 0 && r.CutShort:
		return withExcerpt("the program exited before the tests had ended", r.output), nil
	case r.Due && r.Passed+len(r.Failed) == 0 && noTests.MatchString(r.output):
		return "", errors.New(cannotTest + "the command found none")
	case r.ExitCode == 0 && len(r.Failed) > 0:
		return withExcerpt("FAILED "+words.Short(words.Some(r.Failed), 400), r.output), nil
	case r.ExitCode == 0 && r.Due && r.Passed == 0:
		return withExcerpt("none of the task's tests ran", r.output), nil
	case r.ExitCode == 0:
		return "", nil
	case last == r.output && noRunner.MatchString(last) && !strings.Contains(last, j.answerName()),
		r.ExitCode == report.ExitNotFound && strings.HasPrefix(last, cannotTest):
		return "", errors.New(cannotTest + words.Short(strings.TrimPrefix(last, cannotTest), 300))
	case r.output == "":
		return "the tests " + describe.Exit(r.ExitCode), nil
	}
	lead := words.Short(strings.TrimSpace(cmp.Or(failingTest.FindString(r.output), failingLine.FindString(r.output), last)), 400)
	if why := raised.FindString(r.output); why != "" && strings.HasSuffix(lead, ")") && failingTest.MatchString(lead) { // unittest names only the test
		lead += ": " + words.Short(why, 200)
	}
	if len(r.Failed) > 1 {
		lead += fmt.Sprintf("\n%d tests failed: %s", len(r.Failed), words.Short(words.Some(r.Failed), 600))
	}
	return withExcerpt(lead, r.output), nil
}

// withExcerpt adds the output. Of a long one it takes the first failure, or else the end, and says so.
func withExcerpt(lead, output string) string {
	excerpt := output
	total := strings.Count(output, "\n") + 1
	if total > shownLines || len(output) > longestShown {
		excerpt = cutOutput(output) + "\n[cut from " + words.Count(total, "line") + "; the judge's stderr has them all]"
	}
	if strings.HasPrefix(excerpt, lead) {
		return excerpt
	}
	return strings.TrimSpace(lead + "\n\n" + excerpt)
}

func cutOutput(output string) string {
	if first := failureDetail.FindStringIndex(output); first != nil {
		lines := strings.Split(words.Short(output[first[0]:], longestShown), "\n")
		return strings.Join(lines[:min(len(lines), shownLines)], "\n")
	}
	lines := strings.Split(strings.ToValidUTF8(output[max(len(output)-longestShown, 0):], ""), "\n")
	return strings.Join(lines[max(len(lines)-shownLines, 0):], "\n")
}
