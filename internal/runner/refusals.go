package runner

import (
	"fmt"
	"sync"

	"trapstreet/internal/base/lazyregexp"
	"trapstreet/internal/report"
	"trapstreet/internal/score"
	"trapstreet/internal/task"
	"trapstreet/internal/workspace"
)

// mostRefusals is how many cases in a row may be refused alike.
const mostRefusals = 5

// Refused ends a variant whose every further case would fail in the same way.
type Refused struct {
	Solution string
	Cases    int
	// OfJudge is set when the calls were the judge's.
	OfJudge bool
	// By names who refused them.
	By string
	report.CallError
}

// neverAsked is the Kind of a Refused whose cases a built-in solution could not put to its model.
const neverAsked report.CallErrorKind = "never asked"

func (e Refused) Error() string {
	what := fmt.Sprintf("%d cases in a row failed, as the %s refused their calls", e.Cases, e.By)
	switch {
	case e.Kind == neverAsked:
		what = "no case could be put to the model"
	case e.OfJudge:
		what = fmt.Sprintf("the judge failed on %d cases in a row, as the provider refused its calls; the answers are kept", e.Cases)
	}
	return fmt.Sprintf("%s: %s\n%s", e.Solution, what, e.Message)
}

// refusals counts them for one variant, over all its repeats.
type refusals struct {
	mu       sync.Mutex
	ended    sync.Cond
	underWay int
	streak   Refused
	// anyRan is set once a case has got through. What a built-in solution cannot ask is then that case's own matter.
	anyRan bool
}

func newRefusals() *refusals {
	f := &refusals{}
	f.ended.L = &f.mu
	return f
}

// around does a case's steps, unless the variant is to stop.
func (f *refusals) around(r *Run, c task.Case, steps func() error) error {
	if err := f.admit(); err != nil {
		return err
	}
	err := steps()
	f.mu.Lock()
	defer f.mu.Unlock()
	defer f.ended.Broadcast()
	f.underWay--
	if err != nil {
		return err
	}
	f.count(r, c.ID)
	return f.verdict()
}

// admit first lets the cases under way end, as a refusal comes back sooner than the answer that would break its streak.
func (f *refusals) admit() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	for f.streak.Cases >= mostRefusals && f.underWay > 0 {
		f.ended.Wait()
	}
	if err := f.verdict(); err != nil {
		return err
	}
	f.underWay++
	return nil
}

func (f *refusals) verdict() error {
	if f.streak.Cases >= mostRefusals && f.underWay == 0 {
		return score.Halt{Cause: f.streak}
	}
	return nil
}

func (f *refusals) count(r *Run, caseID string) {
	event, refusal := r.refusal(caseID)
	if why, wasNot := r.unasked.Load(caseID); wasNot {
		if f.anyRan {
			return
		}
		refusal = &report.CallError{Kind: neverAsked, Message: why.(string)}
	}
	switch {
	case refusal == nil:
		f.streak = Refused{}
		f.anyRan = true
	case f.streak.Cases > 0 && areAlike(f.streak.CallError, *refusal):
		f.streak.Cases++
	default:
		f.streak = Refused{Solution: r.Header.Run.Solution, Cases: 1, OfJudge: event == workspace.JudgeNotRun, CallError: *refusal}
		result, _ := r.result(caseID)
		f.streak.By = report.WhoFailed([]report.CaseResult{result})
	}
}

// changingWord is such as a request's id, or a count of tokens.
var changingWord = lazyregexp.New(`\S*\d\S*`)

func areAlike(a, b report.CallError) bool {
	sameWords := changingWord.ReplaceAllString(a.Message, "") == changingWord.ReplaceAllString(b.Message, "")
	return a.Kind == b.Kind && (a.Kind == report.Denied || sameWords)
}

// refusal returns the one that a case failed on, if any, and the event that takes its step back.
func (r *Run) refusal(caseID string) (workspace.Event, *report.CallError) {
	result, _ := r.result(caseID)
	solved, judged := r.journal.Steps(caseID)
	wasRefused := func(step workspace.Entry) bool {
		return result.Fault != "" && step.CallError != nil && step.CallError.Kind != report.Outage
	}
	switch {
	case wasRefused(solved):
		return workspace.SolutionNotRun, solved.CallError
	case wasRefused(judged):
		return workspace.JudgeNotRun, judged.CallError
	default:
		return "", nil
	}
}

// takeBackRefused makes the cases that failed on a refusal count as not run.
func (r *Run) takeBackRefused() error {
	for _, c := range r.plan.Cases {
		event, refusal := r.refusal(c.ID)
		if refusal == nil {
			continue
		}
		if err := r.journal.Append(workspace.Entry{Event: event, Case: c.ID}); err != nil {
			return err
		}
	}
	return nil
}
