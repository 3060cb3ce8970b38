package runner

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"trapstreet/internal/base/filehash"
	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/paths"
	"trapstreet/internal/base/words"
	"trapstreet/internal/env/proc"
	"trapstreet/internal/report"
	"trapstreet/internal/workspace"
)

// maxChangedFiles keeps a solution that litters every case from swelling the report.
const maxChangedFiles = 100

// finish grades the run and writes its report.
func (r *Run) finish(ctx context.Context, procs *proc.Supervisor) error {
	result := &report.Report{
		Provenance: r.Header.Provenance, Cases: r.finishedCases(), Profile: r.Header.Profile,
		StartedAt:    report.Timestamp(cmp.Or(r.Header.FirstStarted, r.Header.Started)),
		SolutionName: report.Text(r.Header.SolutionName),
		TrapVersion:  r.req.Version, Machine: r.Header.Machine, Run: r.Header.Run,
	}
	result.Run.Retries += r.progress.Retries
	r.describePrices(&result.Run)
	result.Run.TaskCode, result.Run.TaskCases = hashOf(r.taskPrint()), r.hashCases(result.Cases)
	if r.task.Grader != nil && result.Run.Shard == nil {
		if err := r.grade(ctx, procs, result); err != nil {
			return err
		}
	}
	if changed := changedFiles(r.task, r.cases); len(changed) > 0 {
		result.Run.ChangedFiles = changed[:min(len(changed), maxChangedFiles)]
		r.ui.Warn("the task's files changed during the run: " + words.Some(changed) +
			"\na solution should write only to its outputs; restore them before the next run")
	}
	result.FinishedAt = report.Timestamp(time.Now())
	result.Summarize(result.Run.CasesTotal)

	r.journal.ReleaseReserve()
	if err := r.Stored.SaveReport(result); err != nil {
		return err
	}
	r.Report = result
	r.warnOfJudges()
	return nil
}

func (r *Run) hashCases(results []report.CaseResult) string {
	given := make([]string, 0, 3*len(results))
	for _, c := range results {
		given = append(given, c.ID, r.progress.Solved[c.ID].Given, r.progress.Judged[c.ID].Given)
	}
	return hashOf(given)
}

func (r *Run) grade(ctx context.Context, procs *proc.Supervisor, result *report.Report) error {
	list, step := jsonval.Of(result.Cases), r.Stored.Grader()
	given := filehash.Bytes(list)
	if earlier := r.progress.Graded; earlier != nil && earlier.Given == given && earlier.ExitCode == 0 {
		if metrics, err := readMetrics(step); err == nil {
			result.GraderMetrics, result.GraderExitCode = metrics, new(0)
			return nil
		}
	}
	verdict, err := r.scorer.Grade(ctx, procs, r.Stored, list)
	if err != nil {
		return err
	}
	result.GraderMetrics, result.GraderExitCode = verdict.Metrics, &verdict.ExitCode
	if verdict.ExitCode != 0 {
		message := "the grader " + ExplainFailure(step, verdict.ExitCode)
		if !r.scorer.passesWhole(list) {
			message += fmt.Sprintf("\nthe results are too big for %s, which only Python and Node graders then get;"+
				" any other must read the file named by %s", r.task.Grader.ManifestVar, manifestFileVar)
		}
		r.ui.Warn(message + "\nits output is in " + paths.Short(string(step)))
	}
	return r.record(step, verdict.entry(workspace.Graded, "", given))
}

func (r *Run) warnOfJudges() {
	if i := slices.IndexFunc(r.Report.Cases, report.CaseResult.JudgeFailed); i >= 0 {
		first := r.Report.Cases[i]
		r.ui.Warn(fmt.Sprintf("the judge failed on %d of %d cases\non %s it %s", r.Report.Summary.JudgeFailures,
			len(r.Report.Cases), first.ID, ExplainFailure(r.Stored.Judge(first.ID), *first.JudgeExitCode)))
	}
}
