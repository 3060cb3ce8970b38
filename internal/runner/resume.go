package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"time"

	"trapstreet/internal/config"
	"trapstreet/internal/workspace"
)

// earlier is a stored run, with the state that it was left in.
type earlier struct {
	workspace.Run
	header   workspace.Header
	plan     workspace.Plan
	finished bool
}

func readEarlier(stored workspace.Run) (earlier, error) {
	e := earlier{Run: stored, finished: stored.Finished()}
	var err error
	if e.header, err = stored.Header(); err == nil {
		e.plan, err = stored.Plan()
	}
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("run %s has no record of its steps; the Python tool keeps none\nstart a new run", stored.ID)
	}
	return e, err
}

func (p *pair) resume(ctx context.Context) (*Run, error) {
	stored, err := p.runToResume()
	if err != nil {
		return nil, err
	}
	if stored.Finished() && !p.req.RetryFailed {
		return p.alreadyFinished(stored, "add --retry-failed to redo its failed cases")
	}
	old, err := readEarlier(stored)
	if err != nil {
		return nil, err
	}
	pin := &old.header
	if old.finished {
		pin = nil
	}
	if err := p.openTask(ctx, pin); err != nil {
		return nil, err
	}
	selected, err := p.plannedCases(old)
	if err != nil {
		return nil, err
	}
	b, err := p.newBench(ctx, old.header.Settings.Overridden(p.req.Settings), selected)
	if err != nil {
		return nil, err
	}
	if changed := b.solutionSide.changesSince(old.plan.Solution); len(changed) > 0 {
		return nil, fmt.Errorf("cannot resume run %s: the solution has changed (%s)\n"+
			"undo the change to go on, or start a new run without --resume", old.ID, someOf(changed))
	}
	if old.finished {
		return b.retryInNewRun(ctx, old)
	}

	old.header.Run.Resumes++
	run, err := b.open(ctx, stored, old.header)
	if err != nil {
		return nil, err
	}
	if stored.Finished() { // by the process that held it until a moment ago
		run.Close()
		return p.alreadyFinished(stored, "another process finished it")
	}
	if err = run.takeStock(old); err == nil {
		err = run.saveState()
	}
	if err != nil {
		run.Close()
		return nil, err
	}
	return run, nil
}

// runToResume takes the newest unfinished run unless one is named, so that a quick trial in
// between does not hide a long run that was stopped.
func (p *pair) runToResume() (workspace.Run, error) {
	runs := p.workspace.Runs(p.key, p.ref.Alias)
	if p.req.Resume != workspace.Latest {
		if i := slices.IndexFunc(runs, func(run workspace.Run) bool { return run.ID == p.req.Resume }); i >= 0 {
			return runs[i], nil
		}
		return workspace.Run{}, fmt.Errorf("task %q has no run %s\nlist the runs with: tp runs", p.ref.Alias, p.req.Resume)
	}
	runs = slices.DeleteFunc(runs, func(run workspace.Run) bool {
		_, err := run.Header()
		return !run.Finished() && errors.Is(err, fs.ErrNotExist)
	})
	if len(runs) == 0 {
		return workspace.Run{}, fmt.Errorf("there is no run of task %q to resume in %s\nstart one without --resume, or check --workspace",
			p.ref.Alias, config.ShortPath(p.workspace.Root))
	}
	if i := slices.IndexFunc(runs, func(run workspace.Run) bool { return !run.Finished() }); i >= 0 && !p.req.RetryFailed {
		return runs[i], nil
	}
	return runs[0], nil
}

func (p *pair) alreadyFinished(stored workspace.Run, remark string) (*Run, error) {
	p.ui.Note(fmt.Sprintf("run %s has already finished; %s", stored.ID, remark))
	finished, err := stored.Report()
	return &Run{Stored: stored, Report: finished}, err
}

// plannedCases returns the cases that a run began with, as far as the task still has them.
func (p *pair) plannedCases(old earlier) ([]config.Case, error) {
	planned := make(map[string]bool, len(old.plan.Cases))
	for _, id := range old.plan.Cases {
		planned[id] = true
	}
	cases := slices.DeleteFunc(slices.Clone(p.task.Cases), func(c config.Case) bool { return !planned[c.ID] })
	if !p.req.Selection.isAll() {
		asked, err := p.req.Selection.apply(p.task)
		if err != nil {
			return nil, err
		}
		if !slices.Equal(ids(asked), ids(cases)) {
			return nil, fmt.Errorf("run %s selected other cases, and a resumed run keeps its selection\nleave out --tag, --case and --limit", old.ID)
		}
	}
	if len(cases) == 0 {
		return nil, fmt.Errorf("the task no longer has any case of run %s\nstart a new run", old.ID)
	}
	if gone := len(old.plan.Cases) - len(cases); gone > 0 {
		p.ui.Warn(fmt.Sprintf("the task no longer has %d of the run's cases; they are left out", gone))
	}
	return cases, nil
}

// takeStock decides which recorded steps still stand.
func (r *Run) takeStock(old earlier) error {
	var otherInputs []string
	changes := r.taskSide.changesSince(old.plan.Task)
	for _, c := range r.cases {
		if solved, ok := r.progress.Solved[c.ID]; ok && solved.Given != r.hasher.Listing(c.Inputs) {
			otherInputs = append(otherInputs, c.ID)
		}
		if judged, ok := r.progress.Judged[c.ID]; ok && judged.Given != r.hasher.Listing(c.Expected) {
			changes = append(changes, "expected files of "+c.ID)
		}
	}
	if len(otherInputs) > 0 {
		return inputsChanged("resume", old.ID, otherInputs)
	}
	if len(changes) > 0 {
		r.ui.Note("the task has changed (" + someOf(changes) + "); the answers are kept and judged again")
		if err := r.note(workspace.Entry{Event: workspace.RejudgeAll}); err != nil {
			return err
		}
	}
	if len(changes) > 0 || r.Header.Run.CasesTotal != len(r.task.Cases) {
		r.describeTask(&r.Header)
	}
	for _, c := range r.cases {
		if err := r.restore(c.ID); err != nil {
			return err
		}
	}
	return nil
}

func inputsChanged(verb, runID string, caseIDs []string) error {
	return fmt.Errorf("cannot %s run %s: the inputs of %s have changed, so its answers are to other questions\n"+
		"undo the change, or start a new run", verb, runID, someOf(caseIDs))
}

// restore reads back what a case's finished steps left, and takes back those that must be redone.
func (r *Run) restore(id string) error {
	solved, ok := r.progress.Solved[id]
	if !ok {
		return nil
	}
	judged, isJudged := r.progress.Judged[id]
	switch {
	case !isWhole(r.Stored.Solution(id), solved):
		r.ui.Warn(fmt.Sprintf("the stored answer to case %s is damaged or missing, so it runs again", id))
		return r.note(workspace.Entry{Event: workspace.RetrySolution, Case: id})
	case r.req.RetryFailed && solved.ExitCode != 0:
		return r.note(workspace.Entry{Event: workspace.RetrySolution, Case: id})
	case r.req.RetryFailed && isJudged && judged.ExitCode != 0:
		if err := r.note(workspace.Entry{Event: workspace.RetryJudge, Case: id}); err != nil {
			return err
		}
	case isJudged && judged.ExitCode == 0:
		var err error
		if r.metrics[id], err = readMetrics(r.Stored.Judge(id)); err != nil {
			delete(r.progress.Judged, id)
		}
	}
	r.failedFast = r.failedFast || solved.ExitCode != 0 && r.failsFast()
	return r.Stored.Solution(id).WriteMeta(solved.Meta)
}

func isWhole(step workspace.Step, entry workspace.Entry) bool {
	info, err := os.Stat(step.Stdout())
	return err == nil && info.Size() >= entry.StdoutBytes
}

// retryInNewRun redoes the failures of a finished run, whose report is never rewritten.
func (b *bench) retryInNewRun(ctx context.Context, old earlier) (*Run, error) {
	finished, err := old.Report()
	if err != nil {
		return nil, err
	}
	progress, err := old.Progress()
	if err != nil {
		return nil, err
	}
	failures := len(b.cases) > len(finished.Cases) || finished.GraderFailed()
	for _, c := range finished.Cases {
		failures = failures || c.ExitCode != 0 || c.JudgeFailed()
	}
	if !failures {
		return b.alreadyFinished(old.Run, "nothing in it failed")
	}
	header := old.header
	header.Started, header.Run.Resumes = time.Now(), 0
	header.Run.Source, header.Run.Retries = old.ID, finished.Run.Retries
	header.Run.Origin = cmp.Or(finished.Run.Origin, old.ID)
	return b.begin(ctx, header, func(run *Run) error {
		if err := run.takeOver(old.Run, progress); err != nil {
			return err
		}
		return run.takeStock(old)
	})
}

// takeOver copies another run's finished steps into this one.
func (r *Run) takeOver(source workspace.Run, progress *workspace.Progress) error {
	for _, c := range r.cases {
		if solved, ok := progress.Solved[c.ID]; ok {
			if err := source.Solution(c.ID).CopyTo(r.Stored.Solution(c.ID)); err != nil {
				return err
			}
			if err := r.note(solved); err != nil {
				return err
			}
		}
		if judged, ok := progress.Judged[c.ID]; ok {
			if err := source.Judge(c.ID).CopyTo(r.Stored.Judge(c.ID)); err != nil {
				return err
			}
			if err := r.note(judged); err != nil {
				return err
			}
		}
	}
	return nil
}
