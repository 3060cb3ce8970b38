package runner

import (
	"trapstreet/internal/report"
	"trapstreet/internal/task"
)

// Observer hears how the runs of a batch go, from any goroutine. It must not keep them waiting.
type Observer interface {
	// Began is called for each run that has work to do, before any case.
	Began(*Run)
	CaseEnded(*Run, report.CaseResult)
	// CaseStands follows, once it is certain that the case saw no edit of the solution or the task, which would take it back.
	CaseStands(*Run, report.CaseResult)
	// Finished is called once the run has its Report.
	Finished(*Run)
}

// OnCase is an Observer of the cases alone.
type OnCase func(*Run, report.CaseResult)

// Began implements Observer.
func (OnCase) Began(*Run) {}

// CaseEnded implements Observer.
func (hear OnCase) CaseEnded(r *Run, c report.CaseResult) { hear(r, c) }

// CaseStands implements Observer.
func (OnCase) CaseStands(*Run, report.CaseResult) {}

// Finished implements Observer.
func (OnCase) Finished(*Run) {}

// SoFar is the report of a run that has yet to go on.
func (r *Run) SoFar() *report.Report {
	set := r.answers()
	soFar := r.Header.Report()
	soFar.Cases = set.Results()
	return soFar
}

// Selected lists the ids of the cases that the run is to have.
func (r *Run) Selected() []string { return task.IDs(r.plan.Cases) }

// IsLiveByDefault reports whether its trap.yaml asks for its progress to be sent.
func (r *Run) IsLiveByDefault() bool { return r.plan.Sources.Solution.Live }

// WasMasked reports whether a key has been taken out of a case's answer.
func (r *Run) WasMasked(caseID string) bool {
	solved, _ := r.journal.Steps(caseID)
	return solved.WasMasked
}
