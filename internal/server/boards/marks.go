package boards

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"trapstreet/internal/model"
	"trapstreet/internal/rank"
	"trapstreet/internal/report/compare"
)

// A reader waits for a board's marks. On a busy board, those that are nearly right will soon do.
const marksWithin, newerMarksWithin = 10 * time.Second, 25 * time.Millisecond

// marks say how each of a board's top runs compares with the first.
type marks struct {
	top     []string
	against map[string]compare.Likeness
	made    time.Time
}

type boardKey struct {
	versionID string
	kind      rank.Kind
	epoch     int64
}

func runIDs(rows []rank.Placed) []string {
	ids := make([]string, len(rows))
	for i, row := range rows {
		ids[i] = row.Shown.ID
	}
	return ids
}

// withMarks adds how the top rows compare with the leader.
func (c *Cache) withMarks(ctx context.Context, board model.Board, version model.Version) *model.Board {
	top := board.Top()
	if len(top) < 2 || version.HasHiddenAnswers() { // a mark would tell of the scores of single cases
		return &board
	}
	key := boardKey{version.ID, board.Kind, version.Epoch}
	ids := runIDs(top)
	known, _ := c.marks.Get(key)
	if !slices.Equal(known.top, ids) {
		patience := marksWithin
		if known.areAgainst(ids[0]) && time.Since(known.made) < time.Second {
			patience = newerMarksWithin
		}
		select {
		case <-c.marking.DoChan(fmt.Sprint(version.Epoch, ids), func() (any, error) {
			c.mark(context.WithoutCancel(ctx), key, version, top)
			return nil, nil
		}):
		case <-time.After(patience):
		case <-ctx.Done():
		}
		known, _ = c.marks.Get(key)
	}
	if known.areAgainst(ids[0]) {
		board.AgainstLeader = known.against
	}
	return &board
}

func (m marks) areAgainst(leader string) bool { return len(m.top) > 0 && m.top[0] == leader }

func (c *Cache) mark(ctx context.Context, key boardKey, version model.Version, top []rank.Placed) {
	scores, err := c.CaseScores(ctx, version, top)
	if err != nil {
		slog.Warn("cannot compare a board's rows", "task", version.TaskID, "error", err)
		return
	}
	fresh := marks{top: runIDs(top), against: map[string]compare.Likeness{}}
	for i, likeness := range compare.AgainstLeader(scores[0], scores[1:]) {
		fresh.against[fresh.top[i+1]] = likeness
	}
	fresh.made = time.Now()
	c.marks.Add(key, fresh)
}
