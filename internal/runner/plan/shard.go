package plan

import (
	"trapstreet/internal/config"
)

// Shard is one of so many shares of a run, counted from 1. The zero value is the whole.
type Shard struct{ Index, Count int }

// share deals the cases out in turn, which keeps shares even when a task lists hard cases together.
func (s Shard) share(selected []config.CaseEntry) []config.CaseEntry {
	if s.Count == 0 {
		return selected
	}
	var mine []config.CaseEntry
	for i := s.Index - 1; i < len(selected); i += s.Count {
		mine = append(mine, selected[i])
	}
	return mine
}
