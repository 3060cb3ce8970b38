package cli

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"trapstreet/internal/model"
	"trapstreet/internal/server"
	"trapstreet/internal/server/hub"
	"trapstreet/internal/ui"
)

// adminAction does one thing to the database, and returns what to tell the operator.
type adminAction func(ctx context.Context, operator hub.Operator, args []string) (string, error)

type admin struct {
	*app
	config server.Config
	// server is open while an action runs.
	server *server.Server
}

func (a *app) adminCommand() *cobra.Command {
	m := &admin{app: a}
	cmd := parent("admin", "Manage a leaderboard's database, even while it is served",
		parent("user", "Manage accounts", m.userCommands()...),
		parent("task", "Manage tasks", m.taskCommands()...),
		m.creditCommand(),
		m.command("backup FILE", "Copy the database to a new file", "backup board.backup", 1,
			func(ctx context.Context, o hub.Operator, args []string) (string, error) {
				return "wrote " + args[0], o.Backup(ctx, args[0])
			}))
	addLocationFlags(cmd.PersistentFlags(), &m.config.Location)
	cmd.PersistentPreRunE = func(leaf *cobra.Command, _ []string) error { return flagsFromVariables(leaf, cmd.PersistentFlags()) }
	return cmd
}

func (m *admin) command(use, short, example string, count int, act adminAction) *cobra.Command {
	return &cobra.Command{
		Use: use, Short: short, Example: "  tp admin " + example, Args: arguments(count, count),
		RunE: func(cmd *cobra.Command, args []string) error {
			// Anything else would be done to an empty database in vain.
			m.config.Location.MustExist = cmd.Name() != "add"
			s, err := m.openServer(cmd.Context(), m.config)
			if err != nil {
				return err
			}
			defer s.Close()
			if name, isNew := s.Database(); isNew {
				m.log.Warn("made a new database: " + name + "\nif you meant a server's own, give its --data or --database")
			} else {
				m.log.Note("database: " + name)
			}
			m.server = s
			done, err := act(cmd.Context(), s.Hub.Operator(), args)
			if err == nil && done != "" {
				m.log.Say(done)
			}
			return err
		},
	}
}

func (m *admin) creditCommand() *cobra.Command {
	cmd := m.command("credit USER DOLLARS", "Grant a user credit for runs on site", "credit ada 20\n  tp admin credit ada -- -5", 2,
		func(ctx context.Context, o hub.Operator, args []string) (string, error) {
			usd, err := strconv.ParseFloat(strings.TrimPrefix(args[1], "$"), 64)
			if err != nil || math.IsNaN(usd) || math.Abs(usd) > 1e6 {
				return "", fmt.Errorf("%q is not a number of dollars up to a million\nwrite, for example, 20 or 2.50", args[1])
			}
			balance, err := o.AddCredit(ctx, args[0], model.MoneyOf(usd))
			return fmt.Sprintf("%s has a balance of $%s", args[0], strconv.FormatFloat(balance.USD(), 'f', -1, 64)), err
		})
	cmd.Long = cmd.Short + ". The amount is added to the balance; 0 only shows that."
	return cmd
}

func (m *admin) taskCommands() []*cobra.Command {
	var commit string
	admit := m.command("admit ID", "Check a task in the sandbox, and admit it for grading on site", "task admit sum", 1,
		func(ctx context.Context, o hub.Operator, args []string) (string, error) {
			version, err := o.Version(ctx, args[0], commit)
			if err != nil {
				return "", err
			}
			if err := m.admit(ctx, version); err != nil {
				return "", err
			}
			if version, err = o.Version(ctx, args[0], version.ID); err == nil && version.SiteRuns != nil {
				m.log.Say("workers will run the code of those who get tp admin credit, on these terms:")
				m.log.Facts(ui.Terms(version.SiteRuns))
			}
			return "admitted " + args[0], err
		})
	addCommitFlag(admit, &commit)
	addAllowRepoFlag(admit.Flags(), &m.config.AllowRepos)
	addGradingFlags(admit.Flags(), &m.config.Grading)
	admit.PreRunE = func(cmd *cobra.Command, _ []string) error {
		return flagsFromVariables(cmd, cmd.LocalNonPersistentFlags())
	}
	return []*cobra.Command{
		admit,
		m.command("transfer ID NAME", "Give a task to another user, or to a team", "task transfer sum ops", 2,
			func(ctx context.Context, o hub.Operator, args []string) (string, error) {
				review, err := o.TransferTask(ctx, args[0], args[1])
				if err == nil {
					m.log.Review(review)
				}
				return args[1] + " now owns " + args[0], err
			}),
		m.taskDeleteCommand(),
	}
}

func (m *admin) taskDeleteCommand() *cobra.Command {
	var yes bool
	cmd := m.command("delete ID", "Delete a task and all its runs, for good", "task delete sum --yes", 1,
		func(ctx context.Context, o hub.Operator, args []string) (string, error) {
			_, err := o.Version(ctx, args[0], "")
			if err == nil && !yes {
				err = m.permit(ctx, "delete "+args[0]+" and everyone's runs on it, for good")
			}
			if err != nil {
				return "", err
			}
			return "deleted " + args[0], o.DeleteTask(ctx, args[0])
		})
	addYesFlag(cmd, &yes)
	return cmd
}

func (m *admin) admit(ctx context.Context, version model.Version) error {
	worker, err := m.server.Worker(ctx)
	if err != nil {
		return err
	}
	findings, err := worker.Admit(ctx, version)
	for _, finding := range findings {
		m.out.Finding(finding)
	}
	if err == nil && model.AnyRefuses(findings) {
		var codes []string
		for _, finding := range findings {
			if finding.Refuses {
				codes = append(codes, finding.Code)
			}
		}
		return exitError{exitGate, errors.New("the version is refused, for " + strings.Join(slices.Compact(codes), ", "))}
	}
	return err
}
