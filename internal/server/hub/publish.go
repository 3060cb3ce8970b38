package hub

import (
	"cmp"
	"context"
	"errors"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/model"
	"trapstreet/internal/rank"
	"trapstreet/internal/report"
	"trapstreet/internal/server/store"
	"trapstreet/internal/wire"
)

// Release publishes one of the actor's runs, whether it is live, waits for its grade, or has one. With onlyPrivate,
// it is refused on a public task. It says whether the run ranks, or why not.
func (h *Hub) Release(ctx context.Context, actor model.Account, id string, onlyPrivate bool) (runID, whyUnranked string, _ error) {
	if _, err := h.store.Run(ctx, id); errors.Is(err, store.ErrNotFound) {
		live, err := h.findLive(ctx, actor, id)
		switch {
		case err == nil && live.RunID == "" && onlyPrivate:
			return "", "", Refuse(Conflict, "publishing a live run lets anyone with its address watch, whatever its task; leave out private if you mean that")
		case err == nil && live.RunID == "":
			const why = "it is only the run's progress; send its report with tp submit"
			return live.ID, why, h.store.Write(ctx, func(q store.Queries) error { return q.SetLivePublished(ctx, live.ID, true) })
		case err == nil:
			id = live.RunID
		case !IsMissing(err):
			return "", "", err
		default:
			e, err := h.publishEvaluation(ctx, actor, id, onlyPrivate)
			if err != nil || e.Status != model.Graded {
				return e.ID, whyNotYet, err
			}
			id = e.ID
		}
	}
	why, err := h.releaseStored(ctx, actor, id, onlyPrivate)
	return id, why, err
}

// submitHandedIn is for a report that cannot count itself. The Python tool has no other command to publish its answers.
func (h *Hub) submitHandedIn(ctx context.Context, actor model.Account, id string, onlyPrivate bool) (receipt Receipt, _ error) {
	e, err := h.publishEvaluation(ctx, actor, id, onlyPrivate)
	if err != nil {
		return receipt, err
	}
	receipt.ListedRun, err = h.store.Run(ctx, e.ID)
	if errors.Is(err, store.ErrNotFound) {
		receipt.ID, receipt.Unranked, err = e.ID, whyNotYet, nil
	}
	receipt.Task, receipt.Version, receipt.Kind = e.Task, e.Version, rank.GradedOnSite
	receipt.Duplicate = !e.Personal
	return receipt, err
}

// releaseStored is for a run that is in a row, where it may have been withheld.
func (h *Hub) releaseStored(ctx context.Context, actor model.Account, id string, onlyPrivate bool) (whyUnranked string, _ error) {
	run, err := h.store.Run(ctx, id)
	if err != nil {
		return "", orMissing(err, "run", id)
	}
	entry, err := h.entry(ctx, actor, run.RowID)
	switch {
	case err != nil || entry.AccountID != actor.ID:
		return "", cmp.Or(orMissing(err, "run", id), missing("run of yours", id))
	case run.Withheld && onlyPrivate:
		return "", errGonePublic
	case run.Withheld:
		run.Withheld = false
		err = h.Publish(ctx, actor, id, wire.RunChange{Publish: true})
	}
	return cmp.Or(run.Unranked, run.WhyAbsent()), err
}

func (h *Hub) publishEvaluation(ctx context.Context, actor model.Account, id string, onlyPrivate bool) (model.Evaluation, error) {
	for range mostAttempts {
		e, err := h.ownEvaluation(ctx, actor, id)
		switch {
		case err != nil || !e.Personal:
			return e, err
		case onlyPrivate && !e.Task.Private:
			return e, errGonePublic
		case e.Version.WhyClosed(e.Task) != "":
			return e, Refuse(Conflict, "%s: %s", e.Task.ID, e.Version.WhyClosed(e.Task))
		}
		if err := h.publishAsRead(ctx, actor, e); !errors.Is(err, errOvertaken) {
			return e, err
		}
	}
	return model.Evaluation{}, errOvertaken
}

// publishAsRead returns errOvertaken when a worker, the task's owner or another request has come in between.
func (h *Hub) publishAsRead(ctx context.Context, actor model.Account, read model.Evaluation) error {
	e := asPublished(read)
	solution := e.Header.Provenance.Solution
	err := checkOrigin("solution", solution)
	if len(jsonval.Of(e.Header)) > 2*longestCard {
		err = Refuse(Invalid, "what the run's context says of its solution is larger than the limit of 32 KiB")
	}
	if err == nil && e.Published {
		err = h.checkInspectable(ctx, actor, solution)
	}
	place := func(context.Context, store.Queries, int64) error { return nil }
	if err == nil && e.Status == model.Graded {
		var r *report.Report
		if r, err = h.personalReport(ctx, e); err == nil {
			place = newGrade(e, r).placing()
		}
	}
	if errors.Is(err, store.ErrNotFound) {
		return errOvertaken
	}
	if err != nil {
		return err
	}
	return h.store.Write(ctx, func(q store.Queries) error {
		sequence, err := q.NextSequence(ctx, e.Version.ID)
		if err != nil {
			return err
		}
		now, err := q.Evaluation(ctx, e.ID)
		switch {
		case err != nil:
			return err
		case !now.Personal || (now.Status == model.Graded) != (e.Status == model.Graded):
			return errOvertaken
		case now.Version.Epoch != e.Version.Epoch || now.Task.Private != e.Task.Private:
			return errOvertaken
		}
		if err := q.PublishEvaluation(ctx, e); err != nil {
			return err
		}
		if err := place(ctx, q, sequence); err != nil {
			return err
		}
		return recount(ctx, q, sequence, e)
	})
}

// Publish lets anyone read what the actor sent while a task was private: a run, its transcripts, or both.
func (h *Hub) Publish(ctx context.Context, actor model.Account, runID string, wanted wire.RunChange) error {
	run, err := h.GradedRun(ctx, actor, runID)
	switch {
	case err != nil:
		return err
	case run.Entry.AccountID != actor.ID:
		return Refuse(Forbidden, "only %s, who sent this run, can publish it", run.Entry.Account)
	case run.Entry.Task.Private:
		return Refuse(Conflict, "the task is private; runs and transcripts can be published once it is public")
	case run.Entry.Personal:
		return errPersonal
	case wanted.Publish && !run.Run.NoCode:
		if err := h.checkReachable(ctx, actor, run.Report.Provenance.Solution); err != nil {
			return err
		}
	}
	return h.changeRow(ctx, actor, run.Entry.ID, func(q store.Queries, _ model.Entry, sequence int64) (err error) {
		if wanted.Publish {
			err = q.Publish(ctx, runID)
		}
		if wanted.PublishTranscripts && err == nil {
			err = q.PublishTranscripts(ctx, runID)
		}
		if err != nil {
			return err
		}
		return resettleRow(ctx, q, sequence, run.Entry.ID)
	})
}
