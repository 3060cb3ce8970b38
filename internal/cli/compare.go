package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/spf13/cobra"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/report/compare"
	"trapstreet/internal/runner"
	"trapstreet/internal/ui"
	"trapstreet/internal/ui/export"
	"trapstreet/internal/workspace"
)

type compareOptions struct {
	target
	output, marks string
	// judge is set for a model to choose between the answers, and request has the settings for that.
	judge   string
	request runner.Request
	tags    []string
	gate    workspace.GateSettings
}

func (a *app) compareCommand() *cobra.Command {
	o := &compareOptions{}
	cmd := &cobra.Command{
		Use:   "compare [BASE [NEW...]]",
		Short: "Say whether a change helped, or rank several runs",
		Long: `Say whether a change helped, case by case. More than two runs are ranked.

Each is a report file, a run's folder or id, a commit, or a solution, which
stands for its latest run with any repeats and variants. NEW is by default the
latest run, and BASE the one before it. A solution alone has its last two runs
compared, or the variants that it ran last. Suites give a table of their tasks.

With a gate's flag, BASE is the baseline, and a worse run exits 4 too.`,
		Example: `  tp compare
  tp compare small-model big-model --tag hard
  tp compare baseline.json -o markdown --max-cost-ratio 1.5
  tp compare HEAD~5 HEAD
  tp compare A B --judge 'llm --model ID --rubric "Clear and right."'
  tp compare latest --marks my-scores.csv`,
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case o.marks != "" && o.gate != (workspace.GateSettings{}):
				return errors.New("--marks goes with no gate\nleave one out")
			case o.judge != "":
				return a.comparePairwise(cmd.Context(), o, args)
			case !reflect.ValueOf(o.request.Settings).IsZero():
				return errors.New("--until-decided, --budget and the other flags for calls go with --judge\nleave them out")
			case o.marks != "":
				return a.compareMarks(cmd.Context(), o, args)
			}
			return a.compare(cmd.Context(), o, args)
		},
	}
	cmd.Flags().SortFlags = false
	o.addFlags(cmd)
	cmd.ValidArgsFunction = nil
	outputFlag(cmd, &o.output, formatMarkdown, formatHTML)
	addTagFlag(cmd, &o.tags)
	cmd.Flags().StringVar(&o.marks, "marks", "", "hold one run's judge against your own scores, in a column of this `FILE`")
	alsoSpelt(cmd.Flags(), "marks", "labels")
	addGateFlags(cmd.Flags(), &o.gate)
	settings := &o.request.Settings
	cmd.Flags().StringVar(&o.judge, "judge", "", "have a model choose between the answers, as in `'llm --model ID --rubric TEXT'`")
	optionalFlag(cmd.Flags(), &settings.UntilDecided, "until-decided", "with --judge, stop once one run is clearly better")
	cmd.Flags().Var(pathFlag(&settings.EnvFile), "env-file", "a dotenv file with variables for that model")
	addCostFlags(cmd, settings)
	return cmd
}

func (a *app) compare(ctx context.Context, o *compareOptions, args []string) error {
	sides, err := o.sides(args)
	if err != nil {
		return err
	}
	isSuite := compare.IsSuite(sides.Groups())
	if isSuite && len(o.tags) > 0 {
		return errTagOnSuite
	}
	if _, err := sides.KeepTagged(o.tags, nil); err != nil {
		return err
	}
	for _, runs := range sides {
		if runs[0].Dir != "" && !runs[0].Finished() {
			a.log.Warn("not every run has finished; this goes by the cases so far")
			break
		}
	}
	if last := sides[len(sides)-1][0]; last.Dir != "" && !slices.ContainsFunc(args, workspace.IsRunID) {
		if runs := workspace.Open(o.workspace).Runs(last.Key, last.Alias); len(runs) > 0 && last.Finished() && !runs[0].Finished() {
			a.log.Warn(fmt.Sprintf("the newest run, %s, has not finished, so this is about an earlier one", runs[0].ID))
		}
	}
	stored := o.storedSides(sides)
	outcome := gateOutcome{}
	if o.gate != (workspace.GateSettings{}) {
		base, others := sides[:1], sides[1:]
		if isSuite {
			base, others = sides.Columns()[0], slices.Concat(sides.Columns()[1:]...)
		}
		if len(others) == 0 {
			return errors.New("a gate needs a baseline, and there is only one solution here\nname two, or use tp report")
		}
		outcome = checkGate(o.gate.Against(base), o.storedSides(others)...)
	}
	narrow := ui.OnSharedCases
	if isSuite {
		narrow = ui.OnSharedCasesByTask
	}
	if len(sides) == 2 && !isSuite {
		outcome.warnings = nil
		err = a.compareTwo(ctx, o.output, sides, stored)
	} else if stored, err = narrow(stored); err == nil {
		err = a.printResults(ctx, o.output, gateOutcome{}, stored, a.out.Summary)
	}
	return cmp.Or(err, a.tellGate(outcome))
}

func (a *app) compareTwo(ctx context.Context, format string, sides workspace.Sides, stored [][]ui.StoredRun) error {
	comparison, err := workspace.Compare(sides[0], sides[1])
	if err != nil {
		return err
	}
	for _, warning := range comparison.Warnings {
		a.log.Warn(warning)
	}
	switch format {
	case formatJSON:
		return jsonval.Write(a.stdout, comparison)
	case formatMarkdown:
		return export.ComparisonMarkdown(a.stdout, comparison)
	case formatHTML:
		return export.ComparisonHTML(ctx, a.stdout, comparison, stored[0], stored[1])
	}
	a.out.Comparison(comparison)
	return nil
}
