// Package runner runs solutions against tasks: it prepares both sides, schedules the cases,
// and records each finished step so that a stopped run can go on.
package runner

import (
	"context"
	"io"

	"trapstreet/internal/gitsrc"
	"trapstreet/internal/report"
	"trapstreet/internal/workspace"
)

// Request says what to run.
type Request struct {
	// Solutions are folders or git sources, and Task one of their aliases.
	Solutions []string
	Task      string
	Workspace string
	CloneTo   string

	SetupSolution, SetupTask bool
	DescribeMachine          bool

	Selection Selection
	Shard     Shard
	Repeats   int
	Settings  workspace.Settings

	// Resume is the id of a run to go on with, or workspace.Latest.
	Resume      string
	RetryFailed bool

	// Version is the version of tp, for the report.
	Version string
}

// UI is how the runner reaches the person who started it.
type UI struct {
	Note, Warn func(string)
	// SetupOutput takes what setup commands print.
	SetupOutput io.Writer
	// Trust is asked before remote code is fetched. An error stops the run.
	Trust func(context.Context, gitsrc.Source) error
	// Review sees a new run's provenance before its first case. Unanchored says why the run
	// cannot rank, and is empty when it can. An error stops the run.
	Review func(ctx context.Context, provenance report.Provenance, unanchored string) error
}

func (ui UI) fetcher() gitsrc.Fetcher { return gitsrc.Fetcher{Note: ui.Note, Warn: ui.Warn} }
