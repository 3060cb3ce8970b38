package store

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/model"
)

const (
	taskColumns    = `t.id, t.title, t.summary, t.tags, t.owner_id, o.name, t.private, t.archived, t.metric, t.created`
	tasksAndOwners = `tasks t JOIN accounts o ON o.id = t.owner_id`
)

func taskFields(t *model.Task) []any {
	return []any{&t.ID, &t.Title, &t.Summary, asJSON(&t.Tags), &t.OwnerID, &t.Owner, &t.Private, &t.Archived, &t.Metric, asTime(&t.Created)}
}

// settingsOf is the first nine arguments of the statements that write a task.
func settingsOf(t model.Task) []any {
	search := strings.ToLower(strings.Join(append([]string{t.ID, t.Title, t.Summary}, t.Tags...), " "))
	return []any{t.ID, t.OwnerID, t.Title, t.Summary, string(jsonval.Of(append([]string{}, t.Tags...))), search, t.Private, t.Archived, t.Metric}
}

// AddTask returns ErrExists when the id is taken.
func (q Queries) AddTask(ctx context.Context, t model.Task) error {
	return q.insert(ctx, `
		INSERT INTO tasks (id, owner_id, title, summary, tags, search, private, archived, metric, created)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)`, append(settingsOf(t), t.Created)...)
}

// SaveTask stores a task's settings.
func (q Queries) SaveTask(ctx context.Context, t model.Task) error {
	if err := q.exec(ctx, `UPDATE versions SET audience = $2 WHERE task_id = $1`, t.ID, audienceOf(t)); err != nil {
		return err
	}
	return q.exec(ctx, `
		UPDATE tasks SET owner_id = $2, title = $3, summary = $4, tags = $5, search = $6, private = $7, archived = $8, metric = $9
		WHERE id = $1`, settingsOf(t)...)
}

// LockTask holds up all changes to a task and its boards until the transaction ends, and returns the task as it then is.
func (q Queries) LockTask(ctx context.Context, id string) (model.Task, error) {
	if err := q.exec(ctx, `UPDATE tasks SET title = title WHERE id = $1`, id); err != nil {
		return model.Task{}, err
	}
	if err := q.exec(ctx, `UPDATE versions SET revision = revision + 1 WHERE task_id = $1`, id); err != nil {
		return model.Task{}, err
	}
	return q.Task(ctx, id)
}

// Task finds a task, whoever may see it.
func (q Queries) Task(ctx context.Context, id string) (model.Task, error) {
	return one(ctx, q, taskFields, `SELECT `+taskColumns+` FROM `+tasksAndOwners+` WHERE t.id = $1`, id)
}

// TaskFilter narrows the tasks that a viewer may see. Archived ones are listed only for an owner.
type TaskFilter struct {
	ViewerID, Search, Tag, OwnerID string
}

// Tasks lists tasks, newest first. The best score is of those graded on site, where there are any.
func (q Queries) Tasks(ctx context.Context, filter TaskFilter, w model.Window) ([]model.Listed, error) {
	conditions := []string{visible, `(t.owner_id = $2 OR $2 = '' AND NOT t.archived)`}
	args := []any{filter.ViewerID, filter.OwnerID, w.Limit, w.Offset}
	has := func(column, text string) {
		args = append(args, "%"+strings.NewReplacer(`!`, `!!`, `%`, `!%`, `_`, `!_`).Replace(text)+"%")
		conditions = append(conditions, fmt.Sprintf(`%s LIKE $%d ESCAPE '!'`, column, len(args)))
	}
	for word := range strings.FieldsSeq(strings.ToLower(filter.Search)) {
		has("t.search", word)
	}
	if filter.Tag != "" {
		has("t.tags", string(jsonval.Of(strings.ToLower(filter.Tag))))
	}
	return all(ctx, q, func(l *model.Listed) []any {
		return slices.Concat(taskFields(&l.Task), versionFields(&l.Default), []any{&l.Best, &l.Runs})
	}, `
		SELECT `+taskColumns+`, `+versionColumns+`,
			(SELECT CASE v.direction WHEN 'asc' THEN MIN(score) ELSE MAX(score) END
			 FROM board_rows WHERE version_id = v.id AND `+onBoard+` GROUP BY graded_by ORDER BY graded_by DESC LIMIT 1),
			(SELECT COALESCE(SUM(sent), 0) FROM board_rows WHERE version_id = v.id AND `+onBoard+`)
		FROM `+tasksAndOwners+`
		JOIN versions v ON v.id = (SELECT id FROM versions WHERE task_id = t.id ORDER BY promoted DESC, created DESC LIMIT 1)
		WHERE `+strings.Join(conditions, " AND ")+` ORDER BY t.created DESC, t.id LIMIT $3 OFFSET $4`, args...)
}

// DeleteTask removes a task with its versions and runs.
func (q Queries) DeleteTask(ctx context.Context, id string) error {
	return q.change(ctx, ErrNotFound, `DELETE FROM tasks WHERE id = $1`, id)
}
