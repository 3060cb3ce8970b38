// Package meter runs a step behind the proxy, and journals its calls as they happen.
package meter

import (
	"cmp"
	"context"
	"math"
	"net/http"
	"strings"
	"time"

	"trapstreet/internal/provider/proxy"
	"trapstreet/internal/provider/transcript"
	"trapstreet/internal/report"
	"trapstreet/internal/workspace"
)

// Meter puts the proxy between one program and its providers, and journals its calls.
// The zero Meter meters nothing.
type Meter struct {
	routes *proxy.Routes
	// OnCall, if set, gets every record of a call, the first before it is sent.
	OnCall func(report.Call)
	// Repeat is the run's number in its group, if it is in one.
	Repeat int
	// RecordAs names the program in transcripts. Without it there are none.
	RecordAs string
}

// New meters the calls that take these routes.
func New(routes *proxy.Routes) Meter { return Meter{routes: routes} }

// Unmetered names the providers that the program may reach past the proxy.
func (m Meter) Unmetered() []string {
	if m.routes == nil {
		return nil
	}
	return m.routes.Unmetered
}

// StandIns names the variables in which the program gets a stand-in for a key.
func (m Meter) StandIns() []string {
	if m.routes == nil {
		return nil
	}
	return m.routes.StandIns
}

// Link is a step's way to the proxy. The zero Link is that of a step which is not metered.
type Link struct {
	// Vars, as NAME=value, take the place of the step's own of those names.
	Vars []string
	// Paused, if set, gives the time that the step has waited for its calls' turns so far.
	Paused func() time.Duration
	// Halted, if set, names a limit once the step is to be stopped for passing it.
	Halted func() string
	// Proxy is the address that Vars name.
	Proxy string

	session *proxy.Session
}

// TakeIn gives the step the calls of a program that outlives it, and returns that program's Vars. The secret is the program's for good.
func (l Link) TakeIn(secret string) []string {
	if l.session == nil {
		return nil
	}
	return l.session.TakeIn(secret)
}

// Paced is proxy.Session.Paced, where there is a proxy.
func (l Link) Paced(next http.RoundTripper) http.RoundTripper {
	if l.session == nil {
		return next
	}
	return l.session.Paced(next)
}

// Calls counts the step's calls to models so far.
func (l Link) Calls() int64 {
	if l.session == nil {
		return 0
	}
	return l.session.Calls()
}

// FromNow returns the link for a part of the step, and a function that gives the time which that part has waited for its calls' turns.
func (l Link) FromNow() (_ Link, waited func() time.Duration) {
	if l.session == nil {
		return l, func() time.Duration { return 0 }
	}
	pausedBefore, waitedBefore := l.session.Paused(), l.session.Waited()
	l.Paused = func() time.Duration { return l.session.Paused() - pausedBefore }
	return l, func() time.Duration { return l.session.Waited() - waitedBefore }
}

// During runs a step, journals its calls as entries like spent, and keeps their transcript in the step's
// folder. The entry that it returns is the step's, with how its calls went. A step that had a call refused for the budget's sake has no result.
func (m Meter) During(
	ctx context.Context, journal *workspace.Journal, spent workspace.Entry, dir workspace.Step,
	step func(context.Context, Link) (workspace.Entry, error),
) (workspace.Entry, error) {
	if m.routes == nil {
		return step(ctx, Link{})
	}
	limited, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	record := func(event workspace.Event) func(report.Call) {
		return func(call report.Call) {
			if m.OnCall != nil {
				m.OnCall(call)
			}
			entry := workspace.Entry{Event: event, Case: spent.Case, Call: &call}
			if err := journal.Append(entry); err != nil {
				journal.ReleaseReserve()
				_ = journal.Append(entry)
				abort(err)
			}
		}
	}
	about := proxy.Step{
		Case:      spent.Case,
		Repeat:    m.Repeat,
		AsksAgain: journal.AsksAgain(spent.Event, spent.Case),
		Recorder:  m.recorder(journal.Dir, dir, spent.Case),
	}
	session := m.routes.Open(about, proxy.Observer{Record: record(spent.Event), Void: record(workspace.Voided), Abort: abort})
	entry, err := step(limited, Link{Vars: session.Env, Paused: session.Paused, Halted: session.Halted, Proxy: m.routes.Address(), session: session})
	waited := session.Waited()
	session.Close()
	if about.Recorder != nil {
		err = cmp.Or(err, about.Recorder.Close())
	}
	// A step that ended just as the user interrupted the run still counts.
	if cause := context.Cause(limited); cause != nil && (err != nil || ctx.Err() == nil) {
		return entry, cause
	}
	if waited >= time.Millisecond {
		entry.Waited = workspace.NewMeta(0, waited).Duration
		entry.Duration = max(math.Round((entry.Duration-entry.Waited)*1e6)/1e6, 0)
	}
	entry.Latency = session.Latency()
	entry.Limit = session.PassedLimit()
	if entry.Limit != "" {
		entry.ExitCode = report.ExitCaseLimit // also when it ended by itself first, or the result would be a race
	}
	took := time.Duration(entry.Duration * float64(time.Second))
	entry.CallError = cmp.Or(session.Trouble(proxy.Ending{ExitCode: entry.ExitCode, Took: took}), entry.CallError)
	entry.Unanswered = session.Unanswered()
	return entry, err
}

func (m Meter) recorder(run workspace.RunDir, step workspace.Step, caseID string) *transcript.Recorder {
	if m.RecordAs == "" {
		return nil
	}
	return transcript.NewRecorder(transcript.Files{
		Calls: step.Calls(), Trajectory: step.Trajectory(), TempDir: run.TempDir(),
		Program: m.RecordAs, Session: strings.TrimSuffix(run.ID+"/"+caseID, "/"),
	}, m.routes.Keys())
}
