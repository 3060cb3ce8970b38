package hub

import (
	"context"
	"slices"
	"time"

	"trapstreet/internal/model"
	"trapstreet/internal/rank"
	"trapstreet/internal/server/store"
)

// seesWithheld reports whether the actor may read what has not been published of a row.
func seesWithheld(actor model.Account, entry model.Entry) bool {
	return entry.AccountID == actor.ID || actor.May(model.SeeWithheld, entry.Task)
}

// entry finds a row that the actor may see. A withdrawn one is its submitter's alone.
func (h *Hub) entry(ctx context.Context, actor model.Account, rowID string) (model.Entry, error) {
	entry, err := h.store.Entry(ctx, rowID)
	isKept := entry.Withdrawn && entry.AccountID != actor.ID || entry.Withheld && !seesWithheld(actor, entry)
	if err == nil && (!actor.May(model.See, entry.Task) || isKept) {
		return model.Entry{}, store.ErrNotFound
	}
	return entry, err
}

// SolutionView is a row with its history, newest first.
type SolutionView struct {
	model.Entry
	History []model.ListedRun
	// SameCode are the other rows on the board that ran the same code.
	SameCode []rank.Placed
}

// Solution finds a row.
func (h *Hub) Solution(ctx context.Context, actor model.Account, rowID string) (SolutionView, error) {
	entry, err := h.entry(ctx, actor, rowID)
	if err != nil {
		return SolutionView{}, orMissing(err, "solution", rowID)
	}
	runs, err := h.store.RunsOfRow(ctx, rowID)
	if err != nil {
		return SolutionView{}, err
	}
	runs = slices.DeleteFunc(runs, func(run model.ListedRun) bool { return !run.Published && !seesWithheld(actor, entry) })
	view := SolutionView{Entry: entry, History: history(runs, entry.Version)}
	board, err := h.Boards.Unmarked(ctx, entry.Task, entry.Version, entry.Kind)
	if err != nil {
		return SolutionView{}, err
	}
	view.SameCode = slices.DeleteFunc(slices.Concat(board.Ranked, board.Unranked), func(row rank.Placed) bool {
		return row.Code == "" || row.Code != entry.Code || row.ID == entry.ID
	})
	return view, nil
}

// history orders a row's runs, and marks those that another has replaced. One that is withheld replaces none.
func history(runs []model.ListedRun, version model.Version) []model.ListedRun {
	var counted []rank.Submission
	for _, run := range runs {
		if !run.Withheld {
			counted = append(counted, run.Submission)
		}
	}
	isCurrent := map[string]bool{}
	for _, run := range rank.Current(counted) {
		isCurrent[run.ID] = true
	}
	for i, run := range runs {
		runs[i].Version = version
		runs[i].Replaced = !run.Withheld && !isCurrent[run.ID]
	}
	slices.SortFunc(runs, func(a, b model.ListedRun) int { return b.Submitted.Compare(a.Submitted) })
	return runs
}

// SetWithdrawn takes the actor's row off its board, or puts it back. Single runs cannot be
// withdrawn, or anyone could keep only the lucky ones.
func (h *Hub) SetWithdrawn(ctx context.Context, actor model.Account, rowID string, withdrawn bool) error {
	return h.changeRow(ctx, actor, rowID, func(q store.Queries, entry model.Entry, sequence int64) error {
		if entry.AccountID != actor.ID {
			return Refuse(Forbidden, "only %s, who sent this solution, can withdraw it", entry.Account)
		}
		if terms := entry.Version.SiteRuns; entry.Kind == rank.RunOnSite && terms != nil && terms.FinalCases > 0 && terms.IsOver(time.Now()) {
			return Refuse(Conflict, "the deadline has passed, and the entries stand as they were")
		}
		return q.SetWithdrawn(ctx, rowID, sequence, withdrawn)
	})
}

// SetHidden lets a task's owner, or an administrator, hide a row or show it again.
func (h *Hub) SetHidden(ctx context.Context, actor model.Account, rowID string, hidden bool) error {
	return h.changeRow(ctx, actor, rowID, func(q store.Queries, entry model.Entry, sequence int64) error {
		if !actor.May(model.Moderate, entry.Task) {
			return Refuse(Forbidden, "only the task's owner, %s, or an administrator can hide a row", entry.Task.Owner)
		}
		if entry.Hidden && entry.HiddenBy == rank.Administrator && !actor.Admin {
			return Refuse(Forbidden, "an administrator has hidden this row, and only one can show it again")
		}
		if actor.May(model.Manage, entry.Task) {
			return q.SetHidden(ctx, rowID, sequence, hidden, rank.Owner)
		}
		return q.SetHidden(ctx, rowID, sequence, hidden, rank.Administrator)
	})
}

func (h *Hub) changeRow(
	ctx context.Context, actor model.Account, rowID string, change func(store.Queries, model.Entry, int64) error,
) error {
	entry, err := h.entry(ctx, actor, rowID)
	if err != nil {
		return orMissing(err, "solution", rowID)
	}
	return h.store.Write(ctx, func(q store.Queries) error {
		sequence, err := q.NextSequence(ctx, entry.Version.ID)
		if err != nil {
			return err
		}
		return change(q, entry, sequence)
	})
}
