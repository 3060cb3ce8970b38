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

// A reader waits for a board's marks. On a busy board, those that are nearly right will soon do.
const marksWithin, newerMarksWithin = 10 * time.Second, 25 * time.Millisecond

// marks says how these top runs compare with the first.
type marks struct {
	top     []string
	against map[string]report.Likeness
	made    time.Time
}

type boardKey struct {
	versionID, gradedBy string
	epoch               int64
}

// TopOf returns the best rows that have a rank.
func TopOf(board *model.Board) []rank.Placed {
	if len(board.Ranked) == 0 || board.Ranked[0].Rank == 0 {
		return nil
	}
	return board.Ranked[:min(len(board.Ranked), rank.TopRows)]
}

func runIDs(rows []rank.Placed) []string {
	ids := make([]string, len(rows))
	for i, row := range rows {
		ids[i] = row.Shown.ID
	}
	return ids
}

// withMarks adds how the top rows compare with the leader.
func (h *Hub) withMarks(ctx context.Context, board model.Board, task TaskAt) *model.Board {
	top := TopOf(&board)
	if len(top) < 2 || task.Version.HasHiddenAnswers() { // a mark would tell of the scores of single cases
		return &board
	}
	key, ids := boardKey{task.Version.ID, board.GradedBy, task.Version.Epoch}, runIDs(top)
	known, _ := h.marks.Get(key)
	if !slices.Equal(known.top, ids) {
		patience := marksWithin
		if known.areAgainst(ids[0]) && time.Since(known.made) < time.Second {
			patience = newerMarksWithin
		}
		select {
		case <-h.fetches.DoChan(digest("marks of", task.Version.Epoch, ids), func() (any, error) {
			h.mark(context.WithoutCancel(ctx), key, task, top)
			return nil, nil
		}):
		case <-time.After(patience):
		case <-ctx.Done():
		}
		known, _ = h.marks.Get(key)
	}
	if known.areAgainst(ids[0]) {
		board.AgainstLeader = known.against
	}
	return &board
}

func (m marks) areAgainst(leader string) bool { return len(m.top) > 0 && m.top[0] == leader }

func (h *Hub) mark(ctx context.Context, key boardKey, task TaskAt, top []rank.Placed) {
	scores, err := h.caseScores(ctx, task, top)
	if err != nil {
		slog.Warn("cannot compare a board's rows", "task", task.ID, "error", err)
		return
	}
	fresh := marks{top: runIDs(top), against: map[string]report.Likeness{}}
	for i, likeness := range report.AgainstLeader(scores[0], scores[1:]) {
		fresh.against[fresh.top[i+1]] = likeness
	}
	fresh.made = time.Now()
	h.marks.Add(key, fresh)
}

func (h *Hub) caseScores(ctx context.Context, task TaskAt, rows []rank.Placed) ([]report.Scores, error) {
	all := make([]report.Scores, len(rows))
	for i, row := range rows {
		key := digest(row.Shown.ID, row.Shown.Score, task.Version.Epoch)
		scores, cached := h.scores.Get(key)
		if !cached {
			if err := h.peek(ctx, row.Shown.ID, task.Version, func(r *report.Report) { scores = report.Group{r}.Scores() }); err != nil {
				return nil, err
			}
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

// mostTagColumns is what a board has room for.
const mostTagColumns = 5

// TagScores returns the commonest tags of a version's cases, and for each of these rows' runs its mean score on them.
func (h *Hub) TagScores(ctx context.Context, actor model.Account, task TaskAt, rows []rank.Placed) (tags []string, byRun map[string][]*float64, err error) {
	if keptFrom(actor, task.Task, task.Version) {
		return nil, nil, errOwnersOnly
	}
	content, err := h.content(ctx, task.Version)
	if err != nil {
		return nil, nil, err
	}
	byRun = map[string][]*float64{}
	for _, row := range rows {
		key := digest(row.Shown.ID, row.Shown.Score, task.Version.Epoch)
		means, cached := h.tagScores.Get(key)
		if !cached {
			if err := h.peek(ctx, row.Shown.ID, task.Version, func(r *report.Report) { means = content.meansByTag(report.Group{r}.Scores()) }); err != nil {
				return nil, nil, err
			}
			h.tagScores.Add(key, means)
		}
		byRun[row.Shown.ID] = means
	}
	return content.topTags, byRun, nil
}
