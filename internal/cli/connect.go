package cli

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"trapstreet/internal/base/httpretry"
	"trapstreet/internal/client"
)

func addServerFlag(cmd *cobra.Command, into *string) {
	cmd.PersistentFlags().StringVar(into, "server", "",
		"the leaderboard at `URL` (default: "+client.ServerVar+", or your only login)")
}

func (a *app) connect(server string) (*client.Client, error) {
	c, err := client.Connect(server, version)
	if err == nil {
		c.Retrying = a.noteRetry
	}
	return c, err
}

func (a *app) noteRetry(cause error, wait time.Duration) { a.log.Note(httpretry.Describe(cause, wait)) }

func (a *app) connectLoggedIn(server string) (*client.Client, error) {
	c, err := a.connect(server)
	if err == nil && c.Token == "" {
		err = notLoggedIn(c)
	}
	return c, err
}

func notLoggedIn(c *client.Client) error {
	return fmt.Errorf("not logged in to %s\nrun: tp auth login --server %s", c.Server, c.Server)
}

func addCommitFlag(cmd *cobra.Command, into *string) {
	cmd.Flags().StringVar(into, "commit", "", "the version at this `COMMIT`, or with this id (default: the task's default)")
}
