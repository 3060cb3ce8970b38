package runner

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"

	"trapstreet/internal/base/filehash"
	"trapstreet/internal/base/parallel"
	"trapstreet/internal/base/paths"
	"trapstreet/internal/report"
	"trapstreet/internal/runner/plan"
	"trapstreet/internal/task"
	"trapstreet/internal/workspace"
)

// sourceRun is a finished run whose answers a new one takes over, and names in run.source.
// Its report is all that it must have.
type sourceRun struct {
	dir    workspace.RunDir
	report *report.Report
	// The rest is empty for a run that is stateless: one without its .state folder.
	stateless bool
	progress  *workspace.Progress
	header    workspace.Header
	record    workspace.PlanRecord
}

func readSourceRun(dir workspace.RunDir) (source sourceRun, err error) {
	source.dir = dir
	source.progress, _ = dir.Progress()
	source.header, _ = dir.Header()
	source.record, _ = dir.PlanRecord()
	source.stateless = source.progress == nil
	if source.stateless {
		source.progress = workspace.NewProgress()
	}
	source.report, err = dir.Report()
	return source, err
}

// copyAnswers takes over a source's answers with their cost, and its judges' results if they are
// wanted. It refuses answers to inputs that have changed; the verb says what cannot be done then.
func (r *Run) copyAnswers(source sourceRun, verb string, withScores bool) error {
	results := make(map[string]report.CaseResult, len(source.report.Cases))
	for _, result := range source.report.Cases {
		results[result.ID] = result
	}
	if err := checkInputs(r.plan.Cases, source.progress, verb, source.dir.ID); err != nil {
		return err
	}
	needs := r.plan.Scorer.NeedsOfAny()
	isForProgram := needs.TaskCode || needs.Processor
	return parallel.Do(len(r.plan.Cases), runtime.GOMAXPROCS(0), func(i int) error {
		c := r.plan.Cases[i]
		result, answered := results[c.ID]
		if !answered {
			return nil
		}
		solved, judged := source.steps(result)
		if len(solved.Given) < filehash.Length { // or it has just been checked
			solved.Given = c.Inputs.Hash()
		}
		if err := r.copyAnswer(source.dir, solved, isForProgram); err != nil {
			return err
		}
		if !withScores || result.JudgeExitCode == nil {
			return nil
		}
		if now := c.Expected.Hash(); strings.HasPrefix(now, judged.Given) {
			judged.Given = now
		}
		if err := source.dir.Judge(c.ID).CopyTo(r.Dir.Judge(c.ID), isForProgram); err != nil {
			return err
		}
		return r.journal.Append(judged)
	})
}

// steps returns a result's two entries. Its journal has what the report leaves out, such as trouble that full marks made harmless.
func (s sourceRun) steps(result report.CaseResult) (solved, judged workspace.Entry) {
	solved = s.progress.Solved[result.ID]
	judged = s.progress.Judged[result.ID]
	solved.Event, solved.Case = workspace.Solved, result.ID
	solved.Meta = workspace.Meta{ExitCode: result.ExitCode, Duration: result.Duration}
	solved.Carried = result.Cost
	solved.Waited = result.Waited
	solved.Limit = result.Limit
	solved.Latency = result.Latency
	solved.Unanswered = cmp.Or(solved.Unanswered, result.Unanswered)
	judged.Event, judged.Case = workspace.Judged, result.ID
	judged.ExitCode = *cmp.Or(result.JudgeExitCode, new(0))
	judged.Metrics, judged.Carried = result.Metrics, result.JudgeCost
	switch {
	case !s.stateless:
	case result.ExitCode == 0 && result.JudgeFailed():
		judged.Fault = result.Fault
	default:
		solved.Fault = result.Fault
	}
	return solved, judged
}

func (r *Run) copyAnswer(source workspace.RunDir, solved workspace.Entry, isForProgram bool) error {
	from := source.Solution(solved.Case)
	to := r.Dir.Solution(solved.Case)
	if !paths.Exists(from.Stdout()) {
		return fmt.Errorf("%s is missing, and with it the answer to case %s\n"+
			"the run's whole folder is needed, not its report alone", paths.Short(from.Stdout()), solved.Case)
	}
	if err := from.CopyTo(to, isForProgram); err != nil {
		return err
	}
	if err := os.MkdirAll(to.Outputs(), 0o777); err != nil { // an archive keeps no empty folder
		return err
	}
	if !paths.Exists(to.Meta()) {
		if err := to.WriteMeta(solved.Meta); err != nil {
			return err
		}
	}
	return r.journal.Append(solved)
}

// planScoring plans to score the answers of finished runs, to the cases that the task still has.
func (b *Batch) planScoring(ctx context.Context, s plan.Sources, settings workspace.Settings, sources ...sourceRun) (*plan.Plan, error) {
	answered := map[string]bool{}
	for _, source := range sources {
		for _, c := range source.report.Cases {
			answered[c.ID] = true
		}
	}
	cases := slices.DeleteFunc(slices.Clone(s.Task.Cases), func(c task.Case) bool { return !answered[c.ID] })
	if len(cases) == 0 {
		return nil, fmt.Errorf("the task has none of the cases of run %s\ncheck --task", sources[0].dir.ID)
	}
	settings = settings.Overridden(b.req.Settings)
	settings.Gate, settings.UntilDecided = b.req.Settings.Gate, nil // the source's were for its own scores
	p, err := b.planner.ForScoring(ctx, s, settings, cases)
	if err != nil {
		return nil, err
	}
	return p.Continuing(sources[0].record), nil
}
