package hub

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"trapstreet/internal/config"
	"trapstreet/internal/gitsrc"
	"trapstreet/internal/model"
	"trapstreet/internal/server/store"
)

// AddVersion registers another commit of a task that the actor manages. One with the files of a version keeps that one's board.
func (h *Hub) AddVersion(ctx context.Context, actor model.Account, id string, wanted model.NewVersion) (TaskAt, error) {
	task, err := h.Managed(ctx, actor, id, "")
	if err == nil && task.Archived {
		err = Refuse(Conflict, "this task is archived; restore it first")
	}
	if err != nil {
		return task, err
	}
	p, err := h.propose(ctx, actor, model.Draft{Ref: wanted.Ref}, task.Versions)
	if err != nil {
		return task, err
	}
	p.Version.TaskID = id
	if existing, has := h.sameFiles(ctx, task.Versions, p.Version); has {
		return h.keepBoard(ctx, actor, task, existing, p.Version, wanted)
	}
	next, err := h.planVersion(ctx, task, p, wanted)
	if err != nil {
		return task, err
	}
	if wanted.DryRun {
		task.Version, task.Review.Changes, task.Warnings = next.Version, next.describe(task.Versions), append(p.Content.Unfetched(), next.warnings...)
		return task, checkUnclaimed(ctx, h.store.Queries, task.Task, p.Version)
	}
	if err := h.changeTask(ctx, task.Task, func(q store.Queries) error { return next.add(ctx, q, task.Task) }); err != nil {
		return task, err
	}
	added, err := h.registered(ctx, actor, next.Proposal)
	added.Review.Changes, added.Warnings = next.describe(task.Versions), append(added.Warnings, next.warnings...)
	return added, err
}

// sameFiles finds the version that runs of a commit count for already.
func (h *Hub) sameFiles(ctx context.Context, versions model.Versions, v model.Version) (model.Version, bool) {
	versions = slices.DeleteFunc(slices.Clone(versions), func(other model.Version) bool {
		return gitsrc.SameRepo(other.Repo) != gitsrc.SameRepo(v.Repo) || other.Path != v.Path
	})
	i := slices.IndexFunc(versions, func(other model.Version) bool { return other.Commit == v.Commit })
	if i < 0 {
		i = slices.IndexFunc(versions, func(other model.Version) bool {
			return v.Tree != "" && other.Tree == v.Tree && !h.judgeLooksOutside(ctx, other)
		})
	}
	if i < 0 {
		return model.Version{}, false
	}
	return versions[i], true
}

// judgeLooksOutside reports whether hidden answers use files that the folder's tree says nothing of.
func (h *Hub) judgeLooksOutside(ctx context.Context, v model.Version) bool {
	if v.Overlay == "" {
		return false
	}
	if h.Reserve(ctx, MaxReportBytes) != nil {
		return true
	}
	overlay, _ := h.store.Overlay(ctx, v)
	private, err := config.ParseTask(overlay.Files[config.TaskFile])
	return err != nil || private.Judge == nil || !private.IsSelfContained()
}

// keepBoard makes a version the default again when a new commit goes back to its files.
func (h *Hub) keepBoard(ctx context.Context, actor model.Account, task TaskAt, existing, given model.Version, wanted model.NewVersion) (TaskAt, error) {
	isNewCommit, label := existing.Commit != given.Commit, task.Versions.Label(existing)
	var changes []string
	if isNewCommit {
		changes = append(changes, "this commit has the same files as version "+label+", so its runs count on that board")
	} else if wanted.DryRun {
		changes = append(changes, "this is version "+label+" already")
	}
	if wanted.HiddenAnswers != nil && *wanted.HiddenAnswers {
		changes = append(changes, "with new answers it takes no runs until it is admitted, and its graded runs do not rank until they have been graded again")
		changes = append(changes, "any self-reported rows stay, on a tab of their own")
	}
	var err error
	if *cmp.Or(wanted.Default, &isNewCommit) && existing.ID != task.Version.ID {
		if changes = append(changes, model.BecomesDefault); !wanted.DryRun {
			err = h.changeTask(ctx, task.Task, func(q store.Queries) error { return q.Promote(ctx, existing.ID) })
		}
	}
	if err == nil {
		task, err = h.Task(ctx, actor, task.ID, existing.ID)
	}
	task.Review.Changes = changes
	return task, err
}

// RemoveVersion undoes the adding of one, unless other people have sent it runs.
func (h *Hub) RemoveVersion(ctx context.Context, actor model.Account, id, commit string) (TaskAt, error) {
	task, err := h.Managed(ctx, actor, id, commit)
	if err != nil {
		return task, err
	}
	err = h.changeTask(ctx, task.Task, func(q store.Queries) error {
		versions, err := q.Versions(ctx, id)
		others, errOthers := hasOthersRuns(ctx, q, actor, id, task.Version.ID)
		switch {
		case cmp.Or(err, errOthers) != nil:
			return cmp.Or(err, errOthers)
		case len(versions) == 1:
			return Refuse(Conflict, "this is the task's only version; delete the task instead")
		case others:
			return Refuse(Conflict, "other people have sent runs to this version, so it stays; make another one the default instead")
		default:
			return orMissing(q.DeleteVersion(ctx, task.Version.ID), "version of this task at commit", commit)
		}
	})
	if err != nil {
		return task, err
	}
	left, err := h.Task(ctx, actor, id, "")
	left.Review.Changes = []string{fmt.Sprintf("version %s is removed, and the default is %s", task.Versions.Label(task.Version), task.Versions.Label(left.Version))}
	return left, err
}

// hasOthersRuns asks about a whole task, or with an id about one version.
func hasOthersRuns(ctx context.Context, q store.Queries, actor model.Account, taskID, versionID string) (bool, error) {
	entrants, err := q.Entrants(ctx, taskID, versionID)
	return slices.ContainsFunc(entrants, func(id string) bool { return id != actor.ID }), err
}
