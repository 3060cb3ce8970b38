package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"runtime"
	"time"

	"github.com/spf13/cobra"

	"trapstreet/internal/client"
)

func (a *app) authCommand() *cobra.Command {
	var server string
	var withToken bool
	timeout, verify := 5*time.Minute, true
	login := &cobra.Command{
		Use: "login", Short: "Log in through the browser, or with a token", Args: arguments(0, 0),
		Example: "  tp auth login --server http://localhost:8080\n  tp auth login --with-token < token.txt",
		RunE:    func(cmd *cobra.Command, _ []string) error { return a.login(cmd.Context(), server, withToken, timeout) },
	}
	login.Flags().BoolVar(&withToken, "with-token", false, "read an API token from stdin")
	login.Flags().Var(timeoutFlag(&timeout), "timeout", "how long to wait for the browser (default 5m)")
	status := &cobra.Command{
		Use: "status", Short: "Show who is logged in; exit 1 if nobody is", Example: "  tp auth status", Args: arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error { return a.authStatus(cmd.Context(), server, verify) },
	}
	switchFlags(status.Flags(), "verify", "ask the server whether the token is valid (the default)", func(on bool) {
		verify = on
	})
	logout := &cobra.Command{
		Use: "logout", Short: "Forget a server's stored token", Example: "  tp auth logout", Args: arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error { return a.logout(cmd.Context(), server) },
	}
	cmd := parent("auth", "Log in to a leaderboard, and out", login, status, logout)
	addServerFlag(cmd, &server)
	return cmd
}

func (a *app) login(ctx context.Context, server string, withToken bool, timeout time.Duration) error {
	c, err := a.connect(server)
	if err != nil {
		return err
	}
	if withToken {
		c.Token, err = a.readSecret(ctx, "API token:")
	} else {
		waiting, cancel := context.WithTimeout(ctx, timeout)
		defer cancel()
		c.Token, err = c.AwaitBrowser(waiting, func(address string) {
			a.log.Say("Approve the login in your browser:\n" + address)
			openBrowser(address)
		})
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("the browser did not answer in time\n"+
			"without one, make a token at %s/settings and use --with-token", c.Server)
	}
	if err != nil {
		return err
	}
	user, err := c.Me(ctx)
	if client.HasStatus(err, http.StatusUnauthorized) {
		return fmt.Errorf("%s does not accept this token\nmake a new one at %s/settings", c.Server, c.Server)
	}
	if err != nil {
		return err
	}
	if err := c.Remember(ctx); err != nil {
		return err
	}
	a.out.Say(fmt.Sprintf("logged in to %s as %s", c.Server, user.Name))
	return nil
}

// openBrowser is a convenience; the address has been printed too.
func openBrowser(address string) {
	opener := "xdg-open"
	if runtime.GOOS == "darwin" {
		opener = "open"
	}
	go func() { _ = exec.Command(cmp.Or(os.Getenv("BROWSER"), opener), address).Run() }()
}

func (a *app) authStatus(ctx context.Context, server string, verify bool) error {
	c, err := a.connect(server)
	switch {
	case err != nil:
		return err
	case c.Token == "":
		return exitError{exitDeclined, notLoggedIn(c)}
	case !verify:
		a.out.Say("there is a token for " + c.Server + "; it was not checked")
		return nil
	}
	user, err := c.Me(ctx)
	if err != nil {
		return exitError{exitDeclined, err}
	}
	a.out.Say(fmt.Sprintf("logged in to %s as %s", c.Server, user.Name))
	return nil
}

func (a *app) logout(ctx context.Context, server string) error {
	c, err := a.connect(server)
	if err != nil {
		return err
	}
	switch had, err := c.Forget(ctx); {
	case err != nil:
		return err
	case had:
		a.out.Say(fmt.Sprintf("logged out of %s; the token works until you revoke it at %s/settings", c.Server, c.Server))
	default:
		a.out.Say("no login is stored for " + c.Server)
	}
	if os.Getenv(client.TokenVar) != "" {
		a.log.Warn(client.TokenVar + " is still set")
	}
	return nil
}
