package runner

import (
	"errors"
	"fmt"
	"slices"

	"trapstreet/internal/runner/plan"
	"trapstreet/internal/workspace"
)

// selectFailed narrows a selection to the cases that Failed got wrong, in any of its repeats or variants.
func (req Request) selectFailed(selection *plan.Selection, byTask [][]plan.Sources) (err error) {
	if req.Failed == "" {
		return nil
	}
	if len(byTask) > 1 || req.Settings.StopsWhenDecided() {
		return errors.New("--failed goes with one task, and not with --until-decided\nleave one out")
	}
	series := byTask[0][0].Series
	var sides workspace.Sides
	if req.Failed == workspace.Latest {
		var batch [][]workspace.RunDir
		if batch, err = series.FinishedBatch(workspace.Latest); err == nil {
			sides, err = workspace.ReadSides(batch...)
		}
	} else {
		sides, err = series.Load(req.Failed, series.Alias)
	}
	if err != nil {
		return fmt.Errorf("--failed: %w", err)
	}
	selection.FailedIn, selection.Among = sides[0][0].ID, map[string]float64{}
	for _, run := range slices.Concat(sides...) {
		for _, c := range run.Report.Failures() {
			selection.Among[c.ID] = 0
		}
	}
	if len(selection.Among) == 0 {
		return fmt.Errorf("run %s got no case wrong, so there is none to run\nleave out --failed", selection.FailedIn)
	}
	return nil
}
