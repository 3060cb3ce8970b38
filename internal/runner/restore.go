package runner

import (
	"fmt"
	"os"

	"trapstreet/internal/base/words"
	"trapstreet/internal/workspace"
)

// takeStock decides which recorded steps still stand.
func (r *Run) takeStock(old earlier) error {
	var otherInputs []string
	changes := append(r.taskSide.changesSince(old.plan.Task), r.otherExpected()...)
	for _, c := range r.cases {
		if solved, ok := r.progress.Solved[c.ID]; ok && solved.Given != r.hasher.Listing(c.Inputs) {
			otherInputs = append(otherInputs, c.ID)
		}
	}
	if len(otherInputs) > 0 {
		return inputsChanged("resume", old.ID, otherInputs)
	}
	if err := r.judgeAgainIf(changes); err != nil {
		return err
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

// otherExpected names the expected files that are no longer those that a verdict was given on.
func (r *Run) otherExpected() (changes []string) {
	for _, c := range r.cases {
		if judged, ok := r.progress.Judged[c.ID]; ok && judged.Given != r.hasher.Listing(c.Expected) {
			changes = append(changes, "expected files of "+c.ID)
		}
	}
	return changes
}

func (r *Run) judgeAgainIf(changes []string) error {
	if len(changes) == 0 {
		return nil
	}
	r.ui.Note("the task has changed (" + words.Some(changes) + "); the answers are kept and judged again")
	return r.note(workspace.Entry{Event: workspace.RejudgeAll})
}

func inputsChanged(verb, runID string, caseIDs []string) error {
	return fmt.Errorf("cannot %s run %s: the inputs of %s have changed, so its answers are to other questions\n"+
		"undo the change, or start a new run", verb, runID, words.Some(caseIDs))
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
