package cli

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"trapstreet/internal/server"
	"trapstreet/internal/server/worker"
)

func addGradingFlags(flags *pflag.FlagSet, options *worker.Options) {
	options.Timeout, options.MemoryBytes = 30*time.Minute, 2<<30
	flags.BoolVar(&options.SetupNetwork, "setup-network", false, "let a task's setup_cmd use the network")
	flags.Var(timeoutFlag(&options.Timeout), "job-timeout", "time for grading one run (default 30m)")
	flags.Var(sizeFlag(&options.MemoryBytes), "job-memory", "memory for grading one run (default 2GiB)")
}

func addWorkerFlags(flags *pflag.FlagSet, options *worker.Options) {
	options.Jobs = 2
	flags.Var(zeroOrMoreFlag(&options.Jobs), "workers", "runs to grade at a time, and entries to run")
	flags.StringVar(&options.PythonIndex, "python-index", "", "install entries' uv.lock from the index at this `URL`")
	flags.StringVar(&options.NPMIndex, "npm-index", "", "install entries' package-lock.json from the index at this `URL`")
	addGradingFlags(flags, options)
}

func (a *app) workerCommand() *cobra.Command {
	var config server.Config
	cmd := &cobra.Command{
		Use:     "worker",
		Short:   "Grade a leaderboard's runs and run its entries, on any machine",
		Long:    "Grade a leaderboard's runs and run its entries, on any machine.\n\n" + variablesHelp,
		Example: "  tp worker --database postgres://tp@db.internal/trapstreet --workers 4",
		Args:    arguments(0, 0),
		PreRunE: func(cmd *cobra.Command, _ []string) error { return flagsFromVariables(cmd, cmd.Flags()) },
		RunE: func(cmd *cobra.Command, _ []string) error {
			s, err := a.openServer(cmd.Context(), config)
			if err != nil {
				return err
			}
			defer s.Close()
			w, err := s.Worker(cmd.Context())
			if err != nil {
				return fmt.Errorf("this worker takes no jobs: %w", err)
			}
			a.out.Say("waiting for jobs")
			go s.KeepSweeping(cmd.Context())
			return w.Run(cmd.Context())
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	addLocationFlags(flags, &config.Location)
	addAllowRepoFlag(flags, &config.AllowRepos)
	addWorkerFlags(flags, &config.Grading)
	return cmd
}

func (a *app) insideCommand() *cobra.Command {
	return &cobra.Command{
		Use: worker.InsideCommand + " ACTION DIR", Hidden: true, Args: arguments(2, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			return worker.Inside(cmd.Context(), args[0], args[1], a.stdin, a.stdout, a.stderr)
		},
	}
}
