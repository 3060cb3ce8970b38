package replies

import (
	"bytes"
	"strings"

	"trapstreet/internal/base/words"
	"trapstreet/internal/report"
)

// Outcome is how a call ended.
type Outcome struct {
	// Trouble is empty when the call succeeded: it reached the model, and the model's own doing ended it.
	Trouble report.CallErrorKind
	// Unanswered says why a call that succeeded has no whole answer all the same.
	Unanswered report.Unanswered
	// Words explain either. Those of trouble follow the provider's name in a sentence.
	Words string
	// MayPass is set for trouble that asking again could get past.
	MayPass bool
	// Abandoned is set for the trouble of a call whose caller left before the model had stopped.
	Abandoned bool
	// Deferred is set for that of a placeholder, whose answer is to be fetched by another call.
	Deferred bool
}

// Succeeded reports whether the call counts as the model's own work.
func (o Outcome) Succeeded() bool { return o.Trouble == "" }

// Outage is the outcome of a call that the provider did not see through.
func Outage(text string) Outcome { return Outcome{Trouble: report.Outage, Words: text, MayPass: true} }

// Abandoned is that of a call which its caller did not see through.
var Abandoned = Outcome{Trouble: report.Outage, Words: "had not answered when the call was given up", Abandoned: true}

// End is how the body of a reply came to an end.
type End int

// The ends.
const (
	// Closed is the provider's ending it in good order.
	Closed End = iota
	Broken
	// Left is the caller's reading no further.
	Left
)

// Outcome says how the call ended whose reply, of a 2xx status, this was. It succeeded only if the reply
// is whole, is well formed, and ends in a way that is known to be the model's own.
func (r *Reader) Outcome(end End) Outcome {
	if inside := r.reportedError(); inside != nil {
		return insideSuccess(inside).outcome("reported an error")
	}
	switch {
	case r.unknown != "":
		outcome := Outage("ended its answer with the reason " + quoted(r.unknown))
		outcome.MayPass = !lasting[strings.ToLower(r.unknown)]
		return outcome
	case end == Broken:
		return Outage("lost the connection during a reply")
	case end == Left && !r.IsOver() && (r.isJSON || !r.stopped):
		return Abandoned
	case len(r.start) == 0:
		return Outage("sent a reply with nothing in it")
	case r.api == nil && r.start[0] != '{' && !r.isStream && !isHTML(r.start): // such as speech, or "[Music] hello"
		return Outcome{}
	case r.badEvent || end == Closed && !r.isWellFormed():
		return Outage("sent a reply that is not well formed: " + quoted(string(r.start)))
	case r.api == nil:
		return Outcome{}
	case !r.stopped && r.isJSON && r.deferred:
		return Outcome{Trouble: report.Outage, Words: "had not finished a request that ran in the background", Deferred: true}
	case !r.stopped && !r.namesNoEndings():
		return Outage("sent no finished answer: " + quoted(string(r.start)))
	case r.unanswered != "":
		return Outcome{Unanswered: r.unanswered, Words: r.reason}
	case !r.hasAnswer:
		return Outcome{Unanswered: report.Empty}
	default:
		return Outcome{}
	}
}

// namesNoEndings recognises a small server that leaves the reason out altogether. Only for one JSON
// value with an answer in it is that proof of a whole reply; a stream can be cut between any two events.
func (r *Reader) namesNoEndings() bool {
	return r.isJSON && (r.hasAnswer || r.unanswered != "") && !r.unfinished && !r.api.omitsNull
}

// ReportsError reports whether the reply holds an error in place of an answer, or after a part of one.
func (r *Reader) ReportsError() bool { return r.reportedError() != nil }

func isHTML(start []byte) bool { return bytes.HasPrefix(start, []byte("<")) }

func quoted(text string) string {
	return "`" + words.Short(strings.Join(strings.Fields(strings.ToValidUTF8(text, "")), " "), 120) + "`"
}
