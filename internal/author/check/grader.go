package check

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/report"
	"trapstreet/internal/task"
	"trapstreet/internal/workspace"
)

// probeGrader tells the grader that one case was right, and that the judge or the solution failed on the rest.
func (p *prober) probeGrader(ctx context.Context, all []task.Case) error {
	scoring := func(score float64) report.CaseResult {
		return report.CaseResult{Metrics: p.attempts[right][0].Metrics.With("score", jsonval.Of(score)), JudgeExitCode: new(0)}
	}
	crashed := scoring(0)
	crashed.ExitCode = 1
	run := workspace.RunDir{Dir: filepath.Join(p.dir, "grading")}
	journal, err := run.OpenJournal(ctx)
	if err != nil {
		return err
	}
	defer journal.Close()
	var last report.Report
	grade := func(first, rest report.CaseResult) (result jsonval.Value, failure string, err error) {
		list := append([]report.CaseResult{first}, slices.Repeat([]report.CaseResult{rest}, max(len(all)-1, 1))...)
		for i := range list {
			list[i].ID = all[i%len(all)].ID
			list[i].Duration = 1
		}
		graded, err := p.scorer.Grade(ctx, journal, list)
		if graded.ExitCode != 0 {
			failure = run.Grader().ExplainFailure(graded.ExitCode)
		}
		last = report.Report{Cases: list, GraderMetrics: graded.Metrics}
		return graded.Metrics.Get("score"), failure, err
	}
	allRight, failure, errRight := grade(scoring(1), scoring(1))
	allWrong, _, errWrong := grade(scoring(0), scoring(0))
	oneJudged, failureOnGaps, errOne := grade(scoring(1), report.CaseResult{JudgeExitCode: new(1)})
	last.Summarize(0)
	isCorrected := last.Summary.ScoreSource == report.FromMean
	oneRan, _, errCrashed := grade(scoring(1), crashed)
	asIfAllRight := func(score jsonval.Value) bool {
		return allRight != nil && string(score) == string(allRight) && string(allRight) != string(allWrong)
	}
	switch {
	case failure != "":
		severity := Error
		if p.attempts[right][0].failure != "" { // then the grader never saw the judge's real metrics
			severity = Warning
		}
		p.add(severity, "grader-fails", nil, "the grader fails on ordinary results", "it "+failure)
	case failureOnGaps != "":
		p.add(Warning, "grader-crashes-on-unjudged", nil,
			"the grader crashes when a judge has failed, which leaves the run without a score",
			"count a case whose metrics are null as 0; it "+failureOnGaps)
	case asIfAllRight(oneJudged) && !isCorrected:
		p.add(Error, "grader-drops-unjudged", nil,
			"the grader drops cases whose judge failed, so crashing the judge raises the score",
			"count a case whose metrics are null as 0, or remove the grader to get that mean")
	case asIfAllRight(oneRan):
		p.add(Error, "grader-drops-crashed", nil, "the grader drops cases whose solution failed, so crashing raises the score",
			"count every case, whatever its exit_code, or remove the grader to get that mean")
	case asIfAllRight(oneJudged):
		p.add(Warning, "grader-drops-unjudged", nil,
			"the grader drops cases whose judge failed; tp then scores the run by its own mean, with those cases as 0",
			"count a case whose metrics are null as 0, so that the grader's other numbers are right too")
	}
	return errors.Join(errRight, errWrong, errOne, errCrashed)
}
