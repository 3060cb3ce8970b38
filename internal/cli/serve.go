package cli

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"trapstreet/internal/server"
	"trapstreet/internal/server/store"
	"trapstreet/internal/ui/pages"
)

const variablesHelp = `Each flag has a variable: --base-url is TRAPSTREET_BASE_URL, and so on.
TRAPSTREET_ALLOW_REPO takes several prefixes, with commas between them.`

// flagsFromVariables gives the flags that were not set the values of their variables.
func flagsFromVariables(cmd *cobra.Command, flags *pflag.FlagSet) (err error) {
	flags.VisitAll(func(flag *pflag.Flag) {
		name := "TRAPSTREET_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
		if value := os.Getenv(name); value != "" && !cmd.Flags().Changed(flag.Name) && err == nil {
			if err = flag.Value.Set(value); err != nil {
				err = fmt.Errorf("%s is not valid: %w", name, err)
			}
		}
	})
	return err
}

func addLocationFlags(flags *pflag.FlagSet, location *store.Location) {
	flags.StringVar(&location.Dir, "data", "", "keep the SQLite database and caches in `DIR` (default ~/.local/share/trapstreet)")
	flags.StringVar(&location.URL, "database", "", "use the PostgreSQL database at `URL` instead of SQLite")
}

func addAllowRepoFlag(flags *pflag.FlagSet, into *[]string) {
	flags.StringSliceVar(into, "allow-repo", nil,
		"fetch repositories below `PREFIX` with this account's git settings, or with PREFIX=TEAM for that team alone; repeatable")
}

func (a *app) openServer(ctx context.Context, config server.Config) (*server.Server, error) {
	home, _ := os.UserHomeDir()
	dataHome := cmp.Or(os.Getenv("XDG_DATA_HOME"), filepath.Join(home, ".local", "share"))
	config.Location.Dir = cmp.Or(config.Location.Dir, filepath.Join(dataHome, "trapstreet"))
	config.Version = version
	var logs slog.Handler = slog.NewJSONHandler(a.stderr, nil)
	if a.log.AtTerminal() {
		logs = slog.NewTextHandler(a.stderr, nil)
	}
	slog.SetDefault(slog.New(logs))
	return server.Open(ctx, config)
}

func (a *app) serveCommand() *cobra.Command {
	var config server.Config
	var addr, signUp string
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Host a leaderboard",
		Long:  "Host a leaderboard.\n\n" + variablesHelp,
		Example: `  tp serve
  tp serve --addr :8080 --base-url https://board.example.com --signup closed`,
		Args:    arguments(0, 0),
		PreRunE: func(cmd *cobra.Command, _ []string) error { return flagsFromVariables(cmd, cmd.Flags()) },
		RunE: func(cmd *cobra.Command, _ []string) error {
			config.Policy.OpenSignUp = signUp == "open"
			return a.serve(cmd.Context(), addr, config)
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&addr, "addr", "127.0.0.1:8080", "listen on `HOST:PORT`")
	addLocationFlags(flags, &config.Location)
	flags.StringVar(&config.BaseURL, "base-url", "", "the public `URL`, when a proxy stands in front")
	choiceFlag(cmd, &signUp, "signup", "", "whether anyone can make an account", "open", "closed")
	flags.BoolVar(&config.Policy.RequireSignIn, "require-signin", false, "show nothing to strangers")
	addAllowRepoFlag(flags, &config.AllowRepos)
	config.Policy.RateLimit = 120
	flags.Var(zeroOrMoreFlag(&config.Policy.RateLimit), "rate-limit",
		"submissions a minute for each account; 0 turns all rate limits off")
	addWorkerFlags(flags, &config.Grading)
	config.Policy.DailyQuota = 20
	flags.Var(zeroOrMoreFlag(&config.Policy.DailyQuota), "daily-quota",
		"runs graded on site for each account and task; 0 is any number")
	flags.StringVar(&config.GitHub.ID, "github-client-id", "", "sign in with the GitHub OAuth app of this `ID`")
	flags.StringVar(&config.GitHub.Secret, "github-client-secret", "", "that app's `SECRET`")
	flags.StringVar(&config.GitHub.URL, "github-url", "https://github.com", "a GitHub Enterprise `URL`")
	flags.StringVar(&config.OpenID.URL, "oidc-issuer", "", "sign in with the OpenID Connect issuer at `URL`")
	flags.StringVar(&config.OpenID.ID, "oidc-client-id", "", "this server's `ID` there")
	flags.StringVar(&config.OpenID.Secret, "oidc-client-secret", "", "this server's `SECRET` there")
	flags.StringVar(&config.OpenIDLabel, "oidc-name", "single sign-on", "the `NAME` on its button")
	return cmd
}

func listen(addr string) (net.Listener, string, error) {
	listener, err := net.Listen("tcp", addr)
	if err != nil {
		return nil, "", fmt.Errorf("%w\nchoose another address with --addr, such as 127.0.0.1:8081", err)
	}
	bound := *listener.Addr().(*net.TCPAddr)
	if bound.IP.IsUnspecified() {
		bound.IP = net.IPv4(127, 0, 0, 1)
	}
	return listener, "http://" + bound.String(), nil
}

func (a *app) serve(ctx context.Context, addr string, config server.Config) error {
	listener, address, err := listen(addr)
	if err != nil {
		return err
	}
	defer listener.Close()
	s, err := a.openServer(ctx, config)
	if err != nil {
		return err
	}
	defer s.Close()
	secret, err := s.Hub.SetupSecret(ctx)
	if err != nil {
		return err
	}
	greeting := "listening on " + address
	if secret != "" {
		greeting += "\ncreate the first administrator: " + cmp.Or(s.BaseURL, address) + pages.SetUpPath + "?token=" + secret
	}
	_, _ = fmt.Fprintln(a.stdout, greeting)
	return s.Serve(ctx, listener)
}
