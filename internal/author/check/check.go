// Package check looks for what would make a task's scores meaningless, for tp check and for a
// server's admission. It reads the task's files for leaks, and then really runs the judge, through
// the loop that a run uses, on stand-in answers whose worth is known.
package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"trapstreet/internal/base/words"
	"trapstreet/internal/config"
	"trapstreet/internal/env"
	"trapstreet/internal/gitsrc"
	"trapstreet/internal/model"
	"trapstreet/internal/report"
	"trapstreet/internal/score"
	"trapstreet/internal/score/judges"
	"trapstreet/internal/stats"
	"trapstreet/internal/task"
)

// How much a finding matters. Only an Error fails a check.
const (
	Error   = "error"
	Warning = "warning"
)

// The findings that others act on.
const (
	CannotRun        = "cannot-run"
	NoJudge          = "no-judge"
	NeedsNetwork     = "needs-network"
	SelfScored       = "score-from-solution"
	ScoreInStdout    = "score-from-stdout"
	BadExpected      = "bad-expected"
	Unscorable       = "unscorable-case"
	AnswersPublished = "answers-published"
)

// BadTerms is the code of site_runs that a version cannot have.
const BadTerms = "bad-terms"

// MarkRefusing marks the findings that keep a version from being graded on site. The rest are only shown.
func MarkRefusing(findings []model.Finding) {
	for i, finding := range findings {
		if slices.Contains([]string{CannotRun, NoJudge, NeedsNetwork, SelfScored, ScoreInStdout, BadExpected, Unscorable, AnswersPublished, BadTerms}, finding.Code) {
			findings[i].Severity, findings[i].Refuses = Error, true
		}
	}
}

// Options say how to check.
type Options struct {
	// Announce, if set, is told before the judge or the grader calls a model.
	Announce func(string)
	// EveryCase has the judge tried on all cases, however many there are, as a contest needs.
	EveryCase bool
}

// Finding is something that would make scores mean less.
type Finding struct {
	model.Finding
	Cases []string `json:"cases,omitempty"`
}

// Checked is the outcome of a check.
type Checked struct {
	OK       bool      `json:"ok"`
	Cases    int       `json:"cases"`
	Findings []Finding `json:"findings"`
	// Interval is the one that a solution with half of the cases right would get.
	Interval *[2]float64 `json:"interval_at_half"`
	// Tried counts the cases that the judge was given stand-in answers for.
	Tried int `json:"cases_tried"`
	// HasVerifiers is set for cases that bring their own, which only CheckVerifiers can try.
	HasVerifiers bool `json:"-"`
}

func (c *Checked) add(severity, code string, cases []string, message, remedy string) {
	if len(cases) > 0 {
		message += ": " + words.Some(cases)
	}
	c.Findings = append(c.Findings, Finding{
		model.Finding{Severity: severity, Code: code, Message: message, Remedy: remedy}, cases[:min(len(cases), 100)],
	})
	c.OK = c.OK && severity != Error
}

func (c *Checked) addProblems(severity, code string, problems config.Problems) {
	for _, problem := range problems[:min(len(problems), 50)] {
		message, remedy, _ := strings.Cut(problem.Error(), "\n")
		c.add(severity, code, nil, message, cmp.Or(remedy, "correct the file"))
	}
}

// Check looks for what would make a task's scores meaningless. An error means that it could not look.
func Check(ctx context.Context, dir string, vars env.Vars, options Options) (*Checked, error) {
	c := &Checked{OK: true, Findings: []Finding{}}
	t, err := task.Open(dir)
	if problems := problemsIn(err); problems != nil {
		c.addProblems(Error, CannotRun, problems)
		return c, nil
	}
	if err != nil {
		return nil, err
	}
	c.Cases = len(t.Cases)
	if c.Cases == 0 {
		c.add(Error, CannotRun, nil, "the task has no cases, or skips them all", "list a case under cases")
		return c, nil
	}
	half, _ := stats.MeanInterval(append(slices.Repeat([]float64{1}, c.Cases/2), make([]float64, c.Cases-c.Cases/2)...))
	c.Interval = half.Bounds()

	c.HasVerifiers = t.HasEnvironments()
	if c.HasVerifiers {
		c.addProblems(Error, CannotRun, t.CheckIDs())
		return c, nil
	}
	scorer, ofPrograms := score.NewScorer(ctx, t, vars)
	cases := t.List(t.Cases)
	ofInputs, warnings := task.CheckInputs(t, cases, "")
	ofInputs = append(task.CheckContent(t, cases, gitsrc.Inspect(ctx, t.Dir, nil, nil).EmptySubmodules), ofInputs...)
	c.addProblems(Error, CannotRun, slices.Concat(ofPrograms, t.CheckIDs(), ofInputs))
	c.addProblems(Warning, "odd-file", slices.Concat(t.Warnings, warnings))
	runnable := c.OK
	judge := describeJudge(t, scorer)
	c.checkFiles(t, cases, judge.RunsTests)
	c.checkQuestions(judge, cases)
	if !t.HasJudge() {
		c.add(Warning, NoJudge, nil, "the task has no judge, so nothing is scored here",
			"add one, such as: judge: {cmd: tp judge exact}")
	} else if runnable {
		if options.Announce != nil {
			var stop func()
			if scorer, stop, err = announcing(scorer, t, vars, options.Announce); err != nil {
				return nil, err
			}
			defer stop()
		}
		err = c.probe(ctx, t, scorer, judge, cases, options.EveryCase)
	}
	return c, err
}

// judgeFacts is what a judge says of itself.
type judgeFacts struct {
	judges.Needs
	judges.Traits
	// kind is nil for a judge of the task's own, of which little is known.
	kind judges.Kind
}

func describeJudge(t *task.Task, scorer *score.Scorer) judgeFacts {
	facts := judgeFacts{Needs: scorer.Needs(t.Cases[0])}
	if t.HasChecks {
		facts.Needs = scorer.NeedsOfAny()
	}
	facts.kind, _ = judges.Of(t.Judge) // the scorer has reported any problem
	if facts.kind != nil {
		facts.Traits = facts.kind.Traits()
	}
	return facts
}

// Add adds findings that were made elsewhere.
func (c *Checked) Add(findings []model.Finding) {
	for _, f := range findings {
		c.add(f.Severity, f.Code, nil, f.Message, f.Remedy)
	}
}

// CheckSolution adds whether a known-good solution got full marks.
func (c *Checked) CheckSolution(r *report.Report) {
	var short []string
	for _, failure := range r.Failures() {
		short = append(short, failure.ID)
	}
	const remedy = "the solution or the expected answer is wrong; see which with tp run and tp report --case"
	switch score := r.Summary.Score; {
	case len(short) > 0:
		c.add(Error, "solution-falls-short", short, "the known-good solution does not get full marks", remedy)
	case score == nil || r.HasPassMark() && *score < 1:
		c.add(Error, "solution-falls-short", nil, fmt.Sprintf("the known-good solution scores %s", words.Score(score)), remedy)
	default: // the solution knows better than a guess how answers are worded
		c.Findings = slices.DeleteFunc(c.Findings, func(f Finding) bool { return f.Code == UnpaidAnswer })
		c.OK = !slices.ContainsFunc(c.Findings, func(f Finding) bool { return f.Severity == Error })
	}
}

// problemsIn returns what an error finds wrong in a task's files, if that is what it is about.
func problemsIn(err error) config.Problems {
	if problem, ok := errors.AsType[config.Problem](err); ok {
		return config.Problems{problem}
	}
	problems, _ := errors.AsType[config.Problems](err)
	return problems
}
