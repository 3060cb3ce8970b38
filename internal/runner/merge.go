package runner

import (
	"context"
	"errors"

	"trapstreet/internal/base/filehash"
	"trapstreet/internal/base/paths"
	"trapstreet/internal/runner/plan"
	"trapstreet/internal/workspace"
)

// Merge prepares one ordinary run from the folders of a run's shards, or one for each variant among them.
func Merge(ctx context.Context, req Request, dirs []string, ui plan.UI) (*Batch, error) {
	var variants [][]sourceRun
	for _, dirs := range byVariant(dirs) {
		shards, err := readShards(dirs)
		if err != nil {
			return nil, err
		}
		variants = append(variants, shards)
		req.Bare = shards[0].header.Bare
	}
	return newBatch(ctx, req, ui, func(b *Batch, byTask [][]plan.Sources) error {
		if len(byTask) > 1 {
			return errors.New("shards are of one task\ngive --task once")
		}
		place := grouping{variants: severalOr0(len(variants))}
		for _, shards := range variants {
			run, err := b.merge(ctx, byTask[0][0], shards, place)
			if err != nil {
				return err
			}
			b.Runs = append(b.Runs, run)
			place.batch = run.Header.Run.Batch
		}
		return nil
	})
}

func (b *Batch) merge(ctx context.Context, s plan.Sources, shards []sourceRun, place grouping) (*Run, error) {
	s, err := b.planner.OpenTask(ctx, s, &shards[0].header)
	if err != nil {
		return nil, err
	}
	p, err := b.planScoring(ctx, s, workspace.Settings{}, shards...) // the shards' settings were another machine's
	if err != nil {
		return nil, err
	}
	header := mergedHeader(shards, place, b.req.Note)
	if err := s.Series.KeepAgain(p.Kept, shards[0].dir, s.Solution.Dir); err != nil {
		return nil, err
	}
	planned, here := shards[0].report.Run.Shard, p.Provenance.Task
	sameCommit := here.Anchored() && here == header.Provenance.Task
	if len(p.Cases)+header.Run.CasesUnsupported != planned.Cases || !sameCommit && filehash.Value(p.TaskCode) != planned.Task {
		return nil, errors.New("the task here is not the one that the shards ran\n" +
			"merge where it is the same, or run the shards again")
	}
	return begin(ctx, p, header, func(run *Run) error {
		allHashed := true
		for _, shard := range shards {
			allHashed = shard.recoverHashes(b.planner.UI.Warn) && allHashed
			if err := run.copyAnswers(shard, "merge", true); err != nil {
				return err
			}
		}
		if !allHashed {
			return run.journal.Append(workspace.Entry{Event: workspace.RejudgeAll})
		}
		return run.judgeAgainIf(run.changedExpected(), b.planner.UI.Note)
	})
}

// recoverHashes reports whether it is known which files a shard's cases were given.
// Artifact stores leave out hidden folders, and then only the report can tell.
func (s sourceRun) recoverHashes(warn func(string)) (known bool) {
	if !s.stateless {
		return true
	}
	hashes := s.report.CaseHashes()
	outcome := "the hashes in its report stand in for it"
	for id, hash := range hashes {
		s.progress.Solved[id] = workspace.Entry{Given: hash.Inputs}
		s.progress.Judged[id] = workspace.Entry{Given: hash.Expected}
	}
	known = len(hashes) == len(s.report.Cases)
	if !known {
		outcome = "tp cannot tell whether the inputs have changed, and judges the answers again"
	}
	warn(paths.Short(s.dir.Dir) + " has lost its .state folder; " + outcome +
		"\nkeep a shard's hidden files: upload-artifact needs include-hidden-files")
	return known
}
