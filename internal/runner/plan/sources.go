package plan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"trapstreet/internal/base/paths"
	"trapstreet/internal/config"
	"trapstreet/internal/gitsrc"
	"trapstreet/internal/solvers"
	"trapstreet/internal/task"
	"trapstreet/internal/task/registry"
	"trapstreet/internal/workspace"
)

// Sources are a solution and one of its tasks, on disk. Task is nil until OpenTask has fetched it.
type Sources struct {
	// Argument is the solution as the user named it, and Title names one that has no name.
	Argument, Title string
	Solution        *config.Solution
	Task            *task.Task
	// Series is where the runs of the two are kept.
	Series workspace.Series

	// Bare is set for a solution that has no trap.yaml.
	Bare *workspace.Bare

	ref config.TaskRef
	// spec is nil until WithVariant, which a plan that only scores never calls.
	spec solvers.Spec
	// variants are all of the solution's that are to run.
	variants []Sources
	// The checkouts are nil for local folders.
	solutionCheckout, taskCheckout *gitsrc.Checkout
}

// OpenSolutions fetches the solutions if need be, and reads their trap.yaml files. It returns all of them for each task.
func (pl Planner) OpenSolutions(ctx context.Context) (byTask [][]Sources, err error) {
	var all []Sources
	for _, argument := range pl.Request.Solutions {
		s, err := pl.openSolution(ctx, argument)
		if err != nil && len(all) > 0 && pl.Request.Bare != nil && !paths.Exists(argument) {
			return nil, fmt.Errorf("%w\nif it is meant as another value, repeat a flag for each, as in --model A --model B", err)
		}
		if err != nil {
			return nil, err
		}
		for i, other := range all {
			if other.Series.Key == s.Series.Key {
				return nil, fmt.Errorf("%s is named twice\nto run it several times, use --repeat", argument)
			}
			if s.Bare == nil && filepath.Base(other.Solution.Dir) == filepath.Base(s.Solution.Dir) {
				all[i].Title = gitsrc.Redact(other.Argument)
				s.Title = gitsrc.Redact(s.Argument)
			}
		}
		all = append(all, s)
	}
	if err := pl.checkSet(all); err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(all, func(s Sources) bool { return s.Bare == nil }) { // each argument is a task
		return slices.Collect(slices.Chunk(all, 1)), nil
	}
	for _, alias := range pl.aliases(all[0].Solution) {
		ofTask := make([]Sources, len(all))
		for i, s := range all {
			if ofTask[i], err = s.OnTask(alias); err != nil && len(pl.Request.Tasks) > 0 {
				return nil, err
			}
		}
		byTask = append(byTask, ofTask)
	}
	return byTask, nil
}

// aliases are those of the tasks that are asked for, as the first solution has them.
func (pl Planner) aliases(first *config.Solution) (aliases []string) {
	if len(pl.Request.Tasks) == 0 {
		return []string{first.Tasks[0].Alias}
	}
	if _, err := first.Task(workspace.AllTasks); err == nil || !slices.Contains(pl.Request.Tasks, workspace.AllTasks) {
		return pl.Request.Tasks
	}
	for _, ref := range first.Tasks {
		aliases = append(aliases, ref.Alias)
	}
	return aliases
}

// OnTask returns the sources of a solution and another of its tasks, or with an error as they are.
func (s Sources) OnTask(alias string) (Sources, error) {
	ref, err := s.Solution.Task(alias)
	if err == nil {
		s.ref, s.Series.Alias = ref, ref.Alias
	}
	return s, err
}

func (pl Planner) openSolution(ctx context.Context, argument string) (s Sources, err error) {
	if registry.IsName(argument) {
		return pl.openBenchmark(ctx, argument)
	}
	if bare := cmp.Or(pl.Request.Bare, pl.storedBare(argument)); bare != nil {
		return pl.openBare(*bare, argument)
	}
	s.Argument = argument
	dir := argument
	if gitsrc.IsSource(argument) {
		if s.solutionCheckout, err = pl.fetchSolution(ctx, argument); err != nil {
			return s, err
		}
		dir = s.solutionCheckout.Dir()
	} else if pl.Request.CloneTo != "" {
		return s, errors.New("--clone-to is for a solution that is a git source\nleave it out to run a folder")
	}
	if s.Solution, err = config.LoadSolution(dir); err != nil {
		return s, err
	}
	pl.UI.warnOf(s.Solution.Warnings)
	s.ref = s.Solution.Tasks[0]
	s.Title = filepath.Base(s.Solution.Dir)
	s.Series = workspace.Series{Key: workspace.LocalKey(s.Solution.Dir), Alias: s.ref.Alias}
	if s.solutionCheckout != nil {
		s.Series.Key = workspace.RemoteKey(s.solutionCheckout.Source)
	}
	s.Series.Workspace, err = workspace.Create(pl.Request.Workspace)
	return s, err
}

func (pl Planner) fetchSolution(ctx context.Context, argument string) (*gitsrc.Checkout, error) {
	source, err := gitsrc.Parse(argument)
	if err != nil {
		return nil, err
	}
	if err := pl.UI.Trust(ctx, source); err != nil {
		return nil, err
	}
	dest, err := filepath.Abs(cmp.Or(pl.Request.CloneTo, source.RepoName()))
	if err != nil {
		return nil, err
	}
	fetcher := pl.UI.fetcher()
	fetcher.Frozen = pl.Request.Stored != ""
	checkout, err := fetcher.Visible(ctx, source, dest)
	return &checkout, err
}

// WithTaskDir returns the sources with a task's folder in place of the one that trap.yaml names.
func (s Sources) WithTaskDir(alias, taskDir string) Sources {
	s.ref = config.TaskRef{Alias: alias, Source: taskDir}
	s.Series.Alias = alias
	return s
}

// OpenTask returns the sources with their task fetched and read. With the header of an unfinished
// run, a branch stays at the commit that the run began with.
func (pl Planner) OpenTask(ctx context.Context, s Sources, unfinished *workspace.Header) (_ Sources, err error) {
	if s.Task != nil {
		return s, nil
	}
	dir := s.Solution.Path(s.ref.Source)
	if gitsrc.IsSource(s.ref.Source) {
		if s.taskCheckout, err = pl.fetchTask(ctx, s, unfinished); err != nil {
			return s, err
		}
		dir = s.taskCheckout.Dir()
	} else if s.ref.CloneTo != "" {
		return s, s.ref.Pos.Problem("clone_to is for git sources, and this source is a folder\nremove clone_to")
	}
	resolved, err := paths.ResolveDir(task.Folder(dir))
	if err != nil {
		return s, s.ref.Pos.Problem("task %q is not at %s\na source is a folder, relative to this file, or a git address",
			s.ref.Alias, paths.Short(dir))
	}
	if s.Task, err = task.Load(resolved); err != nil {
		return s, err
	}
	pl.UI.warnOf(s.Task.Warnings)
	return s, s.keepListed()
}

func (pl Planner) fetchTask(ctx context.Context, s Sources, unfinished *workspace.Header) (*gitsrc.Checkout, error) {
	source, err := gitsrc.Parse(s.ref.Source)
	if err != nil {
		return nil, s.ref.Pos.Problem("%v", err)
	}
	if err := pl.UI.Trust(ctx, source); err != nil {
		return nil, err
	}
	fetcher := pl.UI.fetcher()
	if unfinished != nil && unfinished.TaskSource == source.String() {
		fetcher.Frozen, fetcher.Pin = true, unfinished.TaskCommit
	}
	var checkout gitsrc.Checkout
	if s.ref.CloneTo != "" {
		checkout, err = fetcher.Visible(ctx, source, s.Solution.Path(s.ref.CloneTo))
	} else {
		checkout, err = fetcher.Cached(ctx, source, s.Series.ReposDir())
	}
	return &checkout, err
}

// TaskCheckout gives the task's git source, without its secret, and the commit that it came to.
// Both are empty for a folder.
func (s Sources) TaskCheckout() (source, commit string) {
	if s.taskCheckout == nil {
		return "", ""
	}
	parsed, _ := gitsrc.Parse(s.ref.Source) // it has been fetched
	return parsed.String(), s.taskCheckout.Commit
}
