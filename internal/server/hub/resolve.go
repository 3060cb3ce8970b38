package hub

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"

	"trapstreet/internal/gitsrc"
	"trapstreet/internal/model"
	"trapstreet/internal/report"
	"trapstreet/internal/server/repos"
	"trapstreet/internal/server/store"
)

// fetchWithin lets a submission fetch both sides and still be answered in time.
const fetchWithin = 11 * time.Second

var fullCommit = regexp.MustCompile(`^([0-9a-f]{40}|[0-9a-f]{64})$`)

// canonical writes an origin the one way, and without any token that its address held.
func canonical(o report.Origin) report.Origin {
	return report.Origin{
		Repo:         report.Text(gitsrc.Canonical(strings.TrimSpace(string(o.Repo)))),
		Commit:       report.Text(strings.ToLower(string(o.Commit))),
		Subdirectory: report.Text(gitsrc.CleanSubdir(string(o.Subdirectory))),
		Issue:        report.Text(gitsrc.Redact(string(o.Issue))),
	}
}

func checkOrigin(side string, o report.Origin) error {
	if len(o.Repo)+len(o.Subdirectory)+len(o.Issue) > longestRef || o.Commit != "" && !fullCommit.MatchString(string(o.Commit)) {
		return Refuse(Invalid, "provenance.%s needs a whole commit id, and an address of at most 1,000 bytes", side)
	}
	return nil
}

// Resolve finds the version that a run of this task belongs to, among those the actor can submit to.
func (h *Hub) Resolve(ctx context.Context, actor model.Account, task report.Origin) (store.Candidate, error) {
	task = canonical(task)
	if !task.Anchored() {
		return store.Candidate{}, Refuse(Invalid,
			"the run's task is not anchored to a commit (%.100s), so it matches no registered task; "+
				"commit and push the task, or name its git source in trap.yaml, and run again", cmp.Or(task.Issue, "no repo"))
	}
	candidates, err := h.store.Candidates(ctx, actor.ID, string(task.Repo), string(task.Subdirectory))
	if err != nil {
		return store.Candidate{}, err
	}
	if len(candidates) == 0 {
		return store.Candidate{}, Refuse(NotFound,
			"no task is registered for %.300s; register it at /tasks/new, or with tp task register", task.Source())
	}

	private := slices.DeleteFunc(slices.Clone(candidates), func(c store.Candidate) bool { return !c.Task.Private })
	for _, among := range [][]store.Candidate{private, candidates[len(private):]} {
		i, err := h.match(ctx, actor, among, task)
		if err != nil {
			return store.Candidate{}, err
		}
		if i >= 0 {
			return among[i], nil
		}
	}
	return store.Candidate{}, Refuse(NotFound,
		"commit %s is not a registered version of task %s; run against %s, or ask the task's owner to add your commit",
		gitsrc.Short(string(task.Commit)), candidates[0].Task.ID, candidates[0].Version.Source())
}

// match returns the index of the version at the task's commit, or else of one with the same files, or -1.
// So an unrelated commit in a repository of many tasks does not strand a paid run.
func (h *Hub) match(ctx context.Context, actor model.Account, among []store.Candidate, task report.Origin) (int, error) {
	exact := slices.IndexFunc(among, func(c store.Candidate) bool { return c.Version.Commit == string(task.Commit) })
	hasTree := func(c store.Candidate) bool { return c.Version.Tree != "" }
	if exact >= 0 || !fullCommit.MatchString(string(task.Commit)) || !slices.ContainsFunc(among, hasTree) {
		return exact, nil
	}
	tree, err := h.fetchedTree(ctx, cmp.Or(actor.ID, "strangers"), task)
	if _, refused := errors.AsType[repos.Refusal](err); err != nil && !refused {
		return -1, err
	}
	return slices.IndexFunc(among, func(c store.Candidate) bool { return hasTree(c) && c.Version.Tree == tree }), nil
}

// fetchedTree fetches an anchored origin, unless that has worked before, and returns its folder's tree.
func (h *Hub) fetchedTree(ctx context.Context, who string, o report.Origin) (string, error) {
	repo, commit, path := string(o.Repo), string(o.Commit), string(o.Subdirectory)
	if tree, err := h.store.FetchedTree(ctx, repo, commit, path); !errors.Is(err, store.ErrNotFound) {
		return tree, err
	}
	if err := h.limits.allow(fetching, who); err != nil {
		return "", err
	}
	tree, err, _ := h.fetches.Do(digest(repo, commit, path), func() (any, error) {
		// It outlives a caller who gives up, so that the next attempt finds it done.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), fetchWithin)
		defer cancel()
		tree, err := h.repos.Tree(ctx, gitsrc.Source{Repo: repo, Rev: commit, Subdir: path})
		if errors.Is(err, context.DeadlineExceeded) {
			return "", &Error{Unavailable, "fetching " + repo + " took too long; try again", 5}
		}
		if err != nil {
			return "", err
		}
		return tree, h.store.Write(ctx, func(q store.Queries) error { return q.RememberFetched(ctx, repo, commit, path, tree) })
	})
	return tree.(string), err
}

// checkReachable refuses a solution that not everyone could fetch.
func (h *Hub) checkReachable(ctx context.Context, actor model.Account, solution report.Origin) error {
	const remedy = "commit the solution, push it to a public repository, and run again"
	if !solution.Anchored() {
		return Refuse(Invalid, "a public task takes only solutions that anyone can fetch, "+
			"and this one is not anchored to a commit (%.100s); %s",
			cmp.Or(solution.Issue, "no repo"), remedy)
	}
	solution.Subdirectory = ""
	_, err := h.fetchedTree(ctx, actor.ID, solution)
	if refusal, ok := errors.AsType[repos.Refusal](err); ok {
		return Refuse(Invalid, "a public task takes only solutions that anyone can fetch, and %s cannot be: %s; "+
			"push commit %s there and submit again, or move the solution to a public repository and run again", solution.Repo, refusal, gitsrc.Short(string(solution.Commit)))
	}
	return err
}
