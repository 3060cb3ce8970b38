package runner

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"

	"trapstreet/internal/base/paths"
	"trapstreet/internal/config"
	"trapstreet/internal/gitsrc"
	"trapstreet/internal/workspace"
)

// pair is a solution and one of its tasks, both on disk.
type pair struct {
	req       Request
	ui        UI
	workspace workspace.Workspace

	// argument is the solution as the user named it.
	argument string
	key      string
	// title names a solution that has no name.
	title    string
	solution *config.Solution
	ref      config.TaskRef
	task     *config.Task
	// The checkouts are nil for local folders.
	solutionCheckout, taskCheckout *gitsrc.Checkout
}

// openSolution fetches the solution if need be, and reads its trap.yaml.
func openSolution(ctx context.Context, argument string, req Request, ui UI) (*pair, error) {
	p := &pair{argument: argument, req: req, ui: ui}
	dir, err := p.solutionDir(ctx)
	if err != nil {
		return nil, err
	}
	if p.solution, err = config.LoadSolution(dir); err != nil {
		return nil, err
	}
	p.warn(p.solution.Warnings)
	p.title = filepath.Base(p.solution.Dir)
	if p.solutionCheckout == nil {
		p.key = workspace.LocalKey(p.solution.Dir)
	}
	if p.ref, err = p.solution.Task(req.Task); err != nil {
		return nil, err
	}
	p.workspace, err = workspace.Create(req.Workspace)
	return p, err
}

func (p *pair) solutionDir(ctx context.Context) (string, error) {
	if !gitsrc.IsSource(p.argument) {
		if p.req.CloneTo != "" {
			return "", errors.New("--clone-to is for a solution that is a git source\nleave it out to run a folder")
		}
		return p.argument, nil
	}
	source, err := gitsrc.Parse(p.argument)
	if err != nil {
		return "", err
	}
	if err := p.ui.Trust(ctx, source); err != nil {
		return "", err
	}
	dest, err := filepath.Abs(cmp.Or(p.req.CloneTo, source.RepoName()))
	if err != nil {
		return "", err
	}
	fetcher := p.ui.fetcher()
	fetcher.Frozen = p.req.Resume != ""
	checkout, err := fetcher.Visible(ctx, source, dest)
	if err != nil {
		return "", err
	}
	p.solutionCheckout, p.key = &checkout, workspace.RemoteKey(checkout.Source)
	return checkout.Dir(), nil
}

// openTask fetches the task if need be, and reads it. With the header of an unfinished run,
// a branch stays at the commit that the run began with.
func (p *pair) openTask(ctx context.Context, unfinished *workspace.Header) error {
	dir, err := p.taskDir(ctx, unfinished)
	if err != nil {
		return err
	}
	if filepath.Base(dir) == config.TaskFile {
		dir = filepath.Dir(dir)
	}
	resolved, err := paths.ResolveDir(dir)
	if err != nil {
		return p.ref.Pos.Problem("task %q is not at %s\na source is a folder, relative to this file, or a git address",
			p.ref.Alias, paths.Short(dir))
	}
	if p.task, err = config.LoadTask(resolved); err != nil {
		return err
	}
	p.warn(p.task.Warnings)
	return nil
}

func (p *pair) taskDir(ctx context.Context, unfinished *workspace.Header) (string, error) {
	if !gitsrc.IsSource(p.ref.Source) {
		if p.ref.CloneTo != "" {
			return "", p.ref.Pos.Problem("clone_to is for git sources, and this source is a folder\nremove clone_to")
		}
		return p.solution.Path(p.ref.Source), nil
	}
	source, err := gitsrc.Parse(p.ref.Source)
	if err != nil {
		return "", p.ref.Pos.Problem("%v", err)
	}
	if err := p.ui.Trust(ctx, source); err != nil {
		return "", err
	}
	fetcher := p.ui.fetcher()
	if unfinished != nil && unfinished.TaskSource == p.taskSource() {
		fetcher.Frozen, fetcher.Pin = true, unfinished.TaskCommit
	}
	var checkout gitsrc.Checkout
	if p.ref.CloneTo != "" {
		checkout, err = fetcher.Visible(ctx, source, p.solution.Path(p.ref.CloneTo))
	} else {
		checkout, err = fetcher.Cached(ctx, source, p.workspace.ReposDir())
	}
	p.taskCheckout = &checkout
	return checkout.Dir(), err
}

// taskSource is the task's git source without its secret, or "" for a folder.
func (p *pair) taskSource() string {
	if source, err := gitsrc.Parse(p.ref.Source); err == nil && gitsrc.IsSource(p.ref.Source) {
		return source.String()
	}
	return ""
}

func (p *pair) warn(problems config.Problems) {
	if len(problems) > 0 {
		p.ui.Warn(problems.Error())
	}
}
