package runner

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"trapstreet/internal/gitsrc"
)

// Prepare does all that comes before the first case, for new runs or resumed ones.
// Whatever can be known to be wrong is refused here, before anything is paid for.
func Prepare(ctx context.Context, req Request, ui UI) (*Batch, error) {
	pairs, err := openSolutions(ctx, req, ui)
	if err != nil {
		return nil, err
	}
	batch := &Batch{}
	if req.Resume == "" {
		err = batch.beginAll(ctx, pairs)
	}
	for _, p := range pairs {
		if req.Resume != "" && err == nil {
			err = p.resume(ctx, batch)
		}
	}
	if err != nil {
		batch.Close()
		return nil, err
	}
	return batch, nil
}

func openSolutions(ctx context.Context, req Request, ui UI) ([]*pair, error) {
	var pairs []*pair
	for _, solution := range req.Solutions {
		p, err := openSolution(ctx, solution, req, ui)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(pairs, func(other *pair) bool { return other.key == p.key }) {
			return nil, fmt.Errorf("%s is named twice\nto run one solution several times, use --repeat", solution)
		}
		if len(pairs) > 0 && req.Task == "" {
			if same, err := p.solution.Task(pairs[0].ref.Alias); err == nil {
				p.ref = same
			}
		}
		for _, other := range pairs {
			if filepath.Base(other.solution.Dir) == filepath.Base(p.solution.Dir) {
				other.title, p.title = gitsrc.Redact(other.argument), gitsrc.Redact(p.argument)
			}
		}
		pairs = append(pairs, p)
	}
	return pairs, nil
}

// beginAll checks every solution before it makes a run of any.
func (batch *Batch) beginAll(ctx context.Context, pairs []*pair) error {
	var benches []*bench
	for _, p := range pairs {
		b, err := p.benchForNewRun(ctx)
		if err != nil {
			return err
		}
		if benches = append(benches, b); !b.hasTaskOf(benches[0]) {
			return fmt.Errorf("%s and %s name different tasks\ngive both the same source, and choose it with --task",
				benches[0].argument, b.argument)
		}
	}
	for _, b := range benches {
		if err := b.review(ctx, b.solutionSide.standing, b.taskSide.standing); err != nil {
			return err
		}
	}
	for _, b := range benches {
		header := b.header(ctx)
		if b.req.Repeats > 1 {
			header.Run.Repeats = b.req.Repeats
		}
		if err := b.beginRepeats(ctx, batch, header, nil); err != nil {
			return err
		}
	}
	return nil
}

func (p *pair) benchForNewRun(ctx context.Context) (*bench, error) {
	if err := p.openTask(ctx, nil); err != nil {
		return nil, err
	}
	selected, err := p.req.Selection.apply(p.task)
	if err != nil {
		return nil, errors.Join(p.task.CheckIDs().Err(), err)
	}
	b, err := p.newBench(ctx, p.req.Settings, p.req.Shard.share(selected), true)
	if err == nil && p.req.Shard.Count > 0 {
		b.shard = b.describeShard(selected)
	}
	return b, err
}

func (b *bench) hasTaskOf(other *bench) bool {
	origin := b.taskSide.standing.Origin
	return b.task.Dir == other.task.Dir || origin.Anchored() && origin == other.taskSide.standing.Origin
}
