package wire

import (
	"math"

	"trapstreet/internal/model"
	"trapstreet/internal/rank"
)

// Milliseconds rounds a latency.
func Milliseconds(seconds float64) int64 { return int64(math.Round(seconds * 1000)) }

// NewLeaderboard writes out a window of a board.
func NewLeaderboard(task model.Task, version model.Version, board *model.Board, w model.Window) Leaderboard {
	ranked, unranked := board.Cut(w)
	page := Leaderboard{
		TaskID: task.ID, Title: task.Title, Commit: version.Commit, Makers: board.Kind.Makers(),
		Entries: make([]Entry, len(ranked)), Unranked: make([]Entry, len(unranked)), Total: board.Rows(),
		Hidden: len(board.Hidden), VersionID: version.ID, Path: version.Path, Direction: string(version.Direction), Stale: board.Stale,
		Regrading: board.Regrading, HiddenBy: rank.WhoHid(board.Hidden),
	}
	for i, row := range ranked {
		page.Entries[i] = NewEntry(row, board)
	}
	for i, row := range unranked {
		page.Unranked[i] = NewEntry(row, board)
		page.Unranked[i].Reason = row.Shown.Unranked
	}
	if next := w.Offset + w.Limit; next < page.Total {
		page.Next = &next
	}
	return page
}

// NewEntry writes out a row.
func NewEntry(row rank.Placed, board *model.Board) Entry {
	run := &row.Shown
	entry := Entry{
		SolutionName: row.Name, SolutionID: row.ID, RunID: run.ID, Score: run.Score, Interval: run.Interval,
		CostUSD: run.CostUSD, CostAtLeastUSD: run.CostAtLeastUSD, CostSource: string(run.CostSource), Tokens: run.Tokens,
		LatencyMS: Milliseconds(run.Seconds), Replayed: run.Replayed, Runs: row.Runs, AccountRuns: board.SentBy[row.AccountID],
		Account: row.Account, Makers: row.Kind.Makers(), Model: run.Model, Repo: row.Repo, Commit: row.Commit, Path: row.Path,
		Unjudged: run.Unjudged, Unanswered: run.Unanswered, Retries: run.Retries, Uncommitted: run.Uncommitted, Note: run.Note,
		NoCode: run.NoCode, Unpublished: run.Unpublished, AccountEntries: run.Entries,
		LikeLeader: board.AgainstLeader[run.ID].IsUnclear(), AgainstLeader: string(board.AgainstLeader[run.ID]),
	}
	if row.Rank > 0 {
		entry.Rank = &row.Rank
	}
	if len(run.Metrics) > 0 {
		entry.Metrics = map[string]string{}
		for _, metric := range run.Metrics {
			entry.Metrics[metric[0]] = metric[1]
		}
	}
	return entry
}
