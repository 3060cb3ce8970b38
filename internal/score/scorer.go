package score

import (
	"context"
	"errors"
	"os"
	"slices"

	"trapstreet/internal/base/filecopy"
	"trapstreet/internal/config"
	"trapstreet/internal/env"
	"trapstreet/internal/provider/meter"
	"trapstreet/internal/score/judges"
	"trapstreet/internal/task"
	"trapstreet/internal/workspace"
)

// Scorer runs a task's judge and grader. It does not change once it is in use, and is then safe for concurrent use.
type Scorer struct {
	// Judge is nil for a task that has none. Where cases have their own verifiers, the plan puts those here.
	Judge Judge

	task   *task.Task
	grader *env.Program
	meter  meter.Meter
}

// NewScorer finds the task's programs, which are to run where this process does.
func NewScorer(ctx context.Context, t *task.Task, vars env.Vars) (*Scorer, config.Problems) {
	s := &Scorer{task: t}
	var ofJudge, ofGrader config.Problems
	if t.HasJudge() {
		s.Judge, ofJudge = newJudge(ctx, t, vars)
	}
	if t.Grader != nil {
		s.grader, ofGrader = env.Find(*t.Grader, t.Dir, vars)
	}
	return s, slices.Concat(ofJudge, ofGrader, misplaced(t), outdated(t))
}

// Metered returns a scorer whose judge and grader make their calls through a meter.
func (s Scorer) Metered(m meter.Meter) *Scorer {
	s.meter = m
	return &s
}

// Needs is what judging a case needs.
func (s *Scorer) Needs(c task.Case) judges.Needs {
	if s.Judge == nil {
		return judges.Needs{}
	}
	return s.Judge.Needs(c)
}

// Asks names a model for each call that judging a case is known to make.
func (s *Scorer) Asks(c task.Case) []string {
	if judge, tells := s.Judge.(interface{ Asks(task.Case) []string }); tells && s.Needs(c).Model {
		return judge.Asks(c)
	}
	return nil
}

// Reads names the files that the task's checks are known to read, by their paths from its folder.
func (s *Scorer) Reads() []string {
	if judge, tells := s.Judge.(interface{ Reads() []string }); tells {
		return judge.Reads()
	}
	return nil
}

// NeedsOfAny is what judging at least one of the task's cases needs, or grading them.
func (s *Scorer) NeedsOfAny() judges.Needs {
	all := judges.Needs{TaskCode: s.grader != nil}
	for _, c := range s.task.Cases {
		all = all.Or(s.Needs(c))
	}
	return all
}

// GivesShares reports whether every score is known to be from 0 to 1, as those of built-in judges and checks are.
func (s *Scorer) GivesShares() bool {
	return s.Judge != nil && !s.NeedsOfAny().TaskCode && !s.task.HasEnvironments()
}

// runJudge scores the answer that a run holds for a case. An error means that the judge did not get its turn.
func (s *Scorer) runJudge(ctx context.Context, link meter.Link, journal *workspace.Journal, c task.Case, solved env.Environment) (workspace.Entry, error) {
	dir := journal.Dir
	turn := Turn{Case: c, Answer: dir.Solution(c.ID), Step: dir.Judge(c.ID), Environment: solved, Link: link, TempDir: dir.TempDir()}
	turn.Solved, _ = journal.Result(c.ID, false)
	err := os.Mkdir(string(turn.Step), 0o777)
	if errors.Is(err, os.ErrExist) { // an earlier attempt's transcript or reward is not this one's
		err = errors.Join(filecopy.RemoveTree(string(turn.Step)), os.Mkdir(string(turn.Step), 0o777))
	}
	if err != nil {
		return workspace.Entry{}, err
	}
	return s.Judge.Judge(ctx, turn)
}
