package hub

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"time"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/model"
	"trapstreet/internal/rank"
	"trapstreet/internal/report"
	"trapstreet/internal/server/store"
	"trapstreet/internal/wire"
)

var errNotAdmitted = Refuse(Conflict, "this version is not admitted for grading on site; ask an administrator to admit it")

// OpenEvaluation starts a run for the server to grade, or finds the one that the client started before.
// It also names the parts of the context that were not kept.
func (h *Hub) OpenEvaluation(ctx context.Context, actor model.Account, wanted wire.NewEvaluation) (_ model.Evaluation, ignored []string, _ error) {
	task, err := h.version(ctx, actor, wanted.VersionID)
	if err != nil {
		return model.Evaluation{}, nil, err
	}
	e, ignored, err := newEvaluation(actor, task, wanted)
	if err != nil {
		return e, nil, err
	}
	existing, err := h.store.EvaluationOfClient(ctx, actor.ID, e.Version.ID, e.ClientRunID)
	if !errors.Is(err, store.ErrNotFound) {
		return existing, nil, err
	}
	if err := h.checkOpening(ctx, actor, e); err != nil {
		return e, nil, err
	}
	err = h.store.Write(ctx, func(q store.Queries) error { return q.AddEvaluation(ctx, e) })
	if err != nil && !errors.Is(err, store.ErrExists) {
		return e, nil, err
	}
	e, err = h.store.EvaluationOfClient(ctx, actor.ID, e.Version.ID, e.ClientRunID)
	return e, ignored, err
}

func newEvaluation(actor model.Account, task TaskAt, wanted wire.NewEvaluation) (e model.Evaluation, ignored []string, _ error) {
	e = model.Evaluation{Kind: rank.GradedOnSite, ID: newID(), AccountID: actor.ID, ClientRunID: wanted.ClientRunID, Task: task.Task, Version: task.Version, Personal: true}
	if !jsonval.Value(wanted.Context).IsNull() {
		patch, err := readPatch(wanted.Context)
		if err != nil {
			return e, nil, err
		}
		e.Context, ignored = patch.onto(nil), patch.ignored
	}
	wanted.Context = nil
	if header := jsonval.Of(wanted); len(header) > 16<<10 || json.Unmarshal(header, &e.Header) != nil {
		return e, nil, Refuse(Invalid, "provenance, solution_name and profile must be as in report.json, and within 16 KiB")
	}
	if wanted.Private && !task.Private {
		return e, nil, errGonePublic
	}
	e.Header.Provenance = report.Provenance{Solution: canonical(e.Header.Provenance.Solution), Task: e.Version.Origin()}
	if wanted.Publish {
		e = asPublished(e)
	}
	return e, ignored, checkOrigin("solution", e.Header.Provenance.Solution)
}

func (h *Hub) checkOpening(ctx context.Context, actor model.Account, e model.Evaluation) error {
	if why := e.Version.WhyClosed(e.Task); why != "" {
		return Refuse(Conflict, "%s: %s", e.Task.ID, why)
	}
	if e.Version.Admission != model.Admitted {
		return errNotAdmitted
	}
	if _, err := h.store.LiveRunOfClient(ctx, actor.ID, e.ClientRunID); !errors.Is(err, store.ErrNotFound) {
		return cmp.Or(err, error(errIsLive))
	}
	if err := h.limits.allow(submitting, actor.ID); err != nil {
		return err
	}
	if err := h.checkQuota(ctx, h.store.Queries, e); err != nil || !e.Published {
		return err
	}
	return h.checkInspectable(ctx, actor, e.Header.Provenance.Solution)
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

// Evaluation finds one of the actor's evaluations, or a published one on a task that the actor manages.
func (h *Hub) Evaluation(ctx context.Context, actor model.Account, id string) (model.Evaluation, error) {
	e, err := h.store.Evaluation(ctx, id)
	if errors.Is(err, store.ErrNotFound) {
		e, err = h.store.EvaluationOfClient(ctx, actor.ID, "", id)
	}
	manages := actor.May(model.Manage, e.Task)
	if err == nil && (!actor.May(model.See, e.Task) || actor.ID != e.AccountID && (e.Personal || !manages)) {
		e, err = model.Evaluation{}, store.ErrNotFound
	}
	if !manages && e.Status != model.Stopped {
		e.Failure = ""
	}
	if e.Kind.IsRunOnSite() { // these would tell of hidden cases
		e.Answered, e.Spent = 0, e.Spent.Up()
	}
	return described(e), orMissing(err, "run", id)
}

// ownEvaluation finds one that the actor is to add to.
func (h *Hub) ownEvaluation(ctx context.Context, actor model.Account, id string) (model.Evaluation, error) {
	e, err := h.Evaluation(ctx, actor, id)
	if err == nil && e.Kind.IsRunOnSite() {
		return model.Evaluation{}, errRunOnSite
	}
	if err == nil && e.AccountID == actor.ID {
		return e, nil
	}
	if _, errLive := h.findLive(ctx, actor, id); errLive == nil {
		return model.Evaluation{}, errIsLive
	}
	return model.Evaluation{}, cmp.Or(err, missing("run of yours", id))
}
