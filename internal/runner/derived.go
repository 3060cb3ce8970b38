package runner

import (
	"cmp"
	"time"

	"trapstreet/internal/report"
	"trapstreet/internal/runner/plan"
	"trapstreet/internal/workspace"
)

// grouping is a new run's place among those of its command.
type grouping struct {
	// batch and group are the ids of the first run of the command and of the variant. They are empty for that run itself.
	batch, group    string
	variants        int
	repeat, repeats int
	experiment      string
	suite           *report.Suite
}

// severalOr0 is a count as a report has it.
func severalOr0(count int) int {
	if count < 2 {
		return 0
	}
	return count
}

// derivedHeader describes a new run that takes over the answers of a finished one, and so its solution and machine.
// Without a place, it takes that of its source.
func derivedHeader(source sourceRun, place *grouping, note string) workspace.Header {
	header, r := source.header, source.report
	header.Provenance = r.Provenance
	header.Profile = r.Profile
	header.Machine = r.Machine
	header.SolutionName = string(r.SolutionName)
	header.FirstStarted = time.Time{}
	header.Changed = nil

	header.Run = r.Run
	run := &header.Run
	run.Source = source.dir.ID
	run.Origin = cmp.Or(r.Run.Origin, source.dir.ID)
	run.Note = cmp.Or(note, r.Run.Note)
	run.ChangedFiles = nil
	if place != nil {
		run.Batch, run.Variants = place.batch, place.variants
		run.Group = place.group
		run.Repeat = place.repeat
		run.Repeats = place.repeats
		run.Experiment, run.Suite = place.experiment, place.suite
	}
	return header
}

// retriedHeader is that of a run which redoes the failures of a finished one, or the cases that it stopped short of.
func retriedHeader(source sourceRun, note string) workspace.Header {
	header := derivedHeader(source, nil, note)
	header.Run.StoppedEarly = header.Run.StoppedEarly && header.ScoresOnly
	return header
}

// rejudgedHeader has nothing of the source's judging.
func rejudgedHeader(source sourceRun, p *plan.Plan, place grouping, note string) workspace.Header {
	header := derivedHeader(source, &place, note)
	header.Run.JudgeUnmetered = nil
	header.Run.Cache = ""
	header.NeverRan = max(source.report.Run.CasesSelected-len(source.report.Cases), 0)
	describeTask(&header, p)
	return header
}

// mergedHeader is that of an ordinary run. It starts when the first shard did, so that merging twice gives one run on a board.
func mergedHeader(shards []sourceRun, place grouping, note string) workspace.Header {
	header := derivedHeader(shards[0], &place, note)
	header.FirstStarted = time.Now()
	run := &header.Run
	run.Shard = nil
	run.Source = ""
	run.Origin = ""
	run.Retries = 0
	run.CasesUnsupported = 0
	run.MergedShards = len(shards)
	for _, shard := range shards {
		if started, err := report.ParseTimestamp(shard.report.StartedAt); err == nil && started.Before(header.FirstStarted) {
			header.FirstStarted = started
		}
		its := shard.report.Run
		run.Retries += its.Retries
		run.CasesUnsupported += its.CasesUnsupported
		run.Unmetered = union(run.Unmetered, its.Unmetered)
		run.JudgeUnmetered = union(run.JudgeUnmetered, its.JudgeUnmetered)
		run.PriceLists = union(run.PriceLists, its.PriceLists)
		run.Images = withImages(its.Images, run.Images)
		run.ChangedFiles = append(run.ChangedFiles, its.ChangedFiles...)
	}
	return header
}
