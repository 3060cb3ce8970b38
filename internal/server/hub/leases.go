package hub

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"trapstreet/internal/model"
	"trapstreet/internal/server/store"
	"trapstreet/internal/wire"
)

const mostLeases = 16

// ClaimCase hands out the next case of a run, for an agent that has only HTTP. It returns nil when all are answered or out.
func (h *Hub) ClaimCase(ctx context.Context, actor model.Account, id string) (*wire.ClaimedCase, error) {
	e, err := h.toAnswer(ctx, actor, id)
	if err != nil {
		return nil, err
	}
	content, err := h.content(ctx, e.Version)
	if err == nil {
		err = h.fetchInputs(ctx, actor, e.Version)
	}
	if err != nil {
		return nil, err
	}
	var lease model.Lease
	err = h.store.Write(ctx, func(q store.Queries) error {
		if e, err = locked(ctx, q, e); err != nil {
			return err
		}
		if lease, err = nextLease(ctx, q, e, content.cases); err != nil || lease.CaseID == "" {
			return err
		}
		return q.SaveLease(ctx, e, lease)
	})
	if err != nil || lease.CaseID == "" {
		return nil, err
	}
	claimed := &wire.ClaimedCase{Ordinal: lease.Ordinal, Key: lease.CaseID, Generation: lease.Generation, Expires: lease.Began.Add(model.LeaseTime)}
	inputs, err := h.store.Inputs(ctx, e.Version.ID, lease.CaseID)
	if err != nil {
		return nil, err
	}
	return claimed, json.Unmarshal(inputs, &claimed.Input)
}

// nextLease takes a case whose lease has run out, or else the first that has neither been out nor been answered.
func nextLease(ctx context.Context, q store.Queries, e model.Evaluation, cases []model.CaseInfo) (model.Lease, error) {
	now := time.Now().UTC()
	leases, err := q.Leases(ctx, e.ID)
	switch {
	case err != nil || e.Status != model.Answering:
		return model.Lease{}, err
	case len(leases) > 0 && now.Sub(leases[0].Began) > model.LeaseTime:
		again := leases[0]
		again.Generation++
		again.Began = now
		return again, nil
	}
	for ordinal := e.Claimed + 1; ordinal <= len(cases); ordinal++ {
		id := cases[ordinal-1].ID
		switch _, err := q.AnswerDigest(ctx, e.ID, id); {
		case err == nil:
		case !errors.Is(err, store.ErrNotFound):
			return model.Lease{}, err
		case len(leases) >= mostLeases:
			return model.Lease{}, &Error{RateLimited, "this run holds the limit of 16 cases; answer one before you claim another", 1}
		default:
			return model.Lease{CaseID: id, Ordinal: ordinal, Generation: 1, Began: now}, nil
		}
	}
	return model.Lease{}, nil
}

// AnswerClaimed is Answer for one case that was handed out. Its time is that since then, unless the agent gives one.
func (h *Hub) AnswerClaimed(ctx context.Context, actor model.Account, id string, ordinal int, given wire.LeasedAnswer) (wire.AnswerResult, error) {
	e, err := h.toAnswer(ctx, actor, id)
	if err != nil {
		return wire.AnswerResult{}, err
	}
	if ordinal < 1 || ordinal > e.Version.CasesTotal {
		return wire.AnswerResult{}, Refuse(NotFound, "%s: the task's cases are numbered from 1 to %d", unknownCase, e.Version.CasesTotal)
	}
	lease, err := leaseOf(ctx, h.store.Queries, e, ordinal)
	if err != nil {
		return wire.AnswerResult{}, err
	}
	given.CaseID, given.Ordinal = "", ordinal
	if given.Duration+given.Reported.DurationMS == 0 && lease.CaseID != "" {
		given.Duration = time.Since(lease.Began).Seconds()
	}
	results, err := h.answer(ctx, e, []wire.AnswerBody{given.AnswerBody}, func(q store.Queries) error {
		lease, err := leaseOf(ctx, q, e, ordinal)
		isOut := lease.CaseID != "" // or else it has its answer, or has never been out
		if err == nil && (isOut && lease.Generation != given.Generation || !isOut && ordinal > e.Claimed) {
			return Refuse(Conflict, "STALE_LEASE: that lease_generation does not hold the case; send the one that came with its last claim")
		}
		return err
	})
	if err != nil {
		return wire.AnswerResult{}, err
	}
	return results[0], refusalOf(results[0])
}

func leaseOf(ctx context.Context, q store.Queries, e model.Evaluation, ordinal int) (model.Lease, error) {
	leases, err := q.Leases(ctx, e.ID)
	if i := slices.IndexFunc(leases, func(l model.Lease) bool { return l.Ordinal == ordinal }); i >= 0 {
		return leases[i], nil
	}
	return model.Lease{}, err
}

func refusalOf(result wire.AnswerResult) error {
	switch reason := *cmp.Or(result.Reason, new("")); reason {
	case "":
		return nil
	case wire.AlreadyAnswered:
		return Refuse(Conflict, "%s: a case takes one answer; to try again, open a new run", reason)
	case claimsScore:
		return Refuse(Invalid, "%s: the server's judge gives the score; send the answer alone", reason)
	case tooLarge:
		return Refuse(Invalid, "%s: an answer may have 8 MiB in 1,000 files", reason)
	default:
		return Refuse(Invalid, "%s: files maps paths below the outputs to base64", reason)
	}
}
