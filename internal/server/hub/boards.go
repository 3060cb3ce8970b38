package hub

import (
	"context"
	"maps"
	"slices"
	"sync"

	"trapstreet/internal/model"
	"trapstreet/internal/rank"
)

// liveBoard is a version's rows in memory. Each request brings it up to the sequence in the
// database by reading the rows that changed, so servers that share a database agree.
type liveBoard struct {
	mu       sync.Mutex
	sequence int64
	rows     map[string]*rank.Row
	// ordered holds the board of each kind of score, once it has been asked for at this sequence.
	ordered map[string]*model.Board
}

// Board returns a version's leaderboard for one kind of score. With none named, it is the one
// graded on site if that has any row, or can be the only one.
func (h *Hub) Board(ctx context.Context, task TaskAt, gradedBy string) (*model.Board, error) {
	if gradedBy == rank.GradedBySelf || gradedBy == rank.GradedBySite {
		return h.boardOf(ctx, task, gradedBy)
	}
	if site, err := h.boardOf(ctx, task, rank.GradedBySite); err != nil || site.Rows() > 0 || task.Version.HasHiddenAnswers() {
		return site, err
	}
	return h.boardOf(ctx, task, rank.GradedBySelf)
}

// Boards is Board, except that with no kind named it has both, one after the other and each with its own ranks.
func (h *Hub) Boards(ctx context.Context, task TaskAt, gradedBy string) (*model.Board, error) {
	first, err := h.Board(ctx, task, gradedBy)
	if err != nil || gradedBy != "" || first.GradedBy == rank.GradedBySelf {
		return first, err
	}
	self, err := h.boardOf(ctx, task, rank.GradedBySelf)
	if err != nil || self.Rows() == 0 {
		return first, err
	}
	both := &model.Board{
		Ranked: slices.Concat(first.Ranked, self.Ranked), Unranked: slices.Concat(first.Unranked, self.Unranked),
		Hidden: slices.Concat(first.Hidden, self.Hidden), SentBy: maps.Clone(first.SentBy), LikeLeader: map[string]bool{},
	}
	for account, sent := range self.SentBy {
		both.SentBy[account] += sent
	}
	maps.Copy(both.LikeLeader, first.LikeLeader)
	maps.Copy(both.LikeLeader, self.LikeLeader)
	return both, nil
}

func (h *Hub) boardOf(ctx context.Context, task TaskAt, gradedBy string) (*model.Board, error) {
	live := &liveBoard{rows: map[string]*rank.Row{}, ordered: map[string]*model.Board{}}
	h.boards.ContainsOrAdd(task.Version.ID, live)
	if cached, ok := h.boards.Get(task.Version.ID); ok {
		live = cached
	}
	live.mu.Lock()
	defer live.mu.Unlock()
	if live.sequence < task.Version.Sequence {
		changed, err := h.store.RowsSince(ctx, task.Version.ID, live.sequence)
		if err != nil {
			return nil, err
		}
		for _, row := range changed {
			live.rows[row.ID] = &row
		}
		live.sequence = task.Version.Sequence
		clear(live.ordered)
	}
	if live.ordered[gradedBy] == nil {
		live.ordered[gradedBy] = order(slices.Collect(maps.Values(live.rows)), task.Task, gradedBy)
	}
	return h.withMarks(*live.ordered[gradedBy], task.Version), nil
}

func order(rows []*rank.Row, task model.Task, gradedBy string) *model.Board {
	rows = slices.DeleteFunc(rows, func(row *rank.Row) bool { return row.GradedBy != gradedBy })
	board := &model.Board{GradedBy: gradedBy, SentBy: map[string]int{}, RowsOfCode: make(map[string]int, len(rows))}
	for _, row := range rows {
		board.SentBy[row.AccountID] += row.Sent
		switch {
		case row.Withdrawn:
		case row.Hidden:
			board.Hidden = append(board.Hidden, row)
		case row.Code != "":
			board.RowsOfCode[row.Code]++
		}
	}
	board.Ranked, board.Unranked = rank.Order(rows, task.Direction)
	board.Frontier = rank.Frontier(board.Ranked)
	if task.Metric == model.NoRanking {
		board.Ranked, board.Unranked = board.Unranked, nil
	}
	return board
}
