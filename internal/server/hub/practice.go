package hub

import (
	"context"
	"errors"

	"trapstreet/internal/model"
	"trapstreet/internal/rank"
	"trapstreet/internal/server/memory"
	"trapstreet/internal/server/store"
	"trapstreet/internal/wire"
)

// Practice is for an entry's sender, and for who manages its task.
func (h *Hub) Practice(ctx context.Context, actor model.Account, id string) (model.Practice, error) {
	e, err := h.Evaluation(ctx, actor, id)
	if err != nil {
		return model.Practice{}, err
	}
	if e.Kind != rank.RunOnSite {
		return model.Practice{}, missing("entry", id)
	}
	cases, err := h.store.Practice(ctx, e.ID)
	if errors.Is(err, store.ErrNotFound) {
		err = nil
	}
	return model.Practice{Evaluation: e, Cases: cases}, err
}

// PracticeCase returns all that an entry left on one of the public cases.
func (h *Hub) PracticeCase(ctx context.Context, practice model.Practice, caseID string) (model.Solved, error) {
	content, err := h.content(ctx, practice.Evaluation.Version)
	if err != nil {
		return model.Solved{}, err
	}
	if !content.isCase[caseID] {
		return model.Solved{}, missing("answer to case", caseID)
	}
	if err := memory.Reserve(ctx, wire.MaxAnswerBytes); err != nil {
		return model.Solved{}, err
	}
	solved, err := h.store.Solved(ctx, practice.Evaluation.ID, caseID)
	return solved, orMissing(err, "answer to case", caseID)
}
