package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"trapstreet/internal/base/paths"
	"trapstreet/internal/report"
	"trapstreet/internal/workspace"
)

// Merge prepares one ordinary run from the folders of a run's shards.
func Merge(ctx context.Context, req Request, dirs []string, ui UI) (*Batch, error) {
	shards, err := readShards(dirs)
	if err != nil {
		return nil, err
	}
	p, err := openSolution(ctx, req.Solutions[0], req, ui)
	if err != nil {
		return nil, err
	}
	first := shards[0]
	if err := p.openTask(ctx, &first.header); err != nil {
		return nil, err
	}
	for i := range shards {
		shards[i].header.Settings = workspace.Settings{} // those were another machine's
	}
	b, err := p.scoringBench(ctx, shards...)
	if err != nil {
		return nil, err
	}
	header := mergedHeader(shards)
	planned, here := first.report.Run.Shard, b.taskSide.standing.Origin
	sameCommit := here.Anchored() && here == header.Provenance.Task
	if len(b.cases) != planned.Cases || !sameCommit && hashOf(b.taskPrint()) != planned.Task {
		return nil, errors.New("the task here is not the one that the shards ran\n" +
			"merge where it is the same, or run the shards again")
	}
	run, err := b.begin(ctx, header, func(run *Run) error {
		for _, shard := range shards {
			if otherInputs, err := run.adopt(shard, true); err != nil {
				return err
			} else if len(otherInputs) > 0 {
				return inputsChanged("merge", shard.ID, otherInputs)
			}
		}
		return run.judgeAgainIf(run.otherExpected())
	})
	if err != nil {
		return nil, err
	}
	return &Batch{Runs: []*Run{run}}, nil
}

// readShards checks that the shards belong together and cover each case once.
func readShards(dirs []string) ([]donor, error) {
	var shards []donor
	holder, answered := map[int]string{}, map[string]bool{}
	for _, dir := range dirs {
		if filepath.Base(dir) == "report.json" {
			dir = filepath.Dir(dir)
		}
		resolvedDir, _ := paths.ResolveDir(dir)
		d, err := readDonor(workspace.RunDir{ID: filepath.Base(resolvedDir), Dir: cmp.Or(resolvedDir, dir)})
		if err != nil || d.report.Run.Shard == nil {
			return nil, fmt.Errorf("%s is not a finished shard\n"+
				"name the folders that hold the report.json of each tp run --shard", dir)
		}
		shards = append(shards, d)
		mine, first := d.report.Run.Shard, shards[0].report
		if what := difference(first, d.report); what != "" {
			return nil, fmt.Errorf("%s and %s do not belong together: %s\n"+
				"run all shards with the same code and flags", dirs[0], dir, what)
		}
		if other, twice := holder[mine.Index]; twice {
			return nil, fmt.Errorf("%s and %s are both shard %d/%d\nleave one out", other, dir, mine.Index, mine.Count)
		}
		holder[mine.Index] = dir
		for _, c := range d.report.Cases {
			if answered[c.ID] {
				return nil, fmt.Errorf("case %s is in more than one shard\nrun the shards again", c.ID)
			}
			answered[c.ID] = true
		}
	}
	planned := shards[0].report.Run.Shard
	for index := 1; index <= planned.Count; index++ {
		if holder[index] == "" {
			return nil, fmt.Errorf("shard %d/%d is missing\nadd its folder", index, planned.Count)
		}
	}
	if len(answered) != planned.Cases {
		return nil, fmt.Errorf("the shards have %d of the %d cases\n"+
			"finish the one that stopped early: tp run --resume --retry-failed", len(answered), planned.Cases)
	}
	return shards, nil
}

func difference(a, b *report.Report) string {
	x, y := a.Run.Shard, b.Run.Shard
	switch {
	case x.Count != y.Count:
		return "they are shares of a different number"
	case a.Provenance.Solution != b.Provenance.Solution || a.SolutionName != b.SolutionName ||
		!a.Provenance.Solution.Anchored() && x.Solution != y.Solution:
		return "their solutions differ"
	case a.Provenance.Task != b.Provenance.Task || !a.Provenance.Task.Anchored() && x.Task != y.Task:
		return "their tasks differ"
	case a.Run.Sandbox != b.Run.Sandbox:
		return "they were not sandboxed alike"
	case x.Selection != y.Selection:
		return "they selected different cases"
	default:
		return ""
	}
}

// mergedHeader starts when the first shard did, so that merging twice gives one run on a board.
func mergedHeader(shards []donor) workspace.Header {
	header := shards[0].heir()
	run := &header.Run
	run.Shard = nil
	run.Source = ""
	run.Origin = ""
	run.Retries = 0
	run.PriceLists = nil
	run.MergedShards = len(shards)
	header.FirstStarted = time.Now()
	for _, shard := range shards {
		if started, err := report.ParseTimestamp(shard.report.StartedAt); err == nil && started.Before(header.FirstStarted) {
			header.FirstStarted = started
		}
		its := shard.report.Run
		run.Retries += its.Retries
		run.PriceLists = append(run.PriceLists, its.PriceLists...)
		run.ChangedFiles = append(run.ChangedFiles, its.ChangedFiles...)
	}
	slices.Sort(run.PriceLists)
	run.PriceLists = slices.Compact(run.PriceLists)
	return header
}
