package hub

import (
	"context"
	"errors"
	"slices"
	"time"

	"trapstreet/internal/model"
	"trapstreet/internal/rank"
	"trapstreet/internal/report"
	"trapstreet/internal/server/store"
)

// markEvery keeps a busy board from being compared over and over.
const markEvery = 250 * time.Millisecond

// marks says how these top runs compare with the first.
type marks struct {
	top     []string
	against map[string]report.Likeness
}

type boardKey struct{ versionID, gradedBy string }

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
		board.AgainstLeader = known.against
	}
	return &board
}

// markStale compares boards' top rows with their leaders.
func (h *Hub) markStale(ctx context.Context) (err error) {
	for key := range h.unmarked.Range {
		h.unmarked.Delete(key)
		if failure := h.mark(ctx, key.(boardKey)); !errors.Is(failure, store.ErrNotFound) {
			err = errors.Join(err, failure)
		}
	}
	return err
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
	fresh := marks{runIDs(top), map[string]report.Likeness{}}
	for i, likeness := range report.AgainstLeader(scores[0], scores[1:]) {
		fresh.against[fresh.top[i+1]] = likeness
	}
	h.marks.Add(key, fresh)
	return nil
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
