package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"trapstreet/internal/base/httpretry"
	"trapstreet/internal/client"
	"trapstreet/internal/workspace"
)

type syncOptions struct {
	target
	server string
	claim  bool
}

func (a *app) syncCommand() *cobra.Command {
	o := &syncOptions{}
	cmd := &cobra.Command{
		Use:   "sync [SOLUTION]",
		Short: "Send what a live run could not",
		Long: `Send the progress and answers that tp run --live or --site-grading could not.

Without --run, it takes every run that has some left. It publishes nothing. It
exits 0 while the server cannot be reached, so that it can simply be run again.`,
		Example: "  tp sync\n  tp sync my-solver --run 2026-05-09T14:30:00",
		Args:    arguments(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			o.name(firstOr(args, ""))
			return a.sync(cmd.Context(), o)
		},
	}
	o.addFlags(cmd)
	o.addRunFlag(cmd)
	addServerFlag(cmd, &o.server)
	cmd.Flags().BoolVar(&o.claim, "claim", false, "send a run that never reached its server, under the account that you now have there")
	return cmd
}

func (a *app) sync(ctx context.Context, o *syncOptions) error {
	runs, err := o.unsent()
	if err != nil {
		return err
	}
	if len(runs) == 0 {
		a.log.Note("there is nothing to sync")
	}
	var failures []error
	for _, run := range runs {
		err := a.syncRun(ctx, o, run)
		if httpretry.MayPass(err) {
			a.log.Warn(fmt.Sprintf("run %s is still to be sent: %v", run.ID, err))
		} else if err != nil {
			failures = append(failures, fmt.Errorf("run %s: %w", run.ID, err))
		}
	}
	return errors.Join(failures...)
}

// unsent is the run that is named, whatever the server has of it, or else all that have something left.
func (o *syncOptions) unsent() ([]workspace.RunDir, error) {
	series, err := o.series()
	if err != nil {
		return nil, err
	}
	runs := series.Runs()
	if o.run != workspace.Latest {
		named, err := series.Finished(o.run)
		if named.Dir == "" {
			return nil, err
		}
		runs = []workspace.RunDir{named}
	}
	return slices.DeleteFunc(runs, func(run workspace.RunDir) bool {
		session := run.Session()
		return !session.Progress && !session.Answers || session.Sent && o.run == workspace.Latest || run.Running()
	}), nil
}

func (a *app) syncRun(ctx context.Context, o *syncOptions, run workspace.RunDir) error {
	session := run.Session()
	c, err := client.ConnectTo(session, o.server, version)
	switch {
	case err != nil:
		return err
	case c.Token == "":
		return notLoggedIn(c)
	case !o.claim && !c.MayOwn(session):
		return fmt.Errorf("it never reached %s, and was begun with another token than you now have\n"+
			"to send it under your account there, add --claim", c.Server)
	}
	outcome, err := c.Sync(ctx, run)
	if err != nil {
		return err
	}
	if outcome.Page != "" && outcome.OfProgress == nil {
		a.out.Say(fmt.Sprintf("sent the progress of run %s\n%s", run.ID, outcome.Page))
	}
	if outcome.GradingPage != "" && outcome.OfAnswers == nil {
		a.out.Say(describeHandedIn(outcome.GradingPage, o.target))
	}
	return cmp.Or(outcome.OfProgress, outcome.OfAnswers)
}
