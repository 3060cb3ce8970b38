package runner

import (
	"sync"

	"trapstreet/internal/report"
	"trapstreet/internal/runner/plan"
	"trapstreet/internal/score"
	"trapstreet/internal/workspace"
)

// Run is one run of a solution on a task.
type Run struct {
	Dir    workspace.RunDir
	Header workspace.Header
	// Argument is the solution as the user named it.
	Argument string
	// Report is set once the run has finished.
	Report *report.Report

	// These are nil for a run that had finished before this command.
	plan    *plan.Plan
	journal *workspace.Journal
	// unasked has, by their ids, why a built-in solution could not put cases to its model.
	unasked sync.Map
	images  imageNotes
	width   *width
}

func (r *Run) close() {
	if r.journal != nil {
		r.journal.Close()
	}
}

// result is how a case stands so far, if it has an answer.
func (r *Run) result(caseID string) (_ report.CaseResult, isSolved bool) {
	return r.journal.Result(caseID, r.Header.Run.Direction != report.LowerIsBetter)
}

// answers is the run as the scoring loop sees it.
func (r *Run) answers() score.Set {
	return score.Set{Scorer: r.plan.Scorer, Journal: r.journal, Cases: r.plan.Cases, Round: r.Header.Run.Repeat, Ungraded: r.Header.Run.Shard != nil}
}
