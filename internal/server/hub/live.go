package hub

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"slices"

	"trapstreet/internal/model"
	"trapstreet/internal/server/store"
	"trapstreet/internal/wire"
)

var (
	errIsLive   = Refuse(Forbidden, "that id is a live run's, which takes no answers; open one at /api/v2/evaluations, with another client_run_id")
	errIsGraded = Refuse(Forbidden, "that id is of a run that is graded on site, which takes no progress; use another client_run_id")
)

// findLive finds one of the actor's live runs, by its id or the client's.
func (h *Hub) findLive(ctx context.Context, actor model.Account, id string) (model.LiveRun, error) {
	run, err := h.store.LiveRun(ctx, id)
	if errors.Is(err, store.ErrNotFound) || err == nil && run.AccountID != actor.ID {
		run, err = h.store.LiveRunOfClient(ctx, actor.ID, id)
	}
	return run, orMissing(err, "run", id)
}

// ownLive is findLive, which tells a client that has the wrong channel so.
func (h *Hub) ownLive(ctx context.Context, actor model.Account, id string) (model.LiveRun, error) {
	run, err := h.findLive(ctx, actor, id)
	if IsMissing(err) {
		if e, errGraded := h.Evaluation(ctx, actor, id); errGraded == nil && e.AccountID == actor.ID {
			return run, errIsGraded
		}
	}
	return run, err
}

// OpenLive starts to follow a run, unless the server does already.
func (h *Hub) OpenLive(ctx context.Context, actor model.Account, clientID string, snapshot wire.Snapshot) (model.LiveRun, error) {
	if err := checkSnapshot(snapshot); err != nil {
		return model.LiveRun{}, err
	}
	_, err := h.ownLive(ctx, actor, clientID)
	if IsMissing(err) {
		err = h.addLive(ctx, actor, clientID)
	}
	if err != nil {
		return model.LiveRun{}, err
	}
	return h.advance(ctx, actor, clientID, func(p *model.LiveProgress) ([]model.LiveCase, error) {
		p.CasesTotal = *cmp.Or(snapshot.CasesTotal, &p.CasesTotal)
		return nil, nil
	})
}

func (h *Hub) addLive(ctx context.Context, actor model.Account, clientID string) error {
	if err := h.limits.allow(goingLive, actor.ID); err != nil {
		return err
	}
	run := model.LiveRun{ID: newID(), AccountID: actor.ID, ClientRunID: clientID}
	run.Generation, run.Status = 1, model.LiveCreated
	return h.store.WriteTogether(ctx, func(ctx context.Context, q store.Queries) error { return q.AddLiveRun(ctx, run) })
}

func checkSnapshot(s wire.Snapshot) error {
	switch {
	case !model.IsCaseCount(*cmp.Or(s.CasesTotal, new(0))) || !model.IsCaseCount(*cmp.Or(s.CasesDone, new(0))):
		return Refuse(Invalid, "a live run has from 0 to 100,000 cases")
	case !s.Status.HasEnded() && !slices.Contains([]model.LiveStatus{"", model.LiveCreated, model.LiveRunning}, s.Status):
		return Refuse(Invalid, "exec_status must be created, running, finished, failed or cancelled")
	}
	return nil
}

// AddEvents takes all of them or none. Those that the run has had before change nothing.
func (h *Hub) AddEvents(ctx context.Context, actor model.Account, id string, events []model.Event) (model.LiveRun, error) {
	if events == nil || len(events) > wire.MaxEvents {
		return model.LiveRun{}, Refuse(Invalid, "events must be a list of at most 100")
	}
	for i, e := range events {
		if err := e.Check(); err != nil {
			return model.LiveRun{}, Refuse(Invalid, "events[%d]: %v", i, err)
		}
	}
	return h.advance(ctx, actor, id, func(p *model.LiveProgress) ([]model.LiveCase, error) {
		if slices.ContainsFunc(events, func(e model.Event) bool { return e.Generation != p.Generation }) {
			return nil, otherGeneration(p)
		}
		ended := p.Take(events)
		if i := slices.IndexFunc(events, func(e model.Event) bool { return e.Payload.Ordinal > p.CasesTotal }); i >= 0 && p.CasesTotal > 0 {
			return nil, Refuse(Invalid, "events[%d]: its ordinal is beyond the run's %d cases", i, p.CasesTotal)
		}
		return ended, nil
	})
}

func otherGeneration(p *model.LiveProgress) error {
	return Refuse(Conflict, "GENERATION_CONFLICT: the run is in producer_generation %d", p.Generation)
}

// Checkpoint begins a new generation, whose events count from 1 again. The cases that have ended stay.
func (h *Hub) Checkpoint(ctx context.Context, actor model.Account, id string, c wire.Checkpoint) (_ model.LiveRun, wasApplied bool, _ error) {
	if c.ID == "" || len(c.ID) > 200 {
		return model.LiveRun{}, false, Refuse(Invalid, "checkpoint_id must have from 1 to 200 characters")
	}
	if err := checkSnapshot(c.Snapshot); err != nil {
		return model.LiveRun{}, false, err
	}
	run, err := h.advance(ctx, actor, id, func(p *model.LiveProgress) ([]model.LiveCase, error) {
		wasApplied = p.Checkpoint == c.ID
		if wasApplied {
			return nil, nil
		}
		if c.Expected != p.Generation {
			return nil, otherGeneration(p)
		}
		p.Generation++
		p.Checkpoint, p.Acked, p.Early = c.ID, 0, nil
		p.Status = cmp.Or(c.Snapshot.Status, p.Status)
		p.CasesDone = *cmp.Or(c.Snapshot.CasesDone, &p.CasesDone)
		p.CasesTotal = *cmp.Or(c.Snapshot.CasesTotal, &p.CasesTotal)
		return nil, nil
	})
	return run, wasApplied, err
}

// advance works a change out before its transaction, which many runs share, and again if another has come first.
func (h *Hub) advance(
	ctx context.Context, actor model.Account, id string, change func(*model.LiveProgress) ([]model.LiveCase, error),
) (model.LiveRun, error) {
	for ctx.Err() == nil {
		run, err := h.ownLive(ctx, actor, id)
		if err != nil {
			return run, err
		}
		before := run.LiveProgress
		ended, err := change(&run.LiveProgress)
		if err != nil || reflect.DeepEqual(before, run.LiveProgress) {
			return run, err
		}
		err = h.store.WriteTogether(ctx, func(ctx context.Context, q store.Queries) error { return q.SaveProgress(ctx, run, ended) })
		if !errors.Is(err, store.ErrNotFound) {
			return run, err
		}
	}
	return model.LiveRun{}, ctx.Err()
}
