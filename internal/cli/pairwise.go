package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"

	"github.com/kballard/go-shellquote"

	"trapstreet/internal/author/labels"
	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/report/compare"
	"trapstreet/internal/runner"
	"trapstreet/internal/ui"
	"trapstreet/internal/ui/export"
	"trapstreet/internal/workspace"
)

// comparePairwise has a model choose between two runs' answers.
func (a *app) comparePairwise(ctx context.Context, o *compareOptions, args []string) error {
	sides, err := o.sides(args)
	if err != nil {
		return err
	}
	if len(sides) != 2 || compare.IsSuite(sides.Groups()) {
		return fmt.Errorf("--judge chooses between two runs of one task, and here are %d\nname two by their ids, which tp runs lists", len(sides))
	}
	if _, err := sides.KeepTagged(o.tags, nil); err != nil {
		return err
	}
	if len(sides[0]) > 1 || len(sides[1]) > 1 {
		a.log.Note("of several repeats, the first is judged")
	}
	base, next := sides[0][0], sides[1][0]
	o.request.Workspace, o.request.Version = o.workspace, version
	batch, err := runner.Pairwise(ctx, o.request, a.runnerUI(&consent{}), base, next, o.judge)
	if err != nil {
		return err
	}
	defer batch.Close()
	if len(batch.Pending()) > 0 {
		if err := a.execute(ctx, batch, &sending{}, o.target, shellquote.Join(append([]string{"tp"}, os.Args[1:]...)...)); err != nil {
			return err
		}
	}
	judged := batch.Runs[0].Report
	if o.marks != "" {
		// A pick says whether the second run is better, so picks for the other order would all be the wrong way round.
		given, err := labels.Read(o.marks, judged, a.hasAnswersOf(workspace.Open(o.workspace), next.Report, judged))
		if err != nil {
			return err
		}
		return a.printAgreement(ctx, o.output, judged, given)
	}
	result, err := compare.NewPairwise(base.Report, next.Report, judged)
	if err != nil {
		return errors.New("the judge failed on every case\nmend that, and give this command again")
	}
	return cmp.Or(a.printPairwise(ctx, o.output, result, base, next), a.tellGate(gatePairwise(o.gate, result, next)))
}

// gatePairwise takes the win rate for the score, and a loss for a regression.
func gatePairwise(asked workspace.GateSettings, result *compare.Pairwise, next workspace.FinishedRun) (outcome gateOutcome) {
	if asked == (workspace.GateSettings{}) {
		return outcome
	}
	gate := asked.Against(nil)
	gate.Baseline, gate.Decision = result.Even, result.Comparison.Decision
	checked, err := gate.Check(result.Scored)
	failures, _ := ui.DescribeGate(checked)
	for _, failure := range failures {
		outcome.failures = append(outcome.failures, export.GateFailure{Solution: next.Title(), Reason: failure})
	}
	outcome.err = err
	return outcome
}

func (a *app) printPairwise(ctx context.Context, format string, result *compare.Pairwise, base, next workspace.FinishedRun) error {
	before, after := workspace.Reports([]workspace.FinishedRun{base}).Summary(), workspace.Reports([]workspace.FinishedRun{next}).Summary()
	if format == formatJSON {
		return jsonval.Write(a.stdout, map[string]any{"base": before, "new": after, "pairwise": result})
	}
	return a.printFindings(ctx, format, "Answer against answer", func(most int) ([][2]string, ui.Table) {
		return ui.DescribePairwise(result, ui.SideName(before), ui.SideName(after), most)
	})
}

// printFindings writes some facts, and a table of cases that describe cuts to a number of rows.
func (a *app) printFindings(ctx context.Context, format, title string, describe func(most int) ([][2]string, ui.Table)) error {
	const mostListed = 20
	switch format {
	case formatMarkdown:
		facts, cases := describe(mostListed)
		return export.FindingsMarkdown(a.stdout, title, facts, cases)
	case formatHTML:
		facts, cases := describe(math.MaxInt)
		return export.FindingsHTML(ctx, a.stdout, title, facts, cases)
	}
	a.out.Findings(describe(mostListed))
	return nil
}
