package cli

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/spf13/cobra"

	"trapstreet/internal/client"
	"trapstreet/internal/env"
	"trapstreet/internal/gitsrc"
	"trapstreet/internal/model"
	"trapstreet/internal/report"
	"trapstreet/internal/runner/plan"
	"trapstreet/internal/solvers/agents"
	"trapstreet/internal/wire"
)

const (
	allowUnanchoredVar = "TRAP_ALLOW_UNANCHORED"
	installAgentsVar   = "TRAP_INSTALL_AGENTS"
)

// consent holds the answers that flags give to a run's questions.
type consent struct {
	trustRemote, allowUnanchored, installAgents bool
	// server is the one that the run is meant for, if not the usual one.
	server string
	// boards has what the server has said of each task.
	boards map[string]board
	// hasTimedOut is set once it has not said so in time.
	hasTimedOut bool
}

// board is where a run would go, as far as a server that the user is logged in to says so within a second.
type board struct {
	wire.Resolution
	server   string
	loggedIn bool
	err      error
}

func (c *consent) boardOf(ctx context.Context, task report.Origin) board {
	if known, asked := c.boards[task.Source()]; asked {
		return known
	}
	server, err := client.Connect(c.server, version)
	if err != nil || server.Token == "" {
		return board{}
	}
	b := board{server: server.Server, loggedIn: true}
	if task.Anchored() {
		brief, cancel := context.WithTimeout(ctx, time.Second)
		defer cancel()
		b.Resolution, b.err = server.Resolve(brief, task)
		c.boards[task.Source()] = b
		c.hasTimedOut = brief.Err() != nil
	}
	return b
}

func (c *consent) addFlags(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&c.trustRemote, "trust-remote", false,
		"run code from git sources without asking (or TRAP_TRUST_REMOTE=1)")
	cmd.Flags().BoolVar(&c.allowUnanchored, "allow-unanchored", false,
		"go on without asking when the run cannot rank (or TRAP_ALLOW_UNANCHORED=1)")
}

func (c *consent) addInstallFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&c.installAgents, "install-agents", false, "download a missing agent without asking (or "+installAgentsVar+"=1)")
}

func (a *app) runnerUI(c *consent) plan.UI {
	c.boards = map[string]board{}
	return plan.UI{
		Direction: func(ctx context.Context, task report.Origin) report.Direction {
			return report.Direction(c.boardOf(ctx, task).Direction)
		},
		Note: a.log.Note, Warn: a.log.Warn, SetupOutput: a.stderr,
		Trust:   func(ctx context.Context, source gitsrc.Source) error { return a.trust(ctx, c, source) },
		Install: func(ctx context.Context, agent agents.Agent, dir string) error { return a.install(ctx, c, agent, dir) },
		Review: func(ctx context.Context, provenance report.Provenance, unanchored string) error {
			return a.review(ctx, c, provenance, unanchored)
		},
	}
}

func (a *app) trust(ctx context.Context, c *consent, source gitsrc.Source) error {
	switch {
	case c.trustRemote || env.IsOn("TRAP_TRUST_REMOTE"):
		return nil
	case a.atTerminal():
		a.log.Say(fmt.Sprintf("%s\nis remote code. It will run on this machine, as you.", source))
		return a.confirm(ctx, "Fetch and run it?")
	default:
		return fmt.Errorf("%s is remote code, which would run as you\n"+
			"if you trust it, add --trust-remote or set TRAP_TRUST_REMOTE=1", source)
	}
}

func (a *app) install(ctx context.Context, c *consent, agent agents.Agent, dir string) error {
	switch {
	case c.installAgents || env.IsOn(installAgentsVar):
		return nil
	case a.atTerminal():
		a.log.Say(fmt.Sprintf("%s is not installed. npm would download %s@%s, some hundreds of MB, into\n%s\n"+
			"An agent runs any command that its model asks for, in a sandbox unless you turn that off.", agent.ID, agent.Package, agent.Version, dir))
		return a.confirm(ctx, "Install it?")
	default:
		return fmt.Errorf("%s is not installed\nto have npm download %s@%s, add --install-agents or set %s=1",
			agent.ID, agent.Package, agent.Version, installAgentsVar)
	}
}

// review is quiet for someone who only runs locally. Someone who is logged in probably means
// to submit, and hears before paying if the run would not count.
func (a *app) review(ctx context.Context, c *consent, provenance report.Provenance, unanchored string) error {
	to := c.boardOf(ctx, provenance.Task)
	if to.NotDefault != "" {
		a.log.Warn(to.NotDefault)
	}
	switch {
	case client.HasStatus(to.err, http.StatusNotFound):
		a.log.Warn(fmt.Sprintf("%s does not know this version of the task, and would refuse the run\n%v", to.server, to.err))
	case to.Closed != "":
		a.log.Warn(to.TaskID + ": " + to.Closed)
	case to.Visibility == model.Private: // where an uncommitted solution ranks
		return nil
	}
	message := "unanchored, so it cannot rank on a public board: " + unanchored
	switch {
	case unanchored == "":
		return nil
	case !to.loggedIn || c.allowUnanchored || env.IsOn(allowUnanchoredVar):
		a.log.Note(message)
		return nil
	case a.atTerminal():
		a.log.Warn("this run is " + message)
		return a.confirm(ctx, "Run it anyway?")
	default:
		return fmt.Errorf("this run is %s\ncommit and push, or add --allow-unanchored or set %s=1", message, allowUnanchoredVar)
	}
}
