package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"trapstreet/internal/gitsrc"
	"trapstreet/internal/report"
	"trapstreet/internal/runner"
)

// consent holds the answers that flags give to a run's questions.
type consent struct {
	trustRemote, allowUnanchored bool
}

func (c *consent) addFlags(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&c.trustRemote, "trust-remote", false, "run code from git sources without asking (or TRAP_TRUST_REMOTE=1)")
	cmd.Flags().BoolVar(&c.allowUnanchored, "allow-unanchored", false, "go on without asking when the run cannot rank (or TRAP_ALLOW_UNANCHORED=1)")
}

func (a *app) runnerUI(c *consent) runner.UI {
	return runner.UI{
		Note: a.log.Note, Warn: a.log.Warn, SetupOutput: a.stderr,
		Trust: func(ctx context.Context, source gitsrc.Source) error { return a.trust(ctx, c, source) },
		Review: func(ctx context.Context, provenance report.Provenance, unanchored string) error {
			return a.review(ctx, c, provenance, unanchored)
		},
	}
}

func (a *app) trust(ctx context.Context, c *consent, source gitsrc.Source) error {
	switch {
	case c.trustRemote || variableIsOn("TRAP_TRUST_REMOTE"):
		return nil
	case a.atTerminal():
		a.log.Say(fmt.Sprintf("%s\nis remote code. It will run on this machine, as you.", source))
		return a.confirm(ctx, "Fetch and run it?")
	default:
		return fmt.Errorf("%s is remote code, which would run as you\nif you trust it, add --trust-remote or set TRAP_TRUST_REMOTE=1", source)
	}
}

func (a *app) review(_ context.Context, _ *consent, _ report.Provenance, unanchored string) error {
	if unanchored != "" {
		a.log.Note("unanchored, so it cannot rank: " + unanchored)
	}
	return nil
}
