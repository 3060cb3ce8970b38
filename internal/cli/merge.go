package cli

import (
	"math"

	"github.com/spf13/cobra"

	"trapstreet/internal/runner"
)

func (a *app) mergeCommand() *cobra.Command {
	o := &scoringOptions{}
	cmd := &cobra.Command{
		Use:   "merge RUN_DIR...",
		Short: "Make one run from the folders of its shards",
		Long: `Make one run from the folders of its shards, and grade it.

Run it in the solution's folder. Each RUN_DIR holds the report.json of one
tp run --shard I/N.`,
		Example: "  tp merge shards/*/",
		Args:    arguments(1, math.MaxInt),
		RunE: func(cmd *cobra.Command, dirs []string) error {
			request := o.fill(o.request)
			return a.conclude(cmd.Context(), &o.results, request.Solutions, func() (*runner.Batch, error) {
				return runner.Merge(cmd.Context(), request, dirs, a.runnerUI(&o.consent))
			})
		},
	}
	o.addFlags(cmd)
	return cmd
}
