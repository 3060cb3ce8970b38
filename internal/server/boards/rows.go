package boards

import (
	"context"
	"maps"
	"slices"
	"sync"

	"trapstreet/internal/model"
	"trapstreet/internal/rank"
	"trapstreet/internal/report"
	"trapstreet/internal/report/compare"
)

// liveBoard is a version's rows in memory. Each request brings it up to the sequence in the
// database by reading the rows that changed, so servers that share a database agree.
type liveBoard struct {
	mu              sync.Mutex
	sequence, epoch int64
	rows            map[string]*rank.Row
	// ordered holds each board that has been asked for at this sequence.
	ordered map[ordering]*model.Board
}

// ordering has the settings too, as a request may have read them just before they changed.
type ordering struct {
	gradedBy, metric string
	direction        report.Direction
}

// Board returns a version's leaderboard for one kind of score. With none named, it is the one
// graded on site, unless only the other has rows or can get any.
func (c *Cache) Board(ctx context.Context, task model.Task, version model.Version, gradedBy string) (*model.Board, error) {
	isNamed := gradedBy == rank.GradedBySelf || gradedBy == rank.GradedBySite
	if !isNamed {
		gradedBy = rank.GradedBySite
	}
	board, err := c.Unmarked(ctx, task, version, gradedBy)
	if err == nil && !isNamed && board.Rows() == 0 && (board.HasOtherKind || !version.HasHiddenAnswers()) {
		board, err = c.Unmarked(ctx, task, version, rank.GradedBySelf)
	}
	if err != nil {
		return nil, err
	}
	return c.withMarks(ctx, *board, version), nil
}

// Combined is Board, except that with no kind named it has both, one after the other and each with its own ranks.
func (c *Cache) Combined(ctx context.Context, task model.Task, version model.Version, gradedBy string) (*model.Board, error) {
	first, err := c.Board(ctx, task, version, gradedBy)
	if err != nil || gradedBy != "" || first.GradedBy == rank.GradedBySelf {
		return first, err
	}
	self, err := c.Board(ctx, task, version, rank.GradedBySelf)
	if err != nil || self.Rows() == 0 {
		return first, err
	}
	both := &model.Board{
		Ranked: slices.Concat(first.Ranked, self.Ranked), Unranked: slices.Concat(first.Unranked, self.Unranked),
		Hidden: slices.Concat(first.Hidden, self.Hidden), SentBy: maps.Clone(first.SentBy), AgainstLeader: map[string]compare.Likeness{},
		Stale: first.Stale || self.Stale, Regrading: first.Regrading,
	}
	for account, sent := range self.SentBy {
		both.SentBy[account] += sent
	}
	maps.Copy(both.AgainstLeader, first.AgainstLeader)
	maps.Copy(both.AgainstLeader, self.AgainstLeader)
	return both, nil
}

// Unmarked is the board of one kind of score, without how its rows compare with the leader.
func (c *Cache) Unmarked(ctx context.Context, task model.Task, version model.Version, gradedBy string) (*model.Board, error) {
	live := &liveBoard{rows: map[string]*rank.Row{}, ordered: map[ordering]*model.Board{}}
	c.boards.ContainsOrAdd(version.ID, live)
	if cached, ok := c.boards.Get(version.ID); ok {
		live = cached
	}
	live.mu.Lock()
	defer live.mu.Unlock()
	if live.epoch < version.Epoch { // rows may have been deleted, which no sequence number shows
		live.epoch, live.sequence = version.Epoch, 0
		clear(live.rows)
		clear(live.ordered)
	}
	if live.sequence < version.Sequence {
		changed, err := c.source.RowsSince(ctx, version.ID, live.sequence)
		if err != nil {
			return nil, err
		}
		for _, row := range changed {
			live.rows[row.ID] = &row
		}
		live.sequence = version.Sequence
		clear(live.ordered)
	}
	by := ordering{gradedBy, task.Metric, version.Direction}
	if live.ordered[by] == nil {
		live.ordered[by] = order(slices.Collect(maps.Values(live.rows)), by)
	}
	return live.ordered[by], nil
}

func order(rows []*rank.Row, by ordering) *model.Board {
	board := &model.Board{GradedBy: by.gradedBy, SentBy: map[string]int{}, RowsOfCode: make(map[string]int, len(rows))}
	board.HasOtherKind = slices.ContainsFunc(rows, func(row *rank.Row) bool { return row.GradedBy != by.gradedBy && row.WhyAbsent() == "" })
	rows = slices.DeleteFunc(rows, func(row *rank.Row) bool { return row.GradedBy != by.gradedBy })
	for _, row := range rows {
		board.Stale = board.Stale || row.Stale
		if row.Withheld {
			if !row.Withdrawn {
				board.Withheld = append(board.Withheld, row)
			}
			continue
		}
		board.SentBy[row.AccountID] += row.Sent
		switch {
		case row.Withdrawn:
		case row.Hidden:
			board.Hidden = append(board.Hidden, row)
		case row.Code != "":
			board.RowsOfCode[row.Code]++
		}
	}
	board.Ranked, board.Unranked = rank.Order(rows, by.direction)
	for _, row := range board.Unranked {
		if row.Shown.Outdated {
			board.Regrading++
		}
	}
	board.Frontier = rank.Frontier(board.Ranked)
	if by.metric == model.NoRanking {
		board.Ranked = append(board.Unranked, board.Ranked...)
		board.Unranked = nil
	}
	return board
}
