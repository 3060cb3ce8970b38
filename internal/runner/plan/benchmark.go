package plan

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"trapstreet/internal/base/words"
	"trapstreet/internal/gitsrc"
	"trapstreet/internal/task"
	"trapstreet/internal/task/registry"
)

// openBenchmark is openBare for a task that goes by its name in Harbor's registry.
func (pl Planner) openBenchmark(ctx context.Context, name string) (Sources, error) {
	benchmark, err := registry.Find(ctx, name)
	if err != nil {
		return Sources{}, err
	}
	pl.UI.Note(name + " is " + gitsrc.Redact(benchmark.Source))
	given := cmp.Or(pl.Request.Bare, pl.storedBare(benchmark.Source))
	if given == nil {
		return Sources{}, fmt.Errorf("%s is a task\nsay what is to work on it, as with --agent ID --model ID", name)
	}
	bare := *given
	bare.Name = name
	bare.Cases = benchmark.Cases
	return pl.openBare(bare, benchmark.Source)
}

// keepListed takes from the task the cases that lie beside a benchmark's own.
func (s Sources) keepListed() error {
	if s.Bare == nil || s.Bare.Cases == nil {
		return nil
	}
	s.Task.Name = s.Bare.Name
	missing := map[string]bool{}
	for _, id := range s.Bare.Cases {
		missing[id] = true
	}
	s.Task.Cases = slices.DeleteFunc(s.Task.Cases, func(c task.Case) bool {
		defer delete(missing, c.ID)
		return !missing[c.ID]
	})
	if len(missing) > 0 {
		return fmt.Errorf("the registry lists cases that its source lacks: %s\nname the git source, to run those that it has",
			words.Some(slices.Sorted(maps.Keys(missing))))
	}
	return nil
}
