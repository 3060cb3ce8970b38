package api

import (
	"cmp"
	"context"

	"trapstreet/internal/model"
	"trapstreet/internal/rank"
	"trapstreet/internal/report"
	"trapstreet/internal/server/hub"
	"trapstreet/internal/wire"
)

func (a *api) addTaskRoutes() {
	route(a, "GET /api/tasks", "List tasks", a.listTasks)
	route(a, "POST /api/tasks", "Register a task", a.createTask)
	route(a, "GET /api/tasks/{id}", "Get a task", a.getTask)
	route(a, "PATCH /api/tasks/{id}", "Change a task", a.editTask)
	route(a, "DELETE /api/tasks/{id}", "Delete or archive a task", a.deleteTask)
	route(a, "POST /api/tasks/{id}/versions", "Add a version", a.addVersion)
	route(a, "DELETE /api/tasks/{id}/versions/{version}", "Remove a version", a.removeVersion)
	route(a, "GET /api/leaderboard", "Get a leaderboard", a.leaderboard)
	route(a, "GET /api/v2/evaluations/resolve", "Find a version", a.resolve)
}

func (a *api) listTasks(ctx context.Context, c caller, in *struct {
	Paging
	Search string `query:"q"`
	Tag    string `query:"tag"`
	Owner  string `query:"owner" doc:"A user or a team, whose archived tasks are then listed too"`
}) (wire.Tasks, error) {
	listed, err := a.Hub.Tasks(ctx, c.Account, in.Search, in.Tag, in.Owner, model.Window{Offset: in.Offset, Limit: in.Limit + 1})
	page := wire.Tasks{Tasks: []wire.Task{}}
	if len(listed) > in.Limit {
		listed = listed[:in.Limit]
		page.Next = new(in.Offset + in.Limit)
	}
	for _, each := range listed {
		task := c.task(each.Task, each.Default)
		task.BestScore, task.Runs = each.Best, &each.Runs
		page.Tasks = append(page.Tasks, task)
	}
	return page, err
}

// ByID is the id in a route's path.
type ByID struct {
	ID string `path:"id"`
}

func (a *api) leaderboard(ctx context.Context, c caller, in *struct {
	Paging
	TaskID   string `query:"task_id" required:"true"`
	Commit   string `query:"commit" doc:"A version's id, or the start of its commit; by default the default version"`
	GradedBy string `query:"graded_by" enum:"self,site"`
	RunBy    string `query:"run_by" enum:"site"`
	Final    bool   `query:"final"`
}) (wire.Leaderboard, error) {
	task, err := a.Hub.Task(ctx, c.Account, in.TaskID, in.Commit)
	if err != nil {
		return wire.Leaderboard{}, err
	}
	board, err := a.Hub.Boards.Combined(ctx, task.Task, task.Version, rank.Makers{GradedBy: in.GradedBy, RunBy: in.RunBy, Final: in.Final}.Kind())
	if err != nil {
		return wire.Leaderboard{}, err
	}
	page := wire.NewLeaderboard(task.Task, task.Version, board, in.window())
	others, err := a.Hub.OtherBoards(ctx, task)
	for _, other := range others {
		page.OtherBoards = append(page.OtherBoards, other.ID)
	}
	return page, err
}

func (a *api) createTask(ctx context.Context, c caller, in *struct{ Body wire.NewTask }) (wire.OneTask, error) {
	b := in.Body
	task, err := a.Hub.CreateTask(ctx, c.Account, model.Draft{
		Ref: b.Ref, ID: b.ID, Title: b.Title, Summary: *cmp.Or(b.Summary, new("")), HasSummary: b.Summary != nil, Tags: b.Tags, Visibility: b.Visibility, Metric: b.Metric,
		Direction: b.Direction, Owner: b.Owner, HiddenAnswers: b.HiddenAnswers,
	})
	return a.oneTask(ctx, c, task, err)
}

func (a *api) getTask(ctx context.Context, c caller, in *struct {
	ByID
	Commit string `query:"commit" doc:"Picks the reply's revision_id"`
}) (wire.OneTask, error) {
	task, err := a.Hub.Task(ctx, c.Account, in.ID, in.Commit)
	return a.oneTask(ctx, c, task, err)
}

func (a *api) editTask(ctx context.Context, c caller, in *struct {
	ByID
	Body model.TaskChange
}) (wire.OneTask, error) {
	task, err := a.Hub.EditTask(ctx, c.Account, in.ID, in.Body)
	return a.oneTask(ctx, c, task, err)
}

func (a *api) deleteTask(ctx context.Context, c caller, in *struct {
	ByID
	model.Consent
}) (wire.Deletion, error) {
	return a.Hub.DeleteTask(ctx, c.Account, in.ID, in.Consent)
}

func (a *api) addVersion(ctx context.Context, c caller, in *struct {
	ByID
	Body model.NewVersion
}) (wire.OneTask, error) {
	task, err := a.Hub.AddVersion(ctx, c.Account, in.ID, in.Body)
	return a.oneTask(ctx, c, task, err)
}

func (a *api) removeVersion(ctx context.Context, c caller, in *struct {
	ByID
	Version string `path:"version" doc:"Its id, or the start of its commit"`
}) (wire.OneTask, error) {
	task, err := a.Hub.RemoveVersion(ctx, c.Account, in.ID, in.Version)
	return a.oneTask(ctx, c, task, err)
}

func (a *api) resolve(ctx context.Context, c caller, in *struct {
	Repo   report.Text `query:"repo" required:"true"`
	Commit report.Text `query:"commit" required:"true"`
	Path   report.Text `query:"path"`
	To     string      `query:"to" doc:"A task's id, where the run would count for several"`
}) (wire.Resolution, error) {
	found, others, err := a.Hub.Resolve(ctx, c.Account, report.Origin{Repo: in.Repo, Commit: in.Commit, Subdirectory: in.Path}, in.To)
	if err != nil {
		return wire.Resolution{}, err
	}
	notDefault, err := a.Hub.NotDefault(ctx, found.Version)
	return wire.Resolution{
		VersionID: found.Version.ID, CasesTotal: found.Version.CasesTotal, TaskID: found.Task.ID,
		Visibility: found.Task.Visibility(), Owner: found.Task.Owner, Closed: found.Version.WhyClosed(found.Task), Others: others,
		Direction: string(found.Version.Direction), NotDefault: notDefault,
		Admitted: found.Version.Admission == model.Admitted, HiddenAnswers: found.Version.HasHiddenAnswers(),
	}, err
}

// oneTask writes out a task that the hub has returned with this error.
func (a *api) oneTask(ctx context.Context, c caller, at hub.TaskAt, err error) (wire.OneTask, error) {
	if err != nil {
		return wire.OneTask{}, err
	}
	task := c.task(at.Task, at.Versions.Default())
	for _, v := range at.Versions {
		findings, errFindings := a.Hub.Findings(ctx, c.Account, at.Task, v)
		failed, errFailed := a.Hub.FailedRuns(ctx, c.Account, at.Task, v)
		if err := cmp.Or(errFindings, errFailed); err != nil {
			return wire.OneTask{}, err
		}
		written := version(at.Task, v, findings)
		for _, e := range failed {
			written.Failed = append(written.Failed, wire.FailedRun{ID: e.ID, Account: e.Account, Failure: e.Failure})
		}
		task.Versions = append(task.Versions, written)
		if v.ID == task.Latest.ID {
			task.Latest = written
		}
	}
	return wire.OneTask{Task: task, VersionID: at.Version.ID, Warnings: at.Warnings, Review: at.Review}, nil
}

func (c caller) task(t model.Task, byDefault model.Version) wire.Task {
	return wire.Task{
		ID: t.ID, Title: t.Title, Summary: t.Summary, Tags: append([]string{}, t.Tags...), Owner: t.Owner, Visibility: t.Visibility(), Archived: t.Archived,
		Metric: t.Metric, Direction: string(byDefault.Direction), Created: t.Created, URL: c.base + "/tasks/" + t.ID,
		Latest: version(t, byDefault, nil),
	}
}

func version(t model.Task, v model.Version, findings []model.Finding) wire.Version {
	return wire.Version{
		ID: v.ID, Repo: v.Repo, Commit: v.Commit, Path: v.Path, Source: v.Source(), CasesTotal: v.CasesTotal, Created: v.Created,
		Direction: string(v.Direction), Closed: v.WhyClosed(t), HiddenAnswers: v.HasHiddenAnswers(), AwaitsAnswers: v.AwaitsAnswers,
		Admitted: v.Admission == model.Admitted, Admission: string(v.Admission), Findings: findings, SiteRuns: v.SiteRuns.Shown(),
	}
}
