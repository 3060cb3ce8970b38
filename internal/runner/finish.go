package runner

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"trapstreet/internal/base/filehash"
	"trapstreet/internal/base/words"
	"trapstreet/internal/report"
	"trapstreet/internal/task"
	"trapstreet/internal/workspace"
)

// maxChangedFiles keeps a solution that litters every case from swelling the report.
const maxChangedFiles = 100

// finish makes the run's report from its scored cases, and saves it.
func (r *Run) finish(result *report.Report, version string, warn func(string)) error {
	header, progress := r.Header, r.journal.Progress()
	result.Provenance, result.Profile, result.Machine = header.Provenance, header.Profile, header.Machine
	result.SolutionName, result.TrapVersion, result.Run = report.Text(header.SolutionName), version, header.Run
	result.StartedAt = report.Timestamp(cmp.Or(header.FirstStarted, header.Started))
	result.Run.Retries += progress.Retries
	result.Run.TaskCode, result.Run.TaskCases = filehash.Value(r.plan.TaskCode), hashCases(result.Cases, progress)
	describePrices(&result.Run, progress, warn)
	if result.GraderFailed() {
		warn(r.plan.Scorer.ExplainGrader(r.Dir, result))
	}
	if changed := task.ChangedFiles(r.plan.Sources.Task, r.plan.Cases); len(changed) > 0 {
		result.Run.ChangedFiles = changed[:min(len(changed), maxChangedFiles)]
		warn("the task's files changed during the run: " + words.Some(changed) +
			"\na solution should write only to its outputs; restore them before the next run")
	}
	result.FinishedAt = report.Timestamp(time.Now())
	result.Summarize(result.Run.CasesTotal)
	r.journal.ReleaseReserve()
	if err := r.Dir.SaveReport(result); err != nil {
		return err
	}
	r.Report = result
	if i := slices.IndexFunc(result.Cases, report.CaseResult.JudgeFailed); i >= 0 {
		first := result.Cases[i]
		warn(fmt.Sprintf("the judge failed on %d of %d cases\non %s it %s", result.Summary.JudgeFailures,
			len(result.Cases), first.ID, r.Dir.Judge(first.ID).ExplainFailure(*first.JudgeExitCode)))
	}
	return nil
}

func hashCases(results []report.CaseResult, progress *workspace.Progress) string {
	given := make([]string, 0, 3*len(results))
	for _, c := range results {
		given = append(given, c.ID, progress.Solved[c.ID].Given, progress.Judged[c.ID].Given)
	}
	return filehash.Value(given)
}
