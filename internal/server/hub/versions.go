package hub

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"trapstreet/internal/config"
	"trapstreet/internal/gitsrc"
	"trapstreet/internal/model"
	"trapstreet/internal/server/memory"
	"trapstreet/internal/server/store"
	"trapstreet/internal/wire"
)

// AddVersion registers another commit of a task that the actor manages. One with the task of a version keeps that one's board.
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
	if existing, has := h.sameTask(ctx, task.Versions, p, wanted); has {
		return h.keepBoard(ctx, actor, task, existing, p, wanted)
	}
	next, err := h.planVersion(ctx, task, p, wanted)
	if err != nil {
		return task, err
	}
	if wanted.DryRun {
		task.Version = next.Version
		task.Review.Changes = next.describe(task.Versions)
		task.Warnings = append(p.Content.Unfetched(), next.warnings...)
		return task, checkUnclaimed(ctx, h.store.Queries, task.Task, p.Version)
	}
	if err := h.changeTask(ctx, task.Task, func(q store.Queries) error { return next.add(ctx, q, task.Task) }); err != nil {
		return task, err
	}
	added, err := h.registered(ctx, actor, next.Proposal)
	added.Review.Changes = next.describe(task.Versions)
	added.Warnings = append(added.Warnings, next.warnings...)
	return added, err
}

// sameTask finds the version that runs of a commit count for already.
func (h *Hub) sameTask(ctx context.Context, versions model.Versions, p Proposal, wanted model.NewVersion) (model.Version, bool) {
	v := p.Version
	versions = slices.DeleteFunc(slices.Clone(versions), func(other model.Version) bool {
		return gitsrc.SameRepo(other.Repo) != gitsrc.SameRepo(v.Repo) || other.Path != v.Path
	})
	looksOutside := func(other model.Version) bool { return h.judgeLooksOutside(ctx, other) }
	i := slices.IndexFunc(versions, func(other model.Version) bool { return other.IsAt(v.Commit) })
	if i < 0 {
		i = slices.IndexFunc(versions, func(other model.Version) bool { return other.HasTree(v.Tree) && !looksOutside(other) })
	}
	if i < 0 {
		if *cmp.Or(wanted.HiddenAnswers, new(false)) { // the README may have been changed to take them out
			versions = slices.DeleteFunc(versions, func(other model.Version) bool { return other.Overlay == "" })
		}
		brief, cancel := context.WithTimeout(ctx, registerWithin)
		defer cancel()
		i, _ = h.describedAnew(brief, versions, p.read, looksOutside)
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
	if memory.Reserve(ctx, wire.MaxUploadBytes) != nil {
		return true
	}
	overlay, _ := h.store.Overlay(ctx, v)
	private, err := config.ParseTask(overlay.Files[config.TaskFile])
	return err != nil || !private.HasJudge() || !private.IsSelfContained()
}

// keepBoard has a version show the README of a new commit with the same task, and makes it the default again.
func (h *Hub) keepBoard(ctx context.Context, actor model.Account, task TaskAt, existing model.Version, p Proposal, wanted model.NewVersion) (TaskAt, error) {
	isNewCommit := !existing.IsAt(p.Version.Commit)
	label := task.Versions.Label(existing)
	hasSameFiles := existing.HasTree(p.Version.Tree)
	describes := isNewCommit && (!hasSameFiles || existing.AboutCommit != "")
	promotes := *cmp.Or(wanted.Default, &isNewCommit) && existing.ID != task.Version.ID
	var changes []string
	say := func(when bool, line string) {
		if when {
			changes = append(changes, line)
		}
	}
	say(isNewCommit && hasSameFiles, "this commit has the same files as version "+label+", so its runs count on that board")
	say(isNewCommit && !hasSameFiles, "this commit changes only the README, its images or the licence of version "+label+", so that board stays, with this README")
	say(!isNewCommit, "this is version "+label+" already")
	getsAnswers := wanted.HiddenAnswers != nil && *wanted.HiddenAnswers
	say(getsAnswers, "if the answers differ from those that it has, it takes no runs until it is admitted, and its graded runs do not rank until they have been graded again")
	say(getsAnswers && !existing.HasHiddenAnswers(), "its self-reported rows stay, on a tab of their own")
	say(promotes, model.BecomesDefault)
	if describes {
		if err := h.checkKeepsAnswers(ctx, existing, p.Version); err != nil {
			return task, err
		}
	}
	if !wanted.DryRun {
		err := h.changeTask(ctx, task.Task, func(q store.Queries) (err error) {
			if describes {
				err = q.Describe(ctx, existing.ID, p.Version, p.Content.Readme)
			}
			if promotes && err == nil {
				err = q.Promote(ctx, existing.ID)
			}
			return err
		})
		if err != nil {
			return task, err
		}
	}
	task, err := h.Task(ctx, actor, task.ID, existing.ID)
	task.Review.Changes = changes
	if describes && err == nil {
		h.fetchedQuestions(ctx, task.Version) // while the repository is known to be there
	}
	return task, err
}

// checkKeepsAnswers refuses a commit whose README gives a version's hidden answers away.
func (h *Hub) checkKeepsAnswers(ctx context.Context, existing, commit model.Version) error {
	if existing.Overlay == "" {
		return nil
	}
	if err := memory.Reserve(ctx, wire.MaxUploadBytes); err != nil {
		return err
	}
	overlay, err := h.store.Overlay(ctx, existing)
	if err != nil {
		return err
	}
	_, err = h.checkUnpublished(ctx, commit, overlay)
	return err
}

// RemoveVersion undoes the adding of one, unless other people have sent it runs.
func (h *Hub) RemoveVersion(ctx context.Context, actor model.Account, id, commit string) (TaskAt, error) {
	task, err := h.Managed(ctx, actor, id, commit)
	if err != nil {
		return task, err
	}
	if v := task.Version; commit != v.ID && !strings.HasPrefix(v.Commit, strings.ToLower(commit)) {
		return task, Refuse(Conflict, "that commit is no version of its own: it gave version %s its README; to change that, register another commit", task.Versions.Label(v))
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
