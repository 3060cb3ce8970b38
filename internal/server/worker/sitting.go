package worker

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/cenkalti/backoff/v5"

	"trapstreet/internal/base/filecopy"
	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/model"
	"trapstreet/internal/rank"
	"trapstreet/internal/report"
	"trapstreet/internal/runner"
	"trapstreet/internal/server/store"
	"trapstreet/internal/task"
)

// storeWithin is how long an answer that has been paid for waits for the database.
const storeWithin = 5 * time.Minute

// sitting is one worker's attempt at an entry or a final. It does the cases that have no stored answer.
type sitting struct {
	*Worker
	entry    model.Evaluation
	cases    caseSets
	solution runner.Untrusted
}

func (s *sitting) sit(ctx context.Context) (err error) {
	dir, err := os.MkdirTemp(s.cacheDir, jobPrefix)
	if err != nil {
		return err
	}
	defer func() { _ = filecopy.RemoveTree(dir) }()
	// A copy, as the version's own goes when its host uploads new answers.
	if s.cases, err = s.casesOf(ctx, s.entry, filepath.Join(dir, "questions")); err != nil {
		return err
	}
	if s.solution, err = s.build(ctx, s.entry, s.cases, dir); err != nil {
		return err
	}
	if s.entry.Kind != rank.Final {
		if err := s.practise(ctx); err != nil {
			return err
		}
	}
	if !s.entry.Header.HiddenCases {
		return nil
	}
	return s.answer(ctx, s.cases.scoredIn(s.entry.Kind), false)
}

func (s *sitting) practise(ctx context.Context) error {
	if err := s.answer(ctx, s.cases.public, true); err != nil {
		return err
	}
	var results []report.CaseResult
	for _, c := range s.cases.public {
		solved, err := s.store.Solved(ctx, s.entry.ID, c.ID)
		if err != nil {
			return err
		}
		results = append(results, solved.Result())
	}
	err := s.store.Write(ctx, func(q store.Queries) error { return q.SetPractice(ctx, s.entry.ID, results) })
	if err == nil && !slices.ContainsFunc(results, func(c report.CaseResult) bool { return c.ExitCode == 0 }) {
		return broken("it failed on every public case")
	}
	return err
}

func (s *sitting) answer(ctx context.Context, cases []task.Case, arePublic bool) error {
	done, err := s.store.SolvedCases(ctx, s.entry.ID)
	if err != nil {
		return err
	}
	isDone := setOf(done)
	cases = slices.DeleteFunc(slices.Clone(cases), func(c task.Case) bool { return isDone[c.ID] })
	return s.solution.Answer(ctx, cases, arePublic, func(a runner.Attempt) error { return s.keep(ctx, a) })
}

// keep charges a void attempt too, so that one budget covers all.
func (s *sitting) keep(ctx context.Context, a runner.Attempt) error {
	usd, _ := a.Cost.Known()
	packed := store.Pack(jsonval.Of(a.Solved))
	change := func(q store.Queries) error {
		if err := q.Charge(ctx, s.entry, model.MoneyOf(usd)); err != nil || a.Void {
			return err
		}
		return q.AddAnswer(ctx, s.entry.ID, a.CaseID, "", packed) // which undoes the charge if the case has one
	}
	pauses := backoff.NewExponentialBackOff()
	pauses.MaxInterval = 2 * time.Second
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		err := s.store.Write(ctx, change)
		if errors.Is(err, store.ErrNotFound) {
			err = backoff.Permanent(errors.New("the run has ended, or has been deleted"))
		} else if errors.Is(err, store.ErrExists) {
			err = nil
		}
		return struct{}{}, err
	}, backoff.WithBackOff(pauses), backoff.WithMaxElapsedTime(storeWithin))
	return err
}
