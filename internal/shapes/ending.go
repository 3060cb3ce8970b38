package shapes

import (
	"cmp"
	"strings"

	"trapstreet/internal/base/lazyregexp"
	"trapstreet/internal/provider/llm"
	"trapstreet/internal/report"
)

// Exit is what a shape left of a case.
type Exit struct {
	Code int
	// Start and End are those of its stderr.
	Start, End string
	// Blank is set when it printed no answer.
	Blank bool
}

// Ending is what a shape's exit says of its model, for a run that may have no proxy to tell.
type Ending struct {
	// Unasked says why the case was never put to the model.
	Unasked    string
	Unanswered report.Unanswered
	Trouble    *report.CallError
}

// ownError returns the message of an error of the shape's own, which tp prints last.
func (e Exit) ownError() (message string, has bool) {
	match := lastError.FindStringSubmatch(e.End)
	if match == nil {
		return "", false
	}
	return strings.ReplaceAll(match[1], "\n  ", "\n"), true
}

var lastError = lazyregexp.New(`(?:^|\n)error: (.*(?:\n  .*)*)\n$`)

// Ending implements Shape. The exit code is the program's, unless the shape could not start that.
func (p *Command) Ending(exit Exit) Ending {
	if message, isOwn := exit.ownError(); isOwn && exit.Code == ExitConfiguration {
		return Ending{Unasked: message}
	}
	return Ending{}
}

// Ending implements Shape.
func (a *Agent) Ending(exit Exit) Ending { return endingByCode(exit) }

// Ending implements Shape.
func (d *Direct) Ending(exit Exit) Ending {
	message, _ := exit.ownError()
	firstLine, _, _ := strings.Cut(exit.Start, "\n")
	switch {
	case exit.Code == 0 && exit.Blank:
		return Ending{Unanswered: report.Empty}
	case exit.Code == ExitProvider && strings.HasPrefix(message, llm.ErrTooLong.Error()):
		return Ending{Unanswered: report.TooLong}
	case exit.Code == ExitDeadline && strings.HasPrefix(firstLine, retryMark):
		return Ending{Trouble: &report.CallError{Kind: report.Outage, Message: strings.TrimPrefix(firstLine, retryMark)}}
	default:
		return endingByCode(exit)
	}
}

// retryMark starts the line in which Direct says that it asks again.
const retryMark = "retry: "

func endingByCode(exit Exit) Ending {
	message, _ := exit.ownError()
	switch exit.Code {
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
