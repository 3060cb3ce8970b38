package runner

import (
	"context"

	"trapstreet/internal/provider/proxy"
	"trapstreet/internal/report"
	"trapstreet/internal/runner/plan"
	"trapstreet/internal/workspace"
)

// meter puts the proxy between a plan's steps and their providers.
type meter struct {
	// proxy is nil when nothing is metered.
	proxy  *proxy.Proxy
	budget *proxy.Budget
}

func startMeter(p *plan.Plan, budget *proxy.Budget, warn func(string)) (m *meter, err error) {
	m = &meter{budget: budget}
	if p.Solver != nil && !p.Settings.IsUnmetered() {
		m.proxy, err = proxy.Start(p.Vars.Get, p.Prices, budget, warn)
	}
	return m, err
}

func (m *meter) close() {
	if m.proxy != nil {
		m.proxy.Close()
	}
}

// variables names those that during gives to a step.
func (m *meter) variables() []string {
	if m.proxy == nil {
		return nil
	}
	return m.proxy.Variables()
}

// during journals the calls of a step, which gets the variables that lead to the proxy.
// A step that the budget cuts short has no result.
func (m *meter) during(
	ctx context.Context, journal *workspace.Journal, caseID string, step func(context.Context, []string) error,
) error {
	if m.proxy == nil {
		return step(ctx, nil)
	}
	limited, cutShort := context.WithCancelCause(ctx)
	defer cutShort(nil)
	session := m.proxy.Open(func(call report.Call) {
		entry := workspace.Entry{Event: workspace.Spent, Case: caseID, Call: &call}
		if err := journal.Append(entry); err != nil {
			journal.ReleaseReserve()
			_ = journal.Append(entry)
			cutShort(err)
		}
	}, cutShort)
	err := step(limited, session.Env)
	session.Close()
	// A step that ended just as the user interrupted the run still counts.
	if cause := context.Cause(limited); cause != nil && (err != nil || ctx.Err() == nil) {
		return cause
	}
	return err
}
