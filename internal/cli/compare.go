package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/report"
	"trapstreet/internal/ui/export"
	"trapstreet/internal/workspace"
)

func (a *app) compareCommand() *cobra.Command {
	var t target
	var output string
	cmd := &cobra.Command{
		Use:   "compare [BASE [NEW]]",
		Short: "Say whether a change helped, case by case",
		Long: `Say whether a change helped, case by case.

BASE and NEW are each a report file, a run's folder or id, or a solution, which
stands for its latest run or group of repeats. NEW is by default the latest run,
and BASE the one before it. A solution alone has its last two runs compared.`,
		Example: "  tp compare\n  tp compare small-model big-model\n  tp compare baseline.json -o markdown",
		Args:    arguments(0, 2),
		RunE: func(_ *cobra.Command, args []string) error {
			base, next, err := t.twoSides(args)
			if err != nil {
				return err
			}
			comparison, err := report.Compare(base, next)
			if err != nil {
				return err
			}
			for _, warning := range comparison.Warnings {
				a.log.Warn(warning)
			}
			switch output {
			case formatJSON:
				return jsonval.Write(a.stdout, comparison)
			case formatMarkdown:
				return export.ComparisonMarkdown(a.stdout, comparison)
			}
			a.out.Comparison(comparison)
			return nil
		},
	}
	t.addFlags(cmd)
	cmd.ValidArgsFunction = nil
	outputFlag(cmd, &output, formatMarkdown)
	return cmd
}

func (t *target) twoSides(args []string) (base, next report.Group, err error) {
	if len(args) == 0 {
		series, err := t.series()
		if err != nil {
			return nil, nil, err
		}
		return series.LastTwo()
	}
	w := workspace.Open(t.workspace)
	if len(args) == 1 {
		return w.LoadAgainstLatest(args[0], t.task)
	}
	base, errBase := w.Load(args[0], t.task)
	next, errNext := w.Load(args[1], t.task)
	return base, next, errors.Join(errBase, errNext)
}
