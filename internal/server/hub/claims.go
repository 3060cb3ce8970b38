package hub

import (
	"context"
	"errors"
	"log/slog"
	"path"
	"slices"
	"strings"

	"trapstreet/internal/base/paths"
	"trapstreet/internal/model"
	"trapstreet/internal/server/repos"
	"trapstreet/internal/server/store"
)

// checkReserved refuses a repository that the operator keeps to a team which the actor is not in.
func (h *Hub) checkReserved(ctx context.Context, actor model.Account, repo string) error {
	names := h.repos.ReservedFor(repo)
	for _, name := range names {
		team, err := h.store.AccountNamed(ctx, name)
		if err != nil && !errors.Is(err, store.ErrNotFound) || actor.Teams[team.ID] != "" {
			return err
		}
	}
	if len(names) == 0 {
		return nil
	}
	return Refuse(Forbidden, "this server keeps that repository to the team %s; ask one of its admins to add you", strings.Join(names, " or "))
}

// hasReservedRepos reports whether a prefix is kept to the team of this name. It asks the database, as tp admin has no such flag.
func hasReservedRepos(ctx context.Context, q store.Queries, name string) (bool, error) {
	prefixes, err := q.AllowedRepos(ctx)
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.EqualFold(repos.TeamOf(prefix), name) }), err
}

// warnOfMissingTeams tells the operator of a prefix that goes to whoever first makes a team of its name.
func (h *Hub) warnOfMissingTeams(ctx context.Context) error {
	for _, name := range h.repos.Teams() {
		team, err := h.store.AccountNamed(ctx, name)
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			return err
		}
		if !team.IsTeam {
			slog.Warn("--allow-repo names a team that does not exist; create it before someone else does", "team", name)
		}
	}
	return nil
}

// checkAccess refuses to show the actor, or anyone through them, a folder that only the server can fetch and that another's
// private task uses. Only the task that registered the folder first counts, so that a later copy locks nobody out.
// Own are the versions of the task in question.
func (h *Hub) checkAccess(ctx context.Context, actor model.Account, v model.Version, own model.Versions) error {
	if err := h.checkReserved(ctx, actor, v.Repo); err != nil {
		return err
	}
	private, err := h.store.PrivateVersions(ctx, repos.Loosely(v.Repo))
	first := slices.IndexFunc(private, func(c store.Candidate) bool { return overlap(c.Version, v) })
	if err != nil || first < 0 {
		return err
	}
	holder := private[first]
	cameFirst := slices.ContainsFunc(own, func(mine model.Version) bool {
		return overlap(mine, v) && mine.Created.Before(holder.Version.Created)
	})
	if cameFirst || actor.May(model.See, holder.Task) {
		return nil
	}
	public, err := h.store.Candidates(ctx, "", v.Repo, v.Path)
	isPublic := slices.ContainsFunc(public, func(c store.Candidate) bool { return c.Version.IsAt(v.Commit) || c.Version.HasTree(v.Tree) })
	if err != nil || isPublic || h.repos.IsOpenToAll(ctx, repos.SourceOf(v)) {
		return err
	}
	return Refuse(Forbidden, "someone else's private task uses this folder, which only the server can fetch; only that task's owner or team can register or publish it")
}

// overlap also holds for a folder inside the other, as one case in Harbor's format is a task by itself, and for one that was moved.
func overlap(a, b model.Version) bool {
	one := path.Clean("/" + a.Path)
	other := path.Clean("/" + b.Path)
	return repos.Loosely(a.Repo) == repos.Loosely(b.Repo) && (paths.Within(one, other) || paths.Within(other, one) || a.HasTree(b.Tree))
}

// checkUnclaimed refuses a version that another task has for the same audience.
func checkUnclaimed(ctx context.Context, q store.Queries, task model.Task, v model.Version) error {
	holders, err := q.Candidates(ctx, task.OwnerID, v.Repo, v.Path)
	for _, holder := range holders {
		sameOwner := holder.Task.OwnerID == task.OwnerID
		// The same files at another commit would draw off the runs that count for someone else's task.
		sameFiles := holder.Version.HasTree(v.Tree) && !sameOwner
		sameAudience := holder.Task.Private == task.Private && (sameOwner || !task.Private)
		if holder.Task.ID == task.ID || !sameAudience || !holder.Version.IsAt(v.Commit) && !sameFiles {
			continue
		}
		remedy := "submit to that one"
		if holder.Task.Archived {
			remedy = "that one is archived, and its owner can restore it"
		}
		return Refuse(Conflict, "this version is registered already, as the %s task %s; %s", task.Visibility(), holder.Task.ID, remedy)
	}
	return err
}
