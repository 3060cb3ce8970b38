package hub

import (
	"context"
	"errors"
	"slices"

	"trapstreet/internal/model"
	"trapstreet/internal/rank"
	"trapstreet/internal/report"
	"trapstreet/internal/server/memory"
	"trapstreet/internal/server/store"
)

// RunView is a run with all that the actor may see of it.
type RunView struct {
	Run    rank.Submission
	Entry  model.Entry
	Report *report.Report
	// ScoreOnly is set when the task's answers are hidden from the actor.
	ScoreOnly bool
	// Pending is set, and nothing else is, for a run that the server has not graded yet.
	Pending *model.Evaluation

	seesWithheld bool
}

// Run finds a submitted run. One that is not graded yet is for its sender and the task's owner alone.
func (h *Hub) Run(ctx context.Context, actor model.Account, id string) (RunView, error) {
	view, err := h.GradedRun(ctx, actor, id)
	if err != nil {
		if e, errPending := h.Evaluation(ctx, actor, id); errPending == nil && e.Status != model.Graded {
			return RunView{Pending: &e}, nil
		}
	}
	return view, err
}

// Pair finds two runs to compare, as a whole or on the case with this id. A comparison shows single cases, so the
// actor must see both whole. Of large ones it keeps only what comparing needs.
func (h *Hub) Pair(ctx context.Context, actor model.Account, baseID, nextID, caseID string) (base, next RunView, err error) {
	read := func(id string) (RunView, error) {
		run, err := h.GradedRun(ctx, actor, id)
		if err == nil && memory.IsLarge(ctx) {
			run.Report.Lighten(caseID)
			memory.Collect(ctx)
		}
		return run, err
	}
	if base, err = read(baseID); err != nil {
		return base, next, err
	}
	next, err = read(nextID)
	switch {
	case err != nil:
	case base.ScoreOnly || next.ScoreOnly:
		err = errOwnersOnly
	case hasOldScore(base.Run) != hasOldScore(next.Run):
		err = Refuse(Conflict, "one of these runs has yet to be graded on the task's new answers; compare them once it has")
	}
	return base, next, err
}

// Rivals lists the best rows of a run's board that the actor may compare it with.
func (h *Hub) Rivals(ctx context.Context, run RunView) ([]rank.Placed, error) {
	if run.ScoreOnly {
		return nil, nil
	}
	board, err := h.Boards.Unmarked(ctx, run.Entry.Task, run.Entry.Version, run.Entry.Kind)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(slices.Clone(board.Top()), func(row rank.Placed) bool { return row.Shown.ID == run.Run.ID }), nil
}

// GradedRun finds a run that has its report.
func (h *Hub) GradedRun(ctx context.Context, actor model.Account, id string) (RunView, error) {
	run, err := h.store.Run(ctx, id)
	if errors.Is(err, store.ErrNotFound) {
		return h.personalRun(ctx, actor, id)
	}
	if err != nil {
		return RunView{}, err
	}
	view := RunView{Run: run.Submission}
	if view.Entry, err = h.entry(ctx, actor, run.RowID); err != nil {
		return RunView{}, orMissing(err, "run", id)
	}
	view.Entry.Absence, view.seesWithheld = run.Absence, seesWithheld(actor, view.Entry)
	if !run.Published && !view.seesWithheld {
		return RunView{}, missing("run", id)
	}
	if view.Report, err = h.report(ctx, id, versionFor(view.Entry)); err != nil {
		return RunView{}, err
	}
	return view.keptFrom(actor), nil
}

// keptFrom leaves only the score, where the task's answers are hidden from the actor.
func (view RunView) keptFrom(actor model.Account) RunView {
	hasHiddenCases := view.Entry.Kind.IsRunOnSite() && view.Report.Run.HiddenCases
	view.ScoreOnly = keptFrom(actor, view.Entry.Task, view.Entry.Version) || hasHiddenCases && !actor.May(model.Manage, view.Entry.Task)
	if view.ScoreOnly {
		view.Report = scoreOnly(view.Report)
	}
	return view
}

// History lists a user's runs, as far as the actor may see them. Those that are not graded or not published are for the user alone.
func (h *Hub) History(ctx context.Context, actor, user model.Account, w model.Window) (runs []model.ListedRun, ungraded []model.Evaluation, err error) {
	runs, err = h.store.RunsOfAccount(ctx, user.ID, actor.ID, w)
	if err == nil && actor.ID == user.ID && w.Offset == 0 {
		ungraded, err = h.store.Ungraded(ctx, user.ID)
	}
	for i, e := range ungraded {
		ungraded[i] = described(e)
	}
	return runs, ungraded, err
}
