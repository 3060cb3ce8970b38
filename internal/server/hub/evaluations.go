package hub

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/model"
	"trapstreet/internal/report"
	"trapstreet/internal/server/store"
	"trapstreet/internal/wire"
)

var errNotAdmitted = Refuse(Conflict, "this version is not admitted for grading on site; ask an administrator to admit it")

// OpenEvaluation starts a run for the server to grade, or finds the one that the client started before.
func (h *Hub) OpenEvaluation(ctx context.Context, actor model.Account, wanted wire.NewEvaluation) (model.Evaluation, error) {
	task, err := h.version(ctx, actor, wanted.VersionID)
	if err != nil {
		return model.Evaluation{}, err
	}
	e := model.Evaluation{ID: newID(), AccountID: actor.ID, Task: task.Task, Version: task.Version, Published: !task.Private}
	described := jsonval.Of(wanted)
	switch {
	case !wanted.Publish:
		return e, Refuse(Invalid, "publish must be true: every graded run counts in its row, and cannot be taken back by itself")
	case wanted.Private && e.Published:
		return e, errGonePublic
	case len(described) > 16<<10 || json.Unmarshal(described, &e.Header) != nil:
		return e, Refuse(Invalid, "provenance, solution_name and profile must be as in report.json, and within 16 KiB")
	}
	existing, err := h.store.EvaluationOfClient(ctx, actor.ID, e.Version.ID, wanted.ClientRunID)
	if !errors.Is(err, store.ErrNotFound) {
		return existing, err
	}
	if why := e.Version.WhyClosed(e.Task); why != "" {
		return e, Refuse(Conflict, "%s: %s", e.Task.ID, why)
	}
	if e.Version.Admission != model.Admitted {
		return e, errNotAdmitted
	}
	solution := canonical(e.Header.Provenance.Solution)
	e.Header.Provenance = report.Provenance{Solution: solution, Task: e.Version.Origin()}
	if err := h.limits.allow(submitting, actor.ID); err != nil {
		return e, err
	}
	if err := checkOrigin("solution", solution); err != nil {
		return e, err
	}
	if err := h.checkQuota(ctx, h.store.Queries, e); err != nil {
		return e, err
	}
	if !e.Task.Private {
		if err := h.checkReachable(ctx, actor, solution); err != nil {
			return e, err
		}
	}
	err = h.store.Write(ctx, func(q store.Queries) error { return q.AddEvaluation(ctx, e, wanted.ClientRunID) })
	if err != nil && !errors.Is(err, store.ErrExists) {
		return e, err
	}
	return h.store.EvaluationOfClient(ctx, actor.ID, e.Version.ID, wanted.ClientRunID)
}

// version finds a version that the actor may see.
func (h *Hub) version(ctx context.Context, actor model.Account, id string) (TaskAt, error) {
	task, err := h.taskOfVersion(ctx, id)
	if err == nil && !actor.May(model.See, task.Task) {
		err = store.ErrNotFound
	}
	return task, orMissing(err, "revision", id)
}

// checkQuota bounds what can be learnt of hidden answers by submitting over and over.
func (h *Hub) checkQuota(ctx context.Context, q store.Queries, e model.Evaluation) error {
	today := time.Now().UTC().Truncate(24 * time.Hour)
	used, err := q.Charged(ctx, e.AccountID, e.Task.ID, today)
	if err == nil && h.DailyQuota > 0 && used >= h.DailyQuota {
		refusal := Refuse(OverQuota,
			"you have used today's quota of %d graded runs on this task; submit again after 00:00 UTC", h.DailyQuota)
		refusal.RetrySeconds = int(time.Until(today.AddDate(0, 0, 1)).Seconds()) + 1
		return refusal
	}
	return err
}

// Evaluation finds one of the actor's evaluations, or one on a task that the actor manages.
func (h *Hub) Evaluation(ctx context.Context, actor model.Account, id string) (model.Evaluation, error) {
	e, err := h.store.Evaluation(ctx, id)
	if err == nil && (!actor.May(model.See, e.Task) || actor.ID != e.AccountID && !actor.May(model.Manage, e.Task)) {
		e, err = model.Evaluation{}, store.ErrNotFound
	}
	if !actor.May(model.Manage, e.Task) {
		e.Failure = ""
	}
	return e, orMissing(err, "run", id)
}
