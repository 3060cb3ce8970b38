package runner

import (
	"fmt"
	"sync/atomic"

	"trapstreet/internal/report"
	"trapstreet/internal/workspace"
)

// mostDenials is how many cases in a row may fail on a key, on credit or on a model's name.
const mostDenials = 5

// denials stops a run whose every further case would fail in the same way.
type denials struct{ inARow atomic.Int64 }

// Denied ends a run whose calls the provider keeps refusing.
type Denied struct{ *report.CallError }

func (e Denied) Error() string {
	return fmt.Sprintf("%d cases in a row failed on a wrong key, a lack of credit or an unknown model\n%s", mostDenials, e.Message)
}

func (d *denials) count(r *Run, result report.CaseResult) error {
	if _, denial := r.denial(result); denial == nil {
		d.inARow.Store(0)
	} else if d.inARow.Add(1) >= mostDenials {
		return Denied{denial}
	}
	return nil
}

// denial returns the refusal that a case failed on, if any, and the event that takes its step back.
// A step that prints the error and exits 0 has failed on it too, if the case then scores nothing.
func (r *Run) denial(result report.CaseResult) (workspace.Event, *report.CallError) {
	solved, judged := r.journal.Steps(result.ID)
	failedOn := func(step workspace.Entry) bool {
		return step.CallError != nil && step.CallError.Kind == report.Denied && result.Fault != ""
	}
	switch {
	case failedOn(solved):
		return workspace.SolutionNotRun, solved.CallError
	case failedOn(judged):
		return workspace.JudgeNotRun, judged.CallError
	default:
		return "", nil
	}
}

// takeBackDenied makes the cases that failed on a refusal count as not run.
func (r *Run) takeBackDenied() error {
	for _, c := range r.plan.Cases {
		result, _ := r.result(c.ID)
		if event, denial := r.denial(result); denial != nil {
			if err := r.journal.Append(workspace.Entry{Event: event, Case: c.ID}); err != nil {
				return err
			}
		}
	}
	return nil
}
