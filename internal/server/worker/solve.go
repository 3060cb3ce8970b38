package worker

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/riverqueue/river"

	"trapstreet/internal/model"
	"trapstreet/internal/server/store"
)

// broken is why an entry is stopped. It is the entry's own doing, and its sender is told.
type broken string

func (b broken) Error() string { return string(b) }

// undelivered is why an entry did not get its commit or its packages. Its sender is told, though another server may be to blame.
type undelivered string

func (u undelivered) Error() string { return string(u) }

const (
	// admitWithin is how long an entry holds its credit while its version is not admitted.
	admitWithin    = 7 * 24 * time.Hour
	errNotAdmitted = taskFault("the task was changed, and not admitted again")
)

func (w *Worker) solve(ctx context.Context, job *river.Job[store.SolveJob]) error {
	e, err := w.begin(ctx, job.Args.ID, store.Queries.BeginSolving)
	switch {
	case errors.Is(err, store.ErrNotFound):
		return nil
	case err != nil:
		return err
	case e.Version.Admission == model.Refused, e.Version.Admission != model.Admitted && time.Since(e.Created) > admitWithin:
		return w.endSolving(ctx, e, errNotAdmitted)
	case e.Version.Admission != model.Admitted:
		return river.JobSnooze(4 * time.Second)
	case job.Attempt > mostAttempts:
		return w.endSolving(ctx, e, errWorkersStopped)
	}
	err = (&sitting{Worker: w, entry: e}).sit(ctx)
	if err != nil && !is[broken](err) {
		slog.Warn("an entry could not be run", "run", e.ID, "attempt", job.Attempt, "error", err)
	}
	isLasting := is[broken](err) || is[taskFault](err) || is[undelivered](err) && job.Attempt > 1
	if ctx.Err() != nil || err != nil && !isLasting && job.Attempt < mostAttempts {
		return errTryAgain
	}
	return w.endSolving(ctx, e, err)
}

func (w *Worker) endSolving(ctx context.Context, e model.Evaluation, outcome error) error {
	err := w.store.Write(ctx, func(q store.Queries) error {
		switch {
		case outcome == nil:
			return q.EndSolving(ctx, e.ID, model.Queued, "")
		case is[broken](outcome):
			return q.EndSolving(ctx, e.ID, model.Stopped, outcome.Error())
		case errors.Is(outcome, errOtherTerms):
			return errors.Join(q.EndSolving(ctx, e.ID, model.Stopped, outcome.Error()), q.Excuse(ctx, e.ID))
		case !is[undelivered](outcome):
			return errors.Join(q.EndSolving(ctx, e.ID, model.Failed, outcome.Error()), q.Excuse(ctx, e.ID))
		}
		// The quota is refunded only if no case has run, as a sender could delete the commit midway to probe the hidden cases for free.
		begun, err := q.SolvedCases(ctx, e.ID)
		if err == nil && len(begun) == 0 {
			err = q.Excuse(ctx, e.ID)
		}
		return errors.Join(err, q.EndSolving(ctx, e.ID, model.Stopped, outcome.Error()))
	})
	if errors.Is(err, store.ErrNotFound) {
		return nil
	}
	return err
}
