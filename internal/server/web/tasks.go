package web

import (
	"strings"

	"github.com/a-h/templ"

	"trapstreet/internal/model"
	"trapstreet/internal/server/hub"
	"trapstreet/internal/ui/export"
	"trapstreet/internal/ui/pages"
	"trapstreet/internal/wire"
)

func (w *web) addTaskRoutes() {
	w.route("GET /{$}", readers, (*visit).home)
	w.route("GET /tasks/new", members, (*visit).newTask)
	w.route("POST /tasks/new", members, (*visit).reviewTask)
	w.route("POST /tasks", members, (*visit).createTask)
	w.route("GET /tasks/{id}", readers, (*visit).task)
	w.route("POST /tasks/{id}/versions", members, (*visit).addVersion)
	w.route("GET /tasks/{id}/grid", readers, (*visit).grid)
	w.route("GET /tasks/{id}/badge.svg", readers, (*visit).badge)
	w.route("GET /tasks/{id}/leaderboard.csv", readers, (*visit).export)
}

func (v *visit) home() error {
	tasks, err := v.Hub.Tasks(v.ctx, v.actor, v.form("q"), v.form("tag"), v.frame().WindowAndOne())
	if err != nil {
		return err
	}
	return v.show(pages.Home(v.frame(), tasks))
}

func (v *visit) newTask() error { return v.show(pages.NewTask(v.frame(), v.form("traptask_ref"), "")) }

func (v *visit) reviewTask() error {
	p, err := v.Hub.Propose(v.ctx, v.actor, model.Draft{Ref: v.form("traptask_ref")})
	if err != nil {
		return v.again(err, func(problem string) templ.Component {
			return pages.NewTask(v.frame(), v.form("traptask_ref"), problem)
		})
	}
	return v.show(pages.ReviewTask(v.frame(), p.Draft, p.Content, ""))
}

func (v *visit) createTask() error {
	draft := model.Draft{
		Ref: v.form("traptask_ref"), ID: v.form("id"), Title: v.form("title"), Summary: v.form("summary"),
		Tags: strings.Split(v.form("tags"), ","), Visibility: v.form("visibility"),
		Metric: v.form("ranking_metric"), Direction: v.form("ranking_direction"),
	}
	task, err := v.Hub.CreateTask(v.ctx, v.actor, draft)
	if err != nil {
		return v.again(err, func(problem string) templ.Component {
			return pages.ReviewTask(v.frame(), draft, model.Content{}, problem)
		})
	}
	return v.redirect("/tasks/" + task.ID)
}

func (v *visit) addVersion() error {
	task, err := v.Hub.AddVersion(v.ctx, v.actor, v.id(), v.form("traptask_ref"))
	if err != nil {
		return err
	}
	return v.redirect("/tasks/" + task.ID + "?commit=" + task.Version.Commit)
}

func (v *visit) board() (hub.TaskAt, *model.Board, error) {
	task, err := v.Hub.Task(v.ctx, v.actor, v.id(), v.form("commit"))
	if err != nil {
		return task, nil, err
	}
	board, err := v.Hub.Board(v.ctx, task, v.form("graded_by"))
	return task, board, err
}

func (v *visit) task() error {
	task, board, err := v.board()
	if err != nil {
		return err
	}
	view := pages.TaskView{
		Task: task.Task, Version: task.Version, Versions: task.Versions, Board: board, DailyQuota: v.Hub.DailyQuota,
	}
	if view.ReadmeHTML, view.Cases, err = v.Hub.About(v.ctx, task); err != nil {
		return err
	}
	return v.show(pages.Task(v.frame(), view))
}

func (v *visit) grid() error {
	task, board, err := v.board()
	if err != nil {
		return err
	}
	scores, err := v.Hub.Grid(v.ctx, v.actor, task, board)
	if err != nil {
		return err
	}
	view := pages.GridView{Task: task.Title, Back: "/tasks/" + task.ID + "?commit=" + task.Version.ID, Direction: task.Direction}
	for i, row := range hub.TopOf(board) {
		view.Columns = append(view.Columns, pages.GridColumn{Name: row.Name, RunID: row.Shown.ID, Scores: scores[i]})
	}
	return v.show(pages.Grid(v.frame(), view))
}

func (v *visit) badge() error {
	task, board, err := v.board()
	if err != nil {
		return err
	}
	v.w.Header().Set("Content-Type", "image/svg+xml")
	v.w.Header().Set("Cache-Control", "private, no-cache")
	_ = pages.Badge(task.Task, board).Render(v.ctx, v.w) // it fails only when the reader has gone
	return nil
}

func (v *visit) export() error {
	task, board, err := v.board()
	if err != nil {
		return err
	}
	v.w.Header().Set("Content-Type", "text/csv; charset=utf-8")
	v.w.Header().Set("Content-Disposition", `attachment; filename="`+task.ID+`.csv"`)
	_ = export.BoardCSV(v.w, wire.NewLeaderboard(task.Task, task.Version, board, model.Window{Limit: board.Rows()}))
	return nil
}
