package model

import (
	"trapstreet/internal/rank"
	"trapstreet/internal/report/compare"
)

// Board is a version's leaderboard, of one kind of score. It is shared, and never changed.
type Board struct {
	Kind rank.Kind
	// On a task with no ranking, all rows are in Ranked, without ranks.
	Ranked, Unranked []rank.Placed
	Frontier         []rank.Placed
	Hidden, Withheld []*rank.Row
	// SentBy counts each account's runs, the withdrawn and replaced ones too.
	SentBy map[string]int
	// RowsOfCode counts the listed rows of each rank.Row.Code.
	RowsOfCode map[string]int
	// AgainstLeader has how the top runs compare with the leader's, by their ids.
	AgainstLeader map[string]compare.Likeness
	// Stale is set while rows are derived again, after a change to what ranks.
	Stale bool
	// Regrading counts the rows that are unranked until they have been graded on new answers.
	Regrading int
	// KindsWithRows are the version's, in the order of rank.Kinds.
	KindsWithRows []rank.Kind
}

// Rows counts the rows that are listed.
func (b *Board) Rows() int { return len(b.Ranked) + len(b.Unranked) }

// Top returns the best rows that have a rank.
func (b *Board) Top() []rank.Placed {
	if len(b.Ranked) == 0 || b.Ranked[0].Rank == 0 {
		return nil
	}
	return b.Ranked[:min(len(b.Ranked), rank.TopRows)]
}

// Entry is a row with the board that it is on.
type Entry struct {
	rank.Row
	Task    Task
	Version Version
}

// ListedRun is a run in a history.
type ListedRun struct {
	rank.Submission
	RowID, Solution string
	rank.Absence
	Task     Task
	Version  Version
	Kind     rank.Kind
	Replaced bool
}

// Cut returns a window of the board, in which the unranked rows follow the ranked.
func (b *Board) Cut(w Window) (ranked, unranked []rank.Placed) {
	ranked = Cut(b.Ranked, w)
	return ranked, Cut(b.Unranked, Window{Offset: w.Offset - len(b.Ranked), Limit: w.Limit - len(ranked)})
}
