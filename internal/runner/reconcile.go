package runner

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"trapstreet/internal/base/parallel"
	"trapstreet/internal/base/words"
	"trapstreet/internal/runner/plan"
	"trapstreet/internal/task"
	"trapstreet/internal/workspace"
)

// reconcile decides which of a resumed run's recorded steps still stand, and takes the others back.
func (r *Run) reconcile(old storedRun, retryFailed bool, ui plan.UI) error {
	if err := checkInputs(r.plan.Cases, r.journal.Progress(), "resume", old.dir.ID); err != nil {
		return err
	}
	keepDirection(&r.Header, r.plan)
	changes := append(r.plan.TaskChanges(old.record.Task), r.changedExpected()...)
	if err := r.judgeAgainIf(changes, ui.Note); err != nil {
		return err
	}
	// The files of a case that is still to run may have changed too.
	if len(changes) > 0 || r.Header.Run.CasesTotal != len(r.plan.Sources.Task.Cases) || !r.plan.Provenance.Task.Anchored() {
		describeTask(&r.Header, r.plan)
	}
	if err := r.takeBackRefused(); err != nil {
		return err
	}
	set := r.answers()
	faulty := map[string]bool{}
	for _, result := range set.Results() {
		faulty[result.ID] = result.Fault != ""
	}
	for _, c := range r.plan.Cases {
		if err := r.reconcileCase(c.ID, retryFailed, faulty[c.ID], ui.Warn); err != nil {
			return err
		}
		if err := r.solveAgainIfGone(c, ui.Warn); err != nil {
			return err
		}
	}
	return nil
}

// checkInputs refuses answers to inputs that are no longer the cases' own.
func checkInputs(cases []task.Case, progress *workspace.Progress, verb, runID string) error {
	changed := make([]string, len(cases))
	parallel.OnAllCores(len(cases), func(i int) {
		if given := progress.Solved[cases[i].ID].Given; given != "" && !strings.HasPrefix(cases[i].Inputs.Hash(), given) {
			changed[i] = cases[i].ID
		}
	})
	changed = slices.DeleteFunc(changed, func(id string) bool { return id == "" })
	if len(changed) == 0 {
		return nil
	}
	return fmt.Errorf("cannot %s run %s: the inputs of %s have changed, so its answers are to other questions\n"+
		"undo the change, or start a new run", verb, runID, words.Some(changed))
}

// changedExpected names the expected files that are no longer those that a judge was given.
func (r *Run) changedExpected() (changes []string) {
	for _, c := range r.plan.Cases {
		if r.expectsOtherwise(c) {
			changes = append(changes, "expected files of "+c.ID)
		}
	}
	return changes
}

func (r *Run) expectsOtherwise(c task.Case) bool {
	judged, ok := r.journal.Progress().Judged[c.ID]
	return ok && !strings.HasPrefix(c.Expected.Hash(), judged.Given)
}

// verifyChangedAgain leaves the other cases alone, as each has a verifier of its own.
func (r *Run) verifyChangedAgain(note func(string)) (err error) {
	for _, c := range r.plan.Cases {
		if err == nil && r.expectsOtherwise(c) {
			note("the tests of case " + c.ID + " have changed, so it is verified again")
			err = r.journal.Append(workspace.Entry{Event: workspace.JudgeNotRun, Case: c.ID})
		}
	}
	return err
}

// solveAgainIfGone takes back an answer that is still to be verified, if that answer was the state of a container.
func (r *Run) solveAgainIfGone(c task.Case, warn func(string)) error {
	solved, judged := r.journal.Steps(c.ID)
	if !r.plan.Scorer.Needs(c).Environment || solved.Event == "" || judged.Event != "" || r.plan.Solver == nil {
		return nil
	}
	warn("case " + c.ID + " is still to be verified and its environment is gone, so it runs again")
	return r.journal.Append(workspace.Entry{Event: workspace.SolutionNotRun, Case: c.ID})
}

func (r *Run) judgeAgainIf(changes []string, note func(string)) error {
	if len(changes) == 0 {
		return nil
	}
	if r.plan.Images != nil {
		return r.verifyChangedAgain(note)
	}
	note("the task has changed (" + words.Some(changes) + "); the answers are kept and judged again")
	return r.journal.Append(workspace.Entry{Event: workspace.RejudgeAll})
}

func (r *Run) reconcileCase(id string, retryFailed, hasFault bool, warn func(string)) error {
	progress := r.journal.Progress()
	step := r.Dir.Solution(id)
	solved, ok := progress.Solved[id]
	if !ok {
		return nil
	}
	switch info, err := os.Stat(step.Stdout()); {
	case err != nil || info.Size() < solved.StdoutBytes:
		warn(fmt.Sprintf("the stored answer to case %s is damaged or missing, so it runs again", id))
		return r.journal.Append(workspace.Entry{Event: workspace.RetrySolution, Case: id})
	case solved.HoldsKey: // which this process may not know, and so could not mask
		warn(fmt.Sprintf("the answer to case %s holds a key that was not masked before the run stopped, so it runs again", id))
		return r.journal.Append(workspace.Entry{Event: workspace.SolutionNotRun, Case: id})
	case retryFailed && (solved.ExitCode != 0 || solved.Fault != "" || hasFault && (solved.CallError != nil || solved.WasMasked)):
		return r.journal.Append(workspace.Entry{Event: workspace.RetrySolution, Case: id})
	case retryFailed && (progress.Judged[id].ExitCode != 0 || hasFault):
		if err := r.journal.Append(workspace.Entry{Event: workspace.RetryJudge, Case: id}); err != nil {
			return err
		}
	}
	return step.WriteMeta(solved.Meta)
}
