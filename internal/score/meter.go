package score

import (
	"context"
	"math"
	"slices"
	"time"

	"trapstreet/internal/env"
	"trapstreet/internal/provider/proxy"
	"trapstreet/internal/report"
	"trapstreet/internal/workspace"
)

// Meter puts the proxy between one program and its providers, and journals its calls.
// The zero Meter meters nothing.
type Meter struct {
	routes *proxy.Routes
	// OnCall, if set, is told before each call is sent.
	OnCall func(report.Call)
}

// NewMeter meters the calls that take these routes.
func NewMeter(routes *proxy.Routes) Meter { return Meter{routes: routes} }

// Without returns variables less those that During gives to a step.
func (m Meter) Without(vars env.Vars) env.Vars {
	if m.routes == nil {
		return vars
	}
	return slices.Clip(vars.Without(m.routes.Variables()...))
}

// Unmetered names the providers that the program may reach past the proxy.
func (m Meter) Unmetered() []string {
	if m.routes == nil {
		return nil
	}
	return m.routes.Unmetered
}

// Link is a step's way to the proxy.
type Link struct {
	// Vars are to be added to the step's own.
	Vars []string
	// Paused gives the time that the step has waited for rate limits so far.
	Paused func() time.Duration
}

// During runs a step, and journals its calls as entries like spent. The entry that it returns is the
// step's, with how its calls went. A step that had a call refused for the budget's sake has no result.
func (m Meter) During(
	ctx context.Context, journal *workspace.Journal, spent workspace.Entry, step func(context.Context, Link) (workspace.Entry, error),
) (workspace.Entry, error) {
	if m.routes == nil {
		return step(ctx, Link{Paused: func() time.Duration { return 0 }})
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
	session := m.routes.Open(proxy.Observer{Record: record(spent.Event), Void: record(workspace.Voided), Abort: abort})
	entry, err := step(limited, Link{session.Env, session.Waited})
	waited := session.Waited()
	session.Close()
	// A step that ended just as the user interrupted the run still counts.
	if cause := context.Cause(limited); cause != nil && (err != nil || ctx.Err() == nil) {
		return entry, cause
	}
	if waited >= time.Millisecond {
		entry.Waited = workspace.NewMeta(0, waited).Duration
		entry.Duration = max(math.Round((entry.Duration-entry.Waited)*1e6)/1e6, 0)
	}
	if entry.CallError = session.LastError(); entry.CallError != nil && entry.ExitCode != 0 {
		entry.Fault = report.ProviderFault
	}
	return entry, err
}
