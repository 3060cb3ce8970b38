package plan

import "trapstreet/internal/task"

// Shard is share Index of a run's Count, counted from 1. The zero value is the whole.
type Shard struct{ Index, Count int }

// share deals the cases out in turn, which keeps shares even when a task lists hard cases together.
func (s Shard) share(selected []task.Case) []task.Case {
	if s.Count == 0 {
		return selected
	}
	var mine []task.Case
	for i := s.Index - 1; i < len(selected); i += s.Count {
		mine = append(mine, selected[i])
	}
	return mine
}
