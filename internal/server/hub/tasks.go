package hub

import (
	"context"
	"errors"
	"slices"

	"trapstreet/internal/base/words"
	"trapstreet/internal/model"
	"trapstreet/internal/server/store"
)

// Tasks lists the tasks that the actor may see. With an owner's name, it has that one's, the archived ones too.
func (h *Hub) Tasks(ctx context.Context, actor model.Account, search, tag, owner string, w model.Window) ([]model.Listed, error) {
	if len(search)+len(tag) > 500 {
		return nil, Refuse(Invalid, "the search is longer than 500 bytes; shorten it")
	}
	filter := store.TaskFilter{ViewerID: actor.ID, Search: search, Tag: tag}
	if owner != "" {
		account, err := h.Named(ctx, owner)
		if err != nil {
			return nil, err
		}
		filter.OwnerID = account.ID
	}
	return h.store.Tasks(ctx, filter, w)
}

// TaskAt is a task with all its versions, and one of them chosen.
type TaskAt struct {
	model.Task
	Versions model.Versions
	Version  model.Version
	// Warnings and Review are about a change that has just been made, or would be.
	Warnings []model.Finding
	Review   model.Review
}

// Task finds a task, at the version with this id or start of a commit, or else at its default.
func (h *Hub) Task(ctx context.Context, actor model.Account, id, commit string) (TaskAt, error) {
	task, err := h.store.Task(ctx, id)
	var versions model.Versions
	if err == nil && actor.May(model.See, task) {
		versions, err = h.store.Versions(ctx, id)
	}
	if errors.Is(err, store.ErrNotFound) || err == nil && len(versions) == 0 {
		return TaskAt{}, Refuse(NotFound, "there is no task %.100q; tp task list and the home page show those that there are", id)
	}
	if err != nil {
		return TaskAt{}, err
	}
	for _, version := range append(model.Versions{versions.Default()}, versions...) {
		if version.IsAt(commit) || version.ID == commit {
			return TaskAt{Task: task, Versions: versions, Version: version}, nil
		}
	}
	return TaskAt{}, missing("version of this task at commit", commit)
}

// Managed is Task for an actor who must manage it, and so must leave no doubt which version is meant.
func (h *Hub) Managed(ctx context.Context, actor model.Account, id, commit string) (TaskAt, error) {
	task, err := h.Task(ctx, actor, id, commit)
	if err == nil && !actor.May(model.Manage, task.Task) {
		return TaskAt{}, Refuse(Forbidden, "only the task's owner, %s, can do this; for a team, that is its admins", task.Owner)
	}
	var ids []string
	for _, v := range task.Versions {
		if commit != "" && commit != task.Version.ID && v.IsAt(commit) {
			ids = append(ids, v.ID+" ("+task.Versions.Label(v)+")")
		}
	}
	if len(ids) > 1 {
		return TaskAt{}, Refuse(Invalid, "several versions are at that commit; name one by its id: %s", words.Some(ids))
	}
	return task, err
}

// changeTask makes a change while nothing else changes the task or its boards. It is refused if the
// settings are no longer those that it was worked out from.
func (h *Hub) changeTask(ctx context.Context, task model.Task, change func(store.Queries) error) error {
	return h.store.Write(ctx, func(q store.Queries) error {
		switch now, err := q.LockTask(ctx, task.ID); {
		case err != nil:
			return orMissing(err, "task", task.ID)
		case digest(now) != digest(task):
			return errJustChanged
		default:
			return change(q)
		}
	})
}

var errJustChanged = &Error{Unavailable, "the task has just changed; try again", 1}

// OtherBoards lists a task's other versions that have rows, newest first.
func (h *Hub) OtherBoards(ctx context.Context, task TaskAt) (model.Versions, error) {
	if len(task.Versions) < 2 {
		return nil, nil
	}
	ids, err := h.store.VersionsWithRows(ctx, task.ID)
	return slices.DeleteFunc(slices.Clone(task.Versions), func(v model.Version) bool {
		return v.ID == task.Version.ID || !slices.Contains(ids, v.ID)
	}), err
}

// NotDefault is model.Versions.NotDefault for a version that the actor is known to see.
func (h *Hub) NotDefault(ctx context.Context, v model.Version) (string, error) {
	versions, err := h.store.Versions(ctx, v.TaskID)
	if len(versions) == 0 {
		return "", err
	}
	return versions.NotDefault(v), nil
}

func (h *Hub) taskOfVersion(ctx context.Context, versionID string) (task TaskAt, err error) {
	if task.Version, err = h.store.Version(ctx, versionID); err == nil {
		task.Task, err = h.store.Task(ctx, task.Version.TaskID)
	}
	return task, err
}
