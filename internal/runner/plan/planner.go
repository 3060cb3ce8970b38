package plan

import (
	"context"
	"io"

	"trapstreet/internal/config"
	"trapstreet/internal/gitsrc"
	"trapstreet/internal/report"
	"trapstreet/internal/solvers/agents"
	"trapstreet/internal/workspace"
)

// Planner makes the plans of one command.
type Planner struct {
	Request Request
	UI      UI
}

// Request is what a user asks to have planned.
type Request struct {
	// Solutions are folders or git sources, and Tasks some of their aliases. Without any, the first is meant.
	Solutions []string
	Tasks     []string
	Workspace string
	CloneTo   string
	// Stored is the id of the run to go on from, or workspace.Latest. It is empty for new runs.
	Stored string
	// Bare, if set, stands in for Solutions. If it names no task, they are its tasks.
	Bare *workspace.Bare
	// Set has values in place of a matrix's own. For a bare solution it has all its options.
	Set config.Matrix

	SetupSolution, SetupTask bool

	Selection Selection
	Shard     Shard
	Settings  workspace.Settings
	// Estimate is set for plans that are not to run.
	Estimate bool
}

// Alias is that of the one task that is asked for by name, or empty.
func (r Request) Alias() string {
	if len(r.Tasks) != 1 {
		return ""
	}
	return r.Tasks[0]
}

// UI is how planning and running reach the person who started them.
type UI struct {
	// Direction is that of the board on which a version of a task is, or empty.
	Direction  func(context.Context, report.Origin) report.Direction
	Note, Warn func(string)
	// SetupOutput takes what setup commands print.
	SetupOutput io.Writer
	// Trust is asked before remote code is fetched. An error stops the run.
	Trust func(context.Context, gitsrc.Source) error
	// Install is asked before an agent is downloaded into a folder. An error stops the run.
	Install func(ctx context.Context, agent agents.Agent, dir string) error
	// Review sees a new run's provenance before its first case. Unanchored says why the run
	// cannot rank, and is empty when it can. An error stops the run.
	Review func(ctx context.Context, provenance report.Provenance, unanchored string) error
}

func (ui UI) fetcher() gitsrc.Fetcher { return gitsrc.Fetcher{Note: ui.Note, Warn: ui.Warn} }

func (ui UI) warnOf(problems config.Problems) {
	if len(problems) > 0 {
		ui.Warn(problems.Error())
	}
}
