package worker

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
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

const (
	// mostTroubled is how many cases in a row may meet trouble before an attempt is given up.
	mostTroubled = 5
	// storeWithin is how long an answer that has been paid for waits for the database.
	storeWithin = 5 * time.Minute
)

// sitting is one worker's attempt at an entry or a final. It does the cases that have no stored answer.
type sitting struct {
	*Worker
	entry         model.Evaluation
	isLastAttempt bool

	cases    caseSets
	solution runner.Untrusted
	// control is a public case that has worked, with a model if any has.
	control []task.Case
}

func (s *sitting) sit(ctx context.Context) (err error) {
	if s.cases, err = s.casesOf(ctx, s.entry); err != nil {
		return err
	}
	dir, err := os.MkdirTemp(s.cacheDir, jobPrefix)
	if err != nil {
		return err
	}
	defer func() { _ = filecopy.RemoveTree(dir) }()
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
	practice, err := s.store.Practice(ctx, s.entry.ID)
	if err != nil {
		return err
	}
	s.chooseControl(practice)
	return s.answer(ctx, s.cases.scoredIn(s.entry.Kind), false)
}

func (s *sitting) practise(ctx context.Context) error {
	if err := s.answer(ctx, s.cases.public, true); err != nil {
		return err
	}
	results, err := s.practiceSoFar(ctx)
	if err == nil {
		err = s.store.Write(ctx, func(q store.Queries) error { return q.SetPractice(ctx, s.entry.ID, results) })
	}
	if err == nil && !slices.ContainsFunc(results, worked) {
		return broken("it failed on every public case")
	}
	return err
}

func worked(c report.CaseResult) bool { return c.ExitCode == 0 }

func (s *sitting) practiceSoFar(ctx context.Context) (results []report.CaseResult, _ error) {
	for _, c := range s.cases.public {
		solved, err := s.store.Solved(ctx, s.entry.ID, c.ID)
		if err == nil {
			results = append(results, solved.Result())
		} else if !errors.Is(err, store.ErrNotFound) {
			return nil, err
		}
	}
	return results, nil
}

func (s *sitting) chooseControl(practice []report.CaseResult) {
	i := slices.IndexFunc(practice, func(c report.CaseResult) bool { return worked(c) && c.Cost != nil })
	if i < 0 {
		i = slices.IndexFunc(practice, worked)
	}
	s.control = slices.DeleteFunc(slices.Clone(s.cases.public), func(c task.Case) bool { return i < 0 || c.ID != practice[i].ID })
}

// answer stores each answer as it comes. One that met trouble is left for the next attempt.
func (s *sitting) answer(ctx context.Context, cases []task.Case, arePublic bool) error {
	done, err := s.store.SolvedCases(ctx, s.entry.ID)
	if err != nil {
		return err
	}
	isDone := setOf(done)
	cases = slices.DeleteFunc(slices.Clone(cases), func(c task.Case) bool { return isDone[c.ID] })
	var mu sync.Mutex
	var troubled []runner.Attempt
	streak := 0
	errGivenUp := errors.New("too many cases in a row met trouble")
	err = s.solution.Answer(ctx, cases, arePublic, func(a runner.Attempt) error {
		mu.Lock()
		if streak++; a.Trouble == nil {
			streak = 0
			mu.Unlock()
			return s.keep(ctx, a.Solved)
		}
		defer mu.Unlock()
		if troubled = append(troubled, a); streak >= mostTroubled {
			return errGivenUp
		}
		return nil
	})
	if len(troubled) == 0 || err != nil && !errors.Is(err, errGivenUp) {
		return err
	}
	trouble := errors.New("hidden cases met trouble with the provider or the worker") // whose words might quote them
	if arePublic {
		trouble = fmt.Errorf("case %s: %w", troubled[0].CaseID, troubled[0].Trouble)
	}
	switch {
	case !s.isLastAttempt || !s.controlWorks(ctx):
		return trouble
	case err != nil:
		return suspect{trouble}
	}
	// All else works, so the trouble comes of what the entry does on these cases, and is its result.
	for _, a := range troubled {
		if err := s.keep(ctx, a.Solved); err != nil {
			return err
		}
	}
	return nil
}

// controlWorks runs a public case again, at the host's cost. Its trouble cannot come of a hidden one.
func (s *sitting) controlWorks(ctx context.Context) (works bool) {
	if s.control == nil {
		practice, _ := s.practiceSoFar(ctx) // without it, there is no control
		s.chooseControl(practice)
	}
	err := s.solution.Answer(ctx, s.control, false, func(a runner.Attempt) error { return a.Trouble })
	return len(s.control) > 0 && err == nil
}

func (s *sitting) keep(ctx context.Context, solved model.Solved) error {
	usd, _ := solved.Cost.Known()
	packed := store.Pack(jsonval.Of(solved))
	pauses := backoff.NewExponentialBackOff()
	pauses.MaxInterval = 2 * time.Second
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		err := s.store.Write(ctx, func(q store.Queries) error {
			return q.AddSolved(ctx, s.entry, solved.CaseID, packed, model.MoneyOf(usd))
		})
		if errors.Is(err, store.ErrNotFound) {
			err = backoff.Permanent(errors.New("the run has ended, or has been deleted"))
		} else if errors.Is(err, store.ErrExists) {
			err = nil
		}
		return struct{}{}, err
	}, backoff.WithBackOff(pauses), backoff.WithMaxElapsedTime(storeWithin))
	return err
}
