package hub

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"trapstreet/internal/gitsrc"
	"trapstreet/internal/model"
	"trapstreet/internal/report"
	"trapstreet/internal/server/repos"
	"trapstreet/internal/server/store"
)

// checkReachable refuses a solution that not everyone could fetch.
func (h *Hub) checkReachable(ctx context.Context, actor model.Account, solution report.Origin) error {
	const remedy = "commit the solution, push it to a public repository, and run again"
	if !solution.Anchored() {
		return Refuse(Invalid, "a public task takes only solutions that anyone can fetch, "+
			"and this one is not anchored to a commit (%.100s); %s",
			cmp.Or(solution.Issue, "no repo"), remedy)
	}
	solution.Subdirectory = ""
	_, err := h.fetchedTree(ctx, actor.ID, solution)
	if refusal, ok := errors.AsType[repos.Refusal](err); ok {
		return Refuse(Invalid, "a public task takes only solutions that anyone can fetch, and %s cannot be: %s; "+
			"push commit %s there and submit again, or move the solution to a public repository and run again", solution.Repo, refusal, gitsrc.Short(string(solution.Commit)))
	}
	return err
}

// checkInspectable is checkReachable for answers that the server grades, which may come with no solution at all. Their row says so.
func (h *Hub) checkInspectable(ctx context.Context, actor model.Account, solution report.Origin) error {
	if solution.IsAbsent() {
		return nil
	}
	return h.checkReachable(ctx, actor, solution)
}

var errPersonal = Refuse(Conflict, "the run has not been published; do that on its page, or at /api/v2/runs/{id}/publish")

// errGonePublic refuses what was meant for a private board.
var errGonePublic = Refuse(Conflict, "the task has gone public since you were told that it is private; submit again if anyone may read this")

// fetchSolutions tries each commit of a task's runs, so that a review knows which of them anyone can fetch.
func (h *Hub) fetchSolutions(ctx context.Context, actor model.Account, taskID string) error {
	runs, err := h.store.RunsOfTask(ctx, taskID)
	if err != nil {
		return err
	}
	tried := map[report.Origin]bool{}
	for _, run := range runs {
		if run.Published || !run.Origin.Anchored() || tried[run.Origin] {
			continue
		}
		tried[run.Origin] = true
		_, err := h.fetchedTree(ctx, actor.ID, run.Origin)
		if _, refused := errors.AsType[repos.Refusal](err); err != nil && !refused {
			return err
		}
	}
	return nil
}

// whyWithheld returns "" for a run that shows when its task goes public.
func whyWithheld(ctx context.Context, q store.Queries, run store.SentRun) (string, error) {
	switch {
	case run.Published:
		return "", nil
	case run.NoCode:
		return "it has no code to inspect", nil
	case run.Uncommitted || !run.Origin.Anchored():
		return "it is not committed", nil
	case run.LeftPrivate:
		return "it stayed private before", nil
	case run.Hidden:
		return "its row is hidden", nil
	}
	_, err := q.FetchedTree(ctx, string(run.Origin.Repo), string(run.Origin.Commit), "")
	if errors.Is(err, store.ErrNotFound) {
		return "its commit cannot be fetched", nil
	}
	return "", err
}

// reviewRows says which runs show when a task goes public. Withdrawn ones are their senders' alone, and stay as they are.
func reviewRows(ctx context.Context, q store.Queries, taskID string) (rows []model.ReviewedRow, _ error) {
	runs, err := q.RunsOfTask(ctx, taskID)
	if err != nil {
		return nil, err
	}
	type fate struct{ rowID, why string }
	places := map[fate]int{}
	for _, run := range runs {
		if run.Withdrawn {
			continue
		}
		why, err := whyWithheld(ctx, q, run)
		if err != nil {
			return nil, err
		}
		place, known := places[fate{run.RowID, why}]
		if !known {
			place = len(rows)
			places[fate{run.RowID, why}] = place
			rows = append(rows, model.ReviewedRow{Solution: run.Solution, Account: run.Account, Withheld: why})
		}
		row := &rows[place]
		row.Runs++
		row.RunIDs = append(row.RunIDs, run.ID)
		row.Transcripts += run.Transcripts
		if run.Note != "" && !slices.Contains(row.Notes, run.Note) {
			row.Notes = append(row.Notes, run.Note)
		}
	}
	slices.SortStableFunc(rows, func(a, b model.ReviewedRow) int { return cmp.Compare(a.Withheld, b.Withheld) })
	return rows, nil
}

// publishReviewed publishes the runs that a review has listed as showing, and no others.
func publishReviewed(ctx context.Context, q store.Queries, taskID string, rows []model.ReviewedRow) error {
	for _, row := range rows {
		if row.Withheld != "" {
			continue
		}
		for _, id := range row.RunIDs {
			if err := q.Publish(ctx, id); err != nil {
				return err
			}
		}
	}
	return q.LeavePrivate(ctx, taskID)
}
