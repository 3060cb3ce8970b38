package runner

import (
	"cmp"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"trapstreet/internal/base/filehash"
	"trapstreet/internal/base/words"
	"trapstreet/internal/runner/plan"
	"trapstreet/internal/score"
	"trapstreet/internal/task"
	"trapstreet/internal/workspace"
)

// restPerLook keeps looking at many files to a hundredth of a run's time. With few, every case ends with a look.
const restPerLook = 100

// lookEvery is the pause between looks while a case runs.
const lookEvery = 50 * time.Millisecond

// Edited ends a variant whose solution or task was changed while it ran.
type Edited struct {
	Files []string
	// OfTask is set when they are all the task's.
	OfTask bool
}

func (e Edited) Error() string {
	side := "solution"
	if e.OfTask {
		side = "task"
	}
	return fmt.Sprintf("the %s changed during the run (%s), and one run is of one version\n"+
		"the cases that may have seen the change count as not run", side, words.Some(e.Files))
}

// edits keeps the runs of one variant to the version of their solution and task that they began with.
type edits struct {
	mu             sync.Mutex
	solution, task *filehash.Watch
	nextLook       time.Time
	// unconfirmed are the steps that have ended since the files were last seen unchanged.
	unconfirmed []endedSteps
	found       *Edited
	observer    Observer
	// underWay counts the cases that run, and isWatching is set while keepLooking does.
	underWay   atomic.Int64
	isWatching atomic.Bool
}

// endedSteps are a case's, or with no case the grader's. Solved is set when the solution was among them.
type endedSteps struct {
	run    *Run
	caseID string
	solved bool
	// areWhole is set when they have ended the case.
	areWhole bool
}

func newEdits(p *plan.Plan, observer Observer) *edits {
	return &edits{solution: p.WatchSolution(), task: p.WatchTask(), observer: observer}
}

// around does a case's steps, and takes them back if they may have seen an edit.
func (e *edits) around(r *Run, c task.Case, steps func() error) error {
	if err := e.halt(); err != nil {
		return err
	}
	before, _ := r.journal.Steps(c.ID)
	e.underWay.Add(1)
	if e.isWatching.CompareAndSwap(false, true) {
		go e.keepLooking()
	}
	err := steps()
	e.underWay.Add(-1)
	return cmp.Or(err, e.confirm(false, endedSteps{run: r, caseID: c.ID, solved: before.Event == "", areWhole: err == nil}))
}

// keepLooking finds an edit that is undone before any case ends. It ends when no case runs.
func (e *edits) keepLooking() {
	for {
		time.Sleep(lookEvery)
		if e.underWay.Load() > 0 {
			e.glance()
			continue
		}
		e.isWatching.Store(false)
		if e.underWay.Load() == 0 || !e.isWatching.CompareAndSwap(false, true) { // one may just have begun
			return
		}
	}
}

// glance gives a file that is only being written again a moment to become whole.
func (e *edits) glance() {
	e.mu.Lock()
	defer e.mu.Unlock()
	if time.Now().Before(e.nextLook) || e.found != nil {
		return
	}
	if len(e.solution.Changed())+len(e.task.Changed()) > 0 {
		time.Sleep(lookEvery)
	}
	e.look()
}

// beforeReport is the last look at the files of a run.
func (e *edits) beforeReport(r *Run) error { return e.confirm(true, endedSteps{run: r}) }

// atStop looks once more when runs are left unfinished, as an edit may be undone before they are resumed.
func (e *edits) atStop() error {
	err := e.confirm(true)
	if _, isHalt := errors.AsType[score.Halt](err); isHalt {
		return nil
	}
	return err
}

func (e *edits) halt() error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.found == nil {
		return nil
	}
	return score.Halt{Cause: *e.found}
}

// confirm returns a Halt once an edit has been found.
func (e *edits) confirm(mustLook bool, ended ...endedSteps) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.unconfirmed = append(e.unconfirmed, ended...)
	if !mustLook && e.found == nil && time.Now().Before(e.nextLook) {
		return nil
	}
	e.look()
	suspects := e.unconfirmed
	e.unconfirmed = nil
	if e.found == nil {
		return nil
	}
	for _, steps := range suspects {
		if err := steps.takeBack(*e.found); err != nil {
			return err
		}
	}
	return score.Halt{Cause: *e.found}
}

// look keeps what it has found even if that is undone, as the steps under way may have seen it.
func (e *edits) look() {
	began := time.Now()
	ofSolution := e.solution.Changed()
	ofTask := e.task.Changed()
	e.nextLook = time.Now().Add(restPerLook * time.Since(began))
	switch {
	case len(ofSolution) > 0:
		e.found = &Edited{Files: append(ofSolution, ofTask...)}
	case len(ofTask) > 0 && e.found == nil:
		e.found = &Edited{Files: ofTask, OfTask: true}
	case e.found == nil:
		e.letStand()
	}
}

func (e *edits) letStand() {
	for _, steps := range e.unconfirmed {
		if result, isSolved := steps.run.result(steps.caseID); isSolved && steps.areWhole {
			e.observer.CaseStands(steps.run, result)
		}
	}
	e.unconfirmed = nil
}

func (s endedSteps) takeBack(edit Edited) error {
	event := workspace.JudgeNotRun
	switch {
	case s.caseID == "":
		event = workspace.GraderNotRun
	case s.solved && !edit.OfTask:
		event = workspace.SolutionNotRun
	}
	return s.run.journal.Append(workspace.Entry{Event: event, Case: s.caseID})
}
