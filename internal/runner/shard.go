package runner

import (
	"trapstreet/internal/base/filehash"
	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/config"
	"trapstreet/internal/report"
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

func (b *bench) describeShard(selected []config.CaseEntry) *report.Shard {
	return &report.Shard{
		Index: b.req.Shard.Index, Count: b.req.Shard.Count, Cases: len(selected),
		Selection: hashOf(ids(selected)), Solution: hashOf(b.solutionPrint()), Task: hashOf(b.taskPrint()),
	}
}

func hashOf(value any) string { return filehash.Bytes(jsonval.Of(value)) }
