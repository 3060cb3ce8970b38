package solvers

import (
	"cmp"
	"strings"

	"trapstreet/internal/base/lazyregexp"
	"trapstreet/internal/env/proc"
	"trapstreet/internal/report"
	"trapstreet/internal/workspace"
)

// exit is what a shape left of a case.
type exit struct {
	Code int
	// Start and End are those of its stderr.
	Start, End string
	// Blank is set when it printed no answer.
	Blank bool
}

func exitOf(result proc.Result, step workspace.Step) exit {
	e := exit{Code: result.ExitCode, Blank: result.StdoutBytes <= int64(len("\n"))}
	if e.Code != 0 {
		e.Start = workspace.Head(step.Stderr(), 4<<10).Text
		e.End = workspace.Tail(step.Stderr(), 4<<10).Text
	}
	return e
}

// Ending is what a shape's exit says of its model, for a run that may have no proxy to tell.
type Ending struct {
	// Unasked says why the case was never put to the model.
	Unasked    string
	Unanswered report.Unanswered
	Trouble    *report.CallError
	// Fault is set where that trouble was not a provider's, and no proxy has seen it.
	Fault string
}

// ownError returns the message of an error of the shape's own, which tp prints last.
func (e exit) ownError() (message string, has bool) {
	match := lastError.FindStringSubmatch(e.End)
	if match == nil {
		return "", false
	}
	return strings.ReplaceAll(match[1], "\n  ", "\n"), true
}

var lastError = lazyregexp.New(`(?:^|\n)error: (.*(?:\n  .*)*)\n$`)

func endingByCode(e exit) Ending {
	message, _ := e.ownError()
	switch e.Code {
	case ExitRefused:
		return Ending{Unanswered: report.Refused}
	case ExitCutOff:
		return Ending{Unanswered: report.CutOff}
	case ExitProvider:
		return Ending{Trouble: &report.CallError{Kind: report.Rejected, Message: message}}
	case ExitConfiguration:
		return Ending{Unasked: cmp.Or(message, "it exited 24")}
	default:
		return Ending{}
	}
}
