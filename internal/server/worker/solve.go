package worker

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/riverqueue/river"

	"trapstreet/internal/model"
	"trapstreet/internal/rank"
	"trapstreet/internal/server/store"
)

// broken is why an entry is stopped. It is the entry's own doing, and its sender is told.
type broken string

func (b broken) Error() string { return string(b) }

// undelivered is why an entry did not get its packages. Its sender is told, and excused, as the index may be to blame.
type undelivered string

func (u undelivered) Error() string { return string(u) }

// suspect is trouble on hidden cases that the entry may have caused, to tell of them.
type suspect struct{ error }

func (w *Worker) solve(ctx context.Context, job *river.Job[store.SolveJob]) error {
	var e model.Evaluation
	err := w.store.Write(ctx, func(q store.Queries) (err error) {
		if err = q.BeginSolving(ctx, job.Args.ID); err == nil {
			e, err = q.Evaluation(ctx, job.Args.ID)
		}
		return err
	})
	switch {
	case errors.Is(err, store.ErrNotFound):
		return nil
	case err != nil:
		return err
	case e.Version.Admission != model.Admitted:
		return river.JobSnooze(4 * time.Second)
	case job.Attempt > mostAttempts:
		return w.endSolving(ctx, e, errWorkersStopped)
	}
	s := &sitting{Worker: w, entry: e, isLastAttempt: job.Attempt == mostAttempts}
	err = s.sit(ctx)
	_, isBroken := errors.AsType[broken](err)
	_, isLasting := errors.AsType[taskFault](err)
	_, isUndelivered := errors.AsType[undelivered](err)
	isLasting = isLasting || isUndelivered && job.Attempt > 1
	if err != nil && !isBroken {
		slog.Warn("an entry could not be run", "run", e.ID, "attempt", job.Attempt, "error", err)
	}
	if ctx.Err() != nil || err != nil && !isBroken && !isLasting && !s.isLastAttempt {
		return errTryAgain
	}
	return w.endSolving(ctx, e, err)
}

func (w *Worker) endSolving(ctx context.Context, e model.Evaluation, outcome error) error {
	_, isBroken := errors.AsType[broken](outcome)
	_, isUndelivered := errors.AsType[undelivered](outcome)
	_, isSuspect := errors.AsType[suspect](outcome)
	status := model.Failed
	if (isBroken || isUndelivered) && e.Kind != rank.Final { // which has worked before, and which an administrator can try again
		status = model.Stopped
	}
	err := w.store.Write(ctx, func(q store.Queries) error {
		if outcome == nil {
			return q.EndSolving(ctx, e.ID, model.Queued, "")
		}
		if err := q.EndSolving(ctx, e.ID, status, outcome.Error()); err != nil || isBroken || isSuspect {
			return err
		}
		return q.Excuse(ctx, e.ID)
	})
	if errors.Is(err, store.ErrNotFound) {
		return nil
	}
	return err
}
