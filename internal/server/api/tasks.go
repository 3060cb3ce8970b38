package api

import (
	"context"

	"trapstreet/internal/model"
	"trapstreet/internal/report"
	"trapstreet/internal/server/hub"
	"trapstreet/internal/wire"
)

func (a *api) addTaskRoutes() {
	route(a, "GET /api/tasks", "List tasks", a.listTasks)
	route(a, "POST /api/tasks", "Register a task", a.createTask)
	route(a, "GET /api/tasks/{id}", "Get a task", a.getTask)
	route(a, "POST /api/tasks/{id}/versions", "Add a version", a.addVersion)
	route(a, "GET /api/leaderboard", "Get a leaderboard", a.leaderboard)
	route(a, "GET /api/v2/evaluations/resolve", "Find a version", a.resolve)
}

func (a *api) listTasks(ctx context.Context, c caller, in *struct {
	Paging
	Search string `query:"q"`
	Tag    string `query:"tag"`
}) (wire.Tasks, error) {
	listed, err := a.Hub.Tasks(ctx, c.Account, in.Search, in.Tag, model.Window{Offset: in.Offset, Limit: in.Limit + 1})
	page := wire.Tasks{Tasks: []wire.Task{}}
	if len(listed) > in.Limit {
		listed, page.Next = listed[:in.Limit], new(in.Offset+in.Limit)
	}
	for _, each := range listed {
		task := c.task(each.Task, each.Latest)
		task.BestScore, task.Runs = each.Best, &each.Runs
		page.Tasks = append(page.Tasks, task)
	}
	return page, err
}

func (a *api) createTask(ctx context.Context, c caller, in *struct{ Body wire.NewTask }) (wire.OneTask, error) {
	b := in.Body
	return c.oneTask(a.Hub.CreateTask(ctx, c.Account, model.Draft{
		Ref: b.Ref, ID: b.ID, Title: b.Title, Summary: b.Summary, Tags: b.Tags, Visibility: b.Visibility, Metric: b.Metric,
		Direction: b.Direction,
	}))
}

// ByID is the id in a route's path.
type ByID struct {
	ID string `path:"id"`
}

func (a *api) getTask(ctx context.Context, c caller, in *ByID) (wire.OneTask, error) {
	return c.oneTask(a.Hub.Task(ctx, c.Account, in.ID, ""))
}

func (a *api) addVersion(ctx context.Context, c caller, in *struct {
	ByID
	Body wire.NewVersion
}) (wire.OneTask, error) {
	return c.oneTask(a.Hub.AddVersion(ctx, c.Account, in.ID, in.Body.Ref))
}

func (a *api) leaderboard(ctx context.Context, c caller, in *struct {
	Paging
	TaskID   string `query:"task_id" required:"true"`
	Commit   string `query:"commit" doc:"The start of a version's commit; by default the latest"`
	GradedBy string `query:"graded_by" enum:"self,site"`
}) (wire.Leaderboard, error) {
	task, err := a.Hub.Task(ctx, c.Account, in.TaskID, in.Commit)
	if err != nil {
		return wire.Leaderboard{}, err
	}
	board, err := a.Hub.Boards(ctx, task, in.GradedBy)
	if err != nil {
		return wire.Leaderboard{}, err
	}
	return wire.NewLeaderboard(task.Task, task.Version, board, in.window()), nil
}

func (a *api) resolve(ctx context.Context, c caller, in *struct {
	Repo   report.Text `query:"repo" required:"true"`
	Commit report.Text `query:"commit" required:"true"`
	Path   report.Text `query:"path"`
}) (wire.Resolution, error) {
	found, err := a.Hub.Resolve(ctx, c.Account, report.Origin{Repo: in.Repo, Commit: in.Commit, Subdirectory: in.Path})
	return wire.Resolution{
		VersionID: found.Version.ID, CasesTotal: found.Version.CasesTotal, TaskID: found.Task.ID,
		Visibility: found.Task.Visibility(),
		Admitted:   found.Version.Admission == model.Admitted, HiddenAnswers: found.Version.HasHiddenAnswers(),
	}, err
}

func (c caller) oneTask(at hub.TaskAt, err error) (wire.OneTask, error) {
	if err != nil {
		return wire.OneTask{}, err
	}
	task := c.task(at.Task, at.Versions[0])
	for _, v := range at.Versions {
		task.Versions = append(task.Versions, version(v))
	}
	return wire.OneTask{Task: task, VersionID: at.Version.ID, Warnings: at.Warnings}, nil
}

func (c caller) task(t model.Task, latest model.Version) wire.Task {
	return wire.Task{
		ID: t.ID, Title: t.Title, Summary: t.Summary, Tags: t.Tags, Owner: t.Owner, Visibility: t.Visibility(),
		Metric: t.Metric, Direction: string(t.Direction), Created: t.Created, URL: c.base + "/tasks/" + t.ID,
		Latest: version(latest),
	}
}

func version(v model.Version) wire.Version {
	return wire.Version{
		Admitted: v.Admission == model.Admitted, HiddenAnswers: v.HasHiddenAnswers(),
		ID: v.ID, Repo: v.Repo, Commit: v.Commit, Path: v.Path, Source: v.Source(), CasesTotal: v.CasesTotal, Created: v.Created,
	}
}
