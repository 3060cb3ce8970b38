package workspace

import (
	"context"
	"fmt"
	"slices"

	"trapstreet/internal/gitsrc"
)

// atRevision reads the newest run that was made at a commit of the current repository, with its repeats and variants. A complete one goes before a trial.
func (w Workspace) atRevision(revision, alias string) (Sides, error) {
	commit := gitsrc.Commit(context.Background(), ".", revision)
	if commit == "" {
		return nil, fmt.Errorf("%s does not exist, as a file or as a commit of this repository\nname a report file, a run's folder or id, a commit, or a solution", revision)
	}
	series, err := w.Locate("", alias)
	if err != nil {
		return nil, err
	}
	runs := slices.DeleteFunc(series.Runs(), func(run RunDir) bool { return !run.Finished() || run.glance().commit != commit })
	if len(runs) == 0 {
		return nil, fmt.Errorf("no run here was made at %s, which is %s\ncheck that commit out and run it; tp runs shows each run's commit", revision, gitsrc.Short(commit))
	}
	edited := runs[0]
	runs = slices.DeleteFunc(runs, func(run RunDir) bool { return run.glance().uncommitted })
	if len(runs) == 0 {
		return nil, fmt.Errorf("the runs at %s all had edits that are not in that commit\nto take the newest all the same, name it: %s", revision, edited.ID)
	}
	complete := slices.IndexFunc(runs, func(run RunDir) bool { return run.Status().State == Complete })
	return ReadSides(series.Batch(runs[max(complete, 0)])...)
}
