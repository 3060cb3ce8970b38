package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"trapstreet/internal/author/labels"
	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/report"
	"trapstreet/internal/report/compare"
	"trapstreet/internal/ui"
	"trapstreet/internal/workspace"
)

func (a *app) compareMarks(ctx context.Context, o *compareOptions, args []string) error {
	if len(args) > 1 {
		return errors.New("--marks goes with one run\nusage: tp compare RUN --marks FILE")
	}
	w := workspace.Open(o.workspace)
	sides, err := w.Load(firstOr(args, workspace.Latest), o.alias())
	if err != nil {
		return err
	}
	// Of several repeats or variants, the newest is the one that tp report -o csv gives.
	group := sides[len(sides)-1]
	run := &group[len(group)-1]
	if i := slices.IndexFunc(group, func(each workspace.FinishedRun) bool { return each.ID == firstOr(args, "") }); i >= 0 {
		run = &group[i]
	}
	given, err := labels.Read(o.marks, run.Report, a.hasAnswersOf(w, run.Report))
	if err != nil {
		return err
	}
	if _, err := sides.KeepTagged(o.tags, nil); err != nil {
		return err
	}
	return a.printAgreement(ctx, o.output, run.Report, given)
}

func (a *app) printAgreement(ctx context.Context, format string, judged *report.Report, given map[string]float64) error {
	agreement, err := compare.WithLabels(judged, given)
	switch {
	case err != nil:
		return err
	case format == formatJSON:
		return jsonval.Write(a.stdout, agreement)
	}
	return a.printFindings(ctx, format, "The judge against your marks", func(most int) ([][2]string, ui.Table) {
		return ui.DescribeAgreement(agreement, most)
	})
}

// hasAnswersOf tells whether a run with an id gave the answers of one of these.
func (a *app) hasAnswersOf(w workspace.Workspace, reports ...*report.Report) func(id string) bool {
	return func(id string) bool {
		if !workspace.IsRunID(id) {
			a.log.Warn(fmt.Sprintf("run_id %.40q was rewritten, as spreadsheets do with dates, so tp cannot check that the marks are for this run", id))
			return true
		}
		return slices.ContainsFunc(reports, func(r *report.Report) bool { return w.HasAnswersOf(r, id) })
	}
}
