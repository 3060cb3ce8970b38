package model

import "trapstreet/internal/rank"

// Board is a version's leaderboard, of one kind of score. It is shared, and never changed.
type Board struct {
	GradedBy string
	// On a task with no ranking, all rows are in Ranked, without ranks.
	Ranked, Unranked []rank.Placed
	Frontier         []rank.Placed
	Hidden           []*rank.Row
	// SentBy counts each account's runs, the withdrawn and replaced ones too.
	SentBy map[string]int
	// RowsOfCode counts the listed rows of each rank.Row.Code.
	RowsOfCode map[string]int
	// LikeLeader is true for the top runs that cannot be told apart from the leader's, by their ids.
	LikeLeader map[string]bool
}

// Rows counts the rows that are listed.
func (b *Board) Rows() int { return len(b.Ranked) + len(b.Unranked) }

// Entry is a row with the board that it is on.
type Entry struct {
	rank.Row
	Task    Task
	Version Version
}

// ListedRun is a run in a history.
type ListedRun struct {
	rank.Submission
	RowID, Solution   string
	TaskID, TaskTitle string
	GradedBy          string
	Replaced          bool
}

// Cut returns a window of the board, in which the unranked rows follow the ranked.
func (b *Board) Cut(w Window) (ranked, unranked []rank.Placed) {
	ranked = Cut(b.Ranked, w)
	return ranked, Cut(b.Unranked, Window{Offset: w.Offset - len(b.Ranked), Limit: w.Limit - len(ranked)})
}
