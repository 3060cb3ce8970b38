package client

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"time"

	"trapstreet/internal/base/httpretry"
	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/words"
	"trapstreet/internal/config"
	"trapstreet/internal/gitsrc"
	"trapstreet/internal/model"
	"trapstreet/internal/report"
	"trapstreet/internal/wire"
)

// Entry is a solution that is ready to be run on site.
type Entry struct {
	wire.SiteEntry
	Task  wire.Task
	Terms *model.SiteRuns
}

// PrepareEntry finds the commit of a solution's folder, unless a git source is given. The board is the one with the id, or else that of its task with the alias.
func (c *Client) PrepareEntry(ctx context.Context, solution, alias, id string) (entry Entry, err error) {
	entry.Source, entry.ClientRunID = gitsrc.Redact(solution), rand.Text()
	version := ""
	if !gitsrc.IsSource(solution) {
		var ref config.TaskRef
		var origin report.Origin
		if entry.Source, ref, origin, err = inspectSolution(ctx, cmp.Or(solution, "."), alias); err != nil {
			return entry, err
		}
		if found, _ := c.Resolve(ctx, origin); found.TaskID != "" && (id == "" || id == found.TaskID) {
			id, version = found.TaskID, found.VersionID
		} else if id == "" {
			return entry, fmt.Errorf("the task %s of its %s is no commit that this server has a board for\nname the board with --to ID", ref.Alias, config.SolutionFile)
		}
	}
	if id == "" {
		return entry, errors.New("a git source needs the board to be named\nadd --to ID")
	}
	found, err := c.Task(ctx, id, version)
	if err != nil {
		return entry, err
	}
	entry.Task, entry.VersionID, entry.Private = found.Task, found.VersionID, found.Task.Visibility == model.Private
	for _, each := range found.Task.Versions {
		if each.ID == found.VersionID {
			entry.Terms = each.SiteRuns
		}
	}
	if entry.Terms == nil {
		return entry, fmt.Errorf("%s runs nothing on site, as it has not been admitted with site_runs\nrun the solution here with tp run, and then tp submit", id)
	}
	return entry, nil
}

// inspectSolution returns a folder's git source, and the task that it names. That has no origin unless it is pinned to a commit.
func inspectSolution(ctx context.Context, dir, alias string) (source string, ref config.TaskRef, task report.Origin, _ error) {
	solution, err := config.LoadSolution(dir)
	if err != nil {
		return "", ref, task, err
	}
	if ref, err = solution.Task(cmp.Or(alias, solution.Tasks[0].Alias)); err != nil {
		return "", ref, task, err
	}
	standing := gitsrc.Inspect(ctx, solution.Dir, []string{filepath.Join(solution.Dir, config.SolutionFile)}, nil)
	if !standing.Origin.Anchored() {
		return "", ref, task, fmt.Errorf("the server runs a commit, and this folder is none: %s %s\n%s",
			standing.Origin.Issue, words.Some(standing.Files), cmp.Or(standing.Remedy, "commit it and push it"))
	}
	if !gitsrc.IsSource(ref.Source) {
		task = gitsrc.Inspect(ctx, solution.Path(ref.Source), nil, nil).Origin
	} else if pinned, err := gitsrc.Parse(ref.Source); err == nil {
		task = report.Origin{Repo: report.Text(gitsrc.Canonical(pinned.Repo)), Commit: report.Text(pinned.Rev), Subdirectory: report.Text(pinned.Subdir)}
	}
	return standing.Origin.Source(), ref, task, nil
}

// Enter has the server run an entry.
func (c *Client) Enter(ctx context.Context, entry Entry) (wire.Evaluation, error) {
	return persist[wire.Evaluation](ctx, c, "/api/v2/entries", jsonval.Of(entry.SiteEntry))
}

// Follow waits until an entry has ended, and tells of each new status. When ctx ends first, it returns the entry as it last was.
func (c *Client) Follow(ctx context.Context, last wire.Evaluation, tell func(model.EvaluationStatus)) (wire.Evaluation, error) {
	for wait := pollEvery / 4; !model.EvaluationStatus(last.Run.Status).HasEnded(); wait = min(wait+wait/50, 5*time.Second) {
		select {
		case <-ctx.Done():
			return last, nil
		case <-time.After(wait):
		}
		e, err := call[wire.Evaluation](ctx, c, runPath(last.Run.ID, ""), nil)
		switch {
		case httpretry.MayPass(err) || ctx.Err() != nil:
			continue
		case err != nil:
			return last, err
		case e.Run.Status != last.Run.Status:
			tell(model.EvaluationStatus(e.Run.Status))
		}
		last = e
	}
	return last, nil
}

// Practice returns how an entry did on the public cases, and with an id all that it left on that one.
func (c *Client) Practice(ctx context.Context, runID, caseID string) (wire.Practice, error) {
	return call[wire.Practice](ctx, c, runPath(runID, "/practice?case="+url.QueryEscape(caseID)), nil)
}

// Balance returns the user's credit for runs on site.
func (c *Client) Balance(ctx context.Context) (usd float64, _ error) {
	me, err := call[wire.Me](ctx, c, "/api/me", nil)
	return me.CreditUSD, err
}
