package client

import (
	"context"
	"maps"
	"net/http"
	"net/url"
	"strconv"

	"trapstreet/internal/base/httpretry"
	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/model"
	"trapstreet/internal/rank"
	"trapstreet/internal/wire"
)

func taskPath(id string) string { return "/api/tasks/" + url.PathEscape(id) }

// Register creates a task.
func (c *Client) Register(ctx context.Context, task wire.NewTask) (wire.OneTask, error) {
	return call[wire.OneTask](ctx, c, "/api/tasks", jsonval.Of(task))
}

// AddVersion registers another commit of a task.
func (c *Client) AddVersion(ctx context.Context, id string, version model.NewVersion) (wire.OneTask, error) {
	return call[wire.OneTask](ctx, c, taskPath(id)+"/versions", jsonval.Of(version))
}

// Task returns a task, and the id of its version at a commit, or with none of its default.
func (c *Client) Task(ctx context.Context, id, commit string) (wire.OneTask, error) {
	return call[wire.OneTask](ctx, c, taskPath(id)+"?commit="+url.QueryEscape(commit), nil)
}

// EditTask changes a task's settings.
func (c *Client) EditTask(ctx context.Context, id string, change model.TaskChange) (wire.OneTask, error) {
	return httpretry.Do(ctx, c.Retrying, func() (wire.OneTask, error) {
		return send[wire.OneTask](ctx, c, http.MethodPatch, taskPath(id), jsonval.Of(change))
	})
}

// DeleteTask deletes or archives a task, or only asks which it would be.
func (c *Client) DeleteTask(ctx context.Context, id string, consent model.Consent) (wire.Deletion, error) {
	query := url.Values{"dry_run": {strconv.FormatBool(consent.DryRun)}, "confirmation": {consent.Confirmation}}
	return send[wire.Deletion](ctx, c, http.MethodDelete, taskPath(id)+"?"+query.Encode(), nil)
}

// RemoveVersion undoes the adding of one.
func (c *Client) RemoveVersion(ctx context.Context, id, commit string) (wire.OneTask, error) {
	return send[wire.OneTask](ctx, c, http.MethodDelete, taskPath(id)+"/versions/"+url.PathEscape(commit), nil)
}

// Tasks returns all tasks that the user may see.
func (c *Client) Tasks(ctx context.Context) ([]wire.Task, error) {
	tasks := []wire.Task{}
	for offset := 0; ; {
		page, err := call[wire.Tasks](ctx, c, "/api/tasks?limit=1000&offset="+strconv.Itoa(offset), nil)
		tasks = append(tasks, page.Tasks...)
		if err != nil || page.Next == nil || *page.Next <= offset {
			return tasks, err
		}
		offset = *page.Next
	}
}

// Leaderboard returns a whole board. The commit and the kind of score may be empty.
func (c *Client) Leaderboard(ctx context.Context, id, commit string, kind rank.Kind) (wire.Leaderboard, error) {
	entries, unranked := []wire.Entry{}, []wire.Entry{}
	for offset := 0; ; {
		query := url.Values{"task_id": {id}, "commit": {commit}, "limit": {"1000"}, "offset": {strconv.Itoa(offset)}}
		maps.Copy(query, kind.Query())
		page, err := call[wire.Leaderboard](ctx, c, "/api/leaderboard?"+query.Encode(), nil)
		entries = append(entries, page.Entries...)
		unranked = append(unranked, page.Unranked...)
		if err != nil || page.Next == nil || *page.Next <= offset {
			page.Entries, page.Unranked = entries, unranked
			return page, err
		}
		offset = *page.Next
	}
}
