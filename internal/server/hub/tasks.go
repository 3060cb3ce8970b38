package hub

import (
	"context"
	"errors"
	"strings"

	"trapstreet/internal/model"
	"trapstreet/internal/server/markdown"
	"trapstreet/internal/server/store"
)

// maySee hides a private task from everyone but its owner, administrators included.
func maySee(actor model.Account, task model.Task) bool {
	return !task.Private || task.OwnerID == actor.ID
}

// Tasks lists the tasks that the actor may see.
func (h *Hub) Tasks(ctx context.Context, actor model.Account, search, tag string, w model.Window) ([]model.Listed, error) {
	if len(search)+len(tag) > 500 {
		return nil, Refuse(Invalid, "the search is longer than 500 bytes; shorten it")
	}
	return h.store.Tasks(ctx, store.TaskFilter{ViewerID: actor.ID, Search: search, Tag: tag}, w)
}

// TaskAt is a task with all its versions, newest first, and one of them chosen.
type TaskAt struct {
	model.Task
	Versions []model.Version
	Version  model.Version
	// Warnings are set for a version that has just been registered.
	Warnings []model.Finding
}

// Task finds a task, at the version whose commit or id starts with this text, or the latest.
func (h *Hub) Task(ctx context.Context, actor model.Account, id, commit string) (TaskAt, error) {
	task, err := h.store.Task(ctx, id)
	if err == nil && !maySee(actor, task) {
		err = store.ErrNotFound
	}
	if errors.Is(err, store.ErrNotFound) {
		return TaskAt{}, Refuse(NotFound, "there is no task %.100q; tp task list and the home page show those that there are", id)
	}
	if err != nil {
		return TaskAt{}, err
	}
	versions, err := h.store.Versions(ctx, id)
	if err != nil {
		return TaskAt{}, err
	}
	for _, version := range versions {
		if strings.HasPrefix(version.Commit, strings.ToLower(commit)) || version.ID == commit {
			return TaskAt{Task: task, Versions: versions, Version: version}, nil
		}
	}
	return TaskAt{}, missing("version of this task at commit", commit)
}

// content is a version's content, ready for use. A version never changes, so it is cached.
type content struct {
	cases      []model.CaseInfo
	isCase     map[string]bool
	readmeHTML string
}

func (h *Hub) content(ctx context.Context, version model.Version) (*content, error) {
	if cached, ok := h.contents.Get(version.ID); ok {
		return cached, nil
	}
	stored, err := h.store.Content(ctx, version.ID)
	if err != nil {
		return nil, err
	}
	c := &content{
		stored.Cases, make(map[string]bool, len(stored.Cases)),
		markdown.HTML(stored.Readme, version.Repo, version.Commit, version.Path),
	}
	for _, each := range stored.Cases {
		c.isCase[each.ID] = true
	}
	h.contents.Add(version.ID, c)
	return c, nil
}

// About returns a version's README, as sanitised HTML, and its cases.
func (h *Hub) About(ctx context.Context, task TaskAt) (readmeHTML string, cases []model.CaseInfo, err error) {
	c, err := h.content(ctx, task.Version)
	if err != nil {
		return "", nil, err
	}
	return c.readmeHTML, c.cases, nil
}
