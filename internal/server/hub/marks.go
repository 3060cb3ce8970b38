package hub

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"trapstreet/internal/model"
	"trapstreet/internal/rank"
	"trapstreet/internal/report"
)

const (
	// TopRows is how many of a board's rows are compared with its leader, and shown in its grid.
	TopRows = 20
	// markEvery keeps a busy board from being compared over and over.
	markEvery = 250 * time.Millisecond
)

// marks says which of these top runs cannot be told apart from the first.
type marks struct {
	top   []string
	alike map[string]bool
}

type boardKey struct{ versionID, gradedBy string }

// TopOf returns the best rows that have a rank.
func TopOf(board *model.Board) []rank.Placed {
	if len(board.Ranked) == 0 || board.Ranked[0].Rank == 0 {
		return nil
	}
	return board.Ranked[:min(len(board.Ranked), TopRows)]
}

func runIDs(rows []rank.Placed) []string {
	ids := make([]string, len(rows))
	for i, row := range rows {
		ids[i] = row.Shown.ID
	}
	return ids
}

// withMarks adds the marks that are known. It never waits for them: stale ones are asked for,
// and until then those against the same leader stand.
func (h *Hub) withMarks(board model.Board, version model.Version) *model.Board {
	if version.HasHiddenAnswers() { // a mark would tell of the scores of single cases
		return &board
	}
	key, top := boardKey{version.ID, board.GradedBy}, runIDs(TopOf(&board))
	known, _ := h.marks.Get(key)
	if len(top) > 1 && !slices.Equal(known.top, top) {
		h.unmarked.Store(key, true)
	}
	if len(top) > 1 && len(known.top) > 0 && known.top[0] == top[0] {
		board.LikeLeader = known.alike
	}
	return &board
}

// KeepMarks compares boards' top rows with their leaders, until ctx ends.
func (h *Hub) KeepMarks(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(markEvery):
		}
		for key := range h.unmarked.Range {
			h.unmarked.Delete(key)
			if err := h.mark(ctx, key.(boardKey)); err != nil && ctx.Err() == nil {
				slog.Warn("cannot compare a board's rows", "error", err)
			}
		}
	}
}

func (h *Hub) mark(ctx context.Context, key boardKey) error {
	task, err := h.taskOfVersion(ctx, key.versionID)
	if err != nil {
		return err
	}
	board, err := h.Board(ctx, task, key.gradedBy)
	if err != nil {
		return err
	}
	top := TopOf(board)
	if known, _ := h.marks.Get(key); len(top) < 2 || slices.Equal(known.top, runIDs(top)) {
		return nil
	}
	scores, err := h.caseScores(ctx, task, top)
	if err != nil {
		return err
	}
	fresh := marks{runIDs(top), map[string]bool{}}
	for i, alike := range report.LikeTheLeader(scores[0], scores[1:]) {
		fresh.alike[fresh.top[i+1]] = alike
	}
	h.marks.Add(key, fresh)
	return nil
}

func (h *Hub) taskOfVersion(ctx context.Context, versionID string) (task TaskAt, err error) {
	if task.Version, err = h.store.Version(ctx, versionID); err == nil {
		task.Task, err = h.store.Task(ctx, task.Version.TaskID)
	}
	return task, err
}

func (h *Hub) caseScores(ctx context.Context, task TaskAt, rows []rank.Placed) ([]report.Scores, error) {
	all := make([]report.Scores, len(rows))
	for i, row := range rows {
		key := digest(row.Shown.ID, row.Shown.Score, task.Version.Epoch)
		scores, cached := h.scores.Get(key)
		if !cached {
			r, err := h.report(ctx, row.Shown.ID, task.Task, task.Version)
			if err != nil {
				return nil, err
			}
			scores = report.Group{r}.Scores()
			h.scores.Add(key, scores)
		}
		all[i] = scores
	}
	return all, nil
}

// Grid returns the case scores of a board's top rows.
func (h *Hub) Grid(ctx context.Context, actor model.Account, task TaskAt, board *model.Board) ([]report.Scores, error) {
	if keptFrom(actor, task.Task, task.Version) {
		return nil, errOwnersOnly
	}
	return h.caseScores(ctx, task, TopOf(board))
}
