package cli

import (
	"fmt"
	"net"
	"net/netip"

	"github.com/spf13/cobra"

	"trapstreet/internal/ui/viewer"
	"trapstreet/internal/workspace"
)

func (a *app) viewCommand() *cobra.Command {
	var dir, addr string
	var noOpen bool
	cmd := &cobra.Command{
		Use:     "view",
		Short:   "Browse the workspace's runs",
		Example: "  tp view\n  tp view --addr 127.0.0.1:9000 --no-open",
		Args:    arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			host, _, _ := net.SplitHostPort(addr)
			if ip, _ := netip.ParseAddr(host); host != "localhost" && !ip.IsLoopback() {
				return fmt.Errorf("--addr %s is not on loopback, and the viewer has no sign-in\n"+
					"use 127.0.0.1:PORT; from another machine, forward that port with ssh -L", addr)
			}
			listener, address, err := listen(addr)
			if err != nil {
				return err
			}
			_, _ = fmt.Fprintln(a.stdout, "listening on", address)
			if !noOpen {
				openBrowser(address)
			}
			return viewer.Serve(cmd.Context(), listener, workspace.Open(dir))
		},
	}
	addWorkspaceFlag(cmd, &dir)
	cmd.Flags().StringVar(&addr, "addr", "127.0.0.1:0", "listen on `HOST:PORT`; port 0 is any free one")
	cmd.Flags().BoolVar(&noOpen, "no-open", false, "do not open a browser")
	return cmd
}
