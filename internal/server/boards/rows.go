package boards

import (
	"cmp"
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
	kind      rank.Kind
	metric    string
	direction report.Direction
}

// Board returns a version's leaderboard for one kind of score. With none named, it is the one that proves most, of those with rows.
func (c *Cache) Board(ctx context.Context, task model.Task, version model.Version, kind rank.Kind) (*model.Board, error) {
	board, err := c.Unmarked(ctx, task, version, cmp.Or(kind, usualKind(version)))
	if err == nil && kind == "" && len(board.KindsWithRows) > 0 {
		board, err = c.Unmarked(ctx, task, version, board.KindsWithRows[0])
	}
	if err != nil {
		return nil, err
	}
	return c.withMarks(ctx, *board, version), nil
}

func usualKind(version model.Version) rank.Kind {
	switch {
	case version.SiteRuns != nil:
		return rank.RunOnSite
	case version.HasHiddenAnswers():
		return rank.GradedOnSite
	default:
		return rank.SelfReported
	}
}

// Combined is Board, except that with no kind named it has all, one after the other and each with its own ranks.
func (c *Cache) Combined(ctx context.Context, task model.Task, version model.Version, kind rank.Kind) (*model.Board, error) {
	first, err := c.Board(ctx, task, version, kind)
	if err != nil || kind != "" || len(first.KindsWithRows) < 2 {
		return first, err
	}
	all := &model.Board{SentBy: map[string]int{}, AgainstLeader: map[string]compare.Likeness{}}
	for _, kind := range first.KindsWithRows {
		part, err := c.Board(ctx, task, version, kind)
		if err != nil {
			return nil, err
		}
		all.Ranked = append(all.Ranked, part.Ranked...)
		all.Unranked = append(all.Unranked, part.Unranked...)
		all.Hidden = append(all.Hidden, part.Hidden...)
		all.Stale = all.Stale || part.Stale
		all.Regrading += part.Regrading
		for account, sent := range part.SentBy {
			all.SentBy[account] += sent
		}
		maps.Copy(all.AgainstLeader, part.AgainstLeader)
	}
	return all, nil
}

// Unmarked is the board of one kind of score, without how its rows compare with the leader.
func (c *Cache) Unmarked(ctx context.Context, task model.Task, version model.Version, kind rank.Kind) (*model.Board, error) {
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
	by := ordering{kind, task.Metric, version.Direction}
	if live.ordered[by] == nil {
		live.ordered[by] = order(slices.Collect(maps.Values(live.rows)), by)
	}
	return live.ordered[by], nil
}

func order(rows []*rank.Row, by ordering) *model.Board {
	board := &model.Board{Kind: by.kind, SentBy: map[string]int{}, RowsOfCode: make(map[string]int, len(rows))}
	for _, kind := range rank.Kinds {
		if slices.ContainsFunc(rows, func(row *rank.Row) bool { return row.Kind == kind && row.WhyAbsent() == "" }) {
			board.KindsWithRows = append(board.KindsWithRows, kind)
		}
	}
	rows = slices.DeleteFunc(rows, func(row *rank.Row) bool { return row.Kind != by.kind })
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
