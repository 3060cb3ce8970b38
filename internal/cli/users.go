package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/words"
	"trapstreet/internal/model"
	"trapstreet/internal/server/hub"
)

func (m *admin) userCommands() []*cobra.Command {
	return []*cobra.Command{
		m.userAddCommand(), m.userListCommand(), m.userPasswdCommand(), m.userDeleteCommand(),
		m.command("promote NAME", "Make a user an administrator", "user promote ana", 1,
			func(ctx context.Context, o hub.Operator, args []string) (string, error) {
				return args[0] + " is an administrator", o.SetAdmin(ctx, args[0], true)
			}),
		m.command("demote NAME", "Make an administrator an ordinary user", "user demote ana", 1,
			func(ctx context.Context, o hub.Operator, args []string) (string, error) {
				return args[0] + " is no administrator", o.SetAdmin(ctx, args[0], false)
			}),
		m.command("appoint NAME TEAM", "Make a user an admin of a team", "user appoint ana evals", 2,
			func(ctx context.Context, o hub.Operator, args []string) (string, error) {
				return args[0] + " is an admin of " + args[1], o.AppointAdmin(ctx, args[1], args[0])
			}),
		m.command("disable NAME", "Lock an account out; its runs stay", "user disable spam-bot", 1,
			func(ctx context.Context, o hub.Operator, args []string) (string, error) {
				return "disabled " + args[0], o.SetDisabled(ctx, args[0], true)
			}),
		m.command("enable NAME", "Let a disabled account in again", "user enable ops", 1,
			func(ctx context.Context, o hub.Operator, args []string) (string, error) {
				return "enabled " + args[0], o.SetDisabled(ctx, args[0], false)
			}),
	}
}

func (m *admin) userAddCommand() *cobra.Command {
	var isAdmin, withPassword bool
	cmd := m.command("add NAME", "Make an account, and print an API token for it", "user add ops --admin", 1,
		func(ctx context.Context, o hub.Operator, args []string) (done string, err error) {
			wanted := hub.NewAccount{Name: args[0]}
			if withPassword {
				if wanted.Password, err = m.readSecret(ctx, "Password:"); err != nil {
					return "", err
				}
			}
			token, err := o.AddUser(ctx, wanted, isAdmin)
			if err == nil {
				_, err = fmt.Fprintln(m.stdout, token)
			}
			return "added " + args[0], err
		})
	cmd.Flags().BoolVar(&isAdmin, "admin", false, "make it an administrator's")
	cmd.Flags().BoolVar(&withPassword, "password-stdin", false, "read a password from stdin; without one, only the token works")
	return cmd
}

func (m *admin) userListCommand() *cobra.Command {
	var output string
	cmd := m.command("list", "List the accounts", "user list", 0, func(ctx context.Context, o hub.Operator, _ []string) (string, error) {
		users, err := o.Users(ctx)
		switch {
		case err != nil:
			return "", err
		case output == formatJSON:
			return "", jsonval.Write(m.stdout, map[string]any{"users": append([]model.ListedUser{}, users...)})
		default:
			m.out.Users(users)
			return "", nil
		}
	})
	outputFlag(cmd, &output)
	return cmd
}

func (m *admin) userPasswdCommand() *cobra.Command {
	var revoke bool
	cmd := m.command("passwd NAME", "Set an account's password, read from stdin", "user passwd ops --revoke-tokens", 1,
		func(ctx context.Context, o hub.Operator, args []string) (string, error) {
			tokens, err := o.Tokens(ctx, args[0])
			if err != nil {
				return "", err
			}
			password, err := m.readSecret(ctx, "New password:")
			if err != nil {
				return "", err
			}
			its := "its " + words.Count(len(tokens), "API token")
			if len(tokens) > 0 && !revoke && m.atTerminal() {
				revoke = m.confirm(ctx, "Also revoke "+its+"?") == nil
			}
			done := "changed the password of " + args[0]
			if len(tokens) > 0 && revoke {
				done += ", and revoked " + its
			} else if len(tokens) > 0 {
				done += "\n" + its + " can still be used; to end that, add --revoke-tokens"
			}
			return done, o.SetPassword(ctx, args[0], password, revoke)
		})
	cmd.Flags().Bool("password-stdin", true, "read the password from stdin")
	cmd.Flags().BoolVar(&revoke, "revoke-tokens", false, "also revoke its API tokens")
	return cmd
}

func (m *admin) userDeleteCommand() *cobra.Command {
	var yes bool
	cmd := m.command("delete NAME", "Delete an account and its runs; other people's runs stay", "user delete ana --yes", 1,
		func(ctx context.Context, o hub.Operator, args []string) (string, error) {
			review, err := o.DeleteUser(ctx, args[0], model.Consent{DryRun: true})
			m.log.Review(review)
			if err == nil && !yes {
				err = m.permit(ctx, "delete "+args[0]+", as listed")
			}
			if err == nil {
				_, err = o.DeleteUser(ctx, args[0], model.Consent{Confirmation: review.Confirmation})
			}
			return "deleted " + args[0], err
		})
	addYesFlag(cmd, &yes)
	return cmd
}
