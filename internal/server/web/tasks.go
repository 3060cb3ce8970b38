package web

import (
	"cmp"
	"crypto/rand"
	"net/url"
	"strings"

	"github.com/a-h/templ"

	"trapstreet/internal/gitsrc"
	"trapstreet/internal/model"
	"trapstreet/internal/rank"
	"trapstreet/internal/server/hub"
	"trapstreet/internal/ui/export"
	"trapstreet/internal/ui/pages"
	"trapstreet/internal/wire"
)

func (w *web) addTaskRoutes() {
	w.route("GET /{$}", readers, (*visit).home)
	w.route("GET /tasks/{id}", readers, (*visit).task)
	w.route("GET /tasks/{id}/image", readers, (*visit).image)
	w.route("GET /tasks/{id}/grid", readers, (*visit).grid)
	w.route("GET /tasks/{id}/badge.svg", readers, (*visit).badge)
	w.route("GET /tasks/{id}/leaderboard.csv", readers, (*visit).export)
}

func (v *visit) home() error {
	tasks, err := v.Hub.Tasks(v.ctx, v.actor, v.form("q"), v.form("tag"), "", v.frame().WindowAndOne())
	if err != nil {
		return err
	}
	v.allowCopying()
	return v.show(pages.Home(v.frame(), tasks))
}

func (v *visit) board() (hub.TaskAt, *model.Board, error) {
	task, err := v.Hub.Task(v.ctx, v.actor, v.id(), v.form("commit"))
	if err != nil {
		return task, nil, err
	}
	asked := rank.Makers{GradedBy: v.form("graded_by"), RunBy: v.form("run_by"), Final: v.form("final") == "true"}
	board, err := v.Hub.Boards.Board(v.ctx, task.Task, task.Version, asked.Kind())
	return task, board, err
}

func (v *visit) task() error { return v.taskPage(nil) }

// taskPage shows a refusal of the form that enters a commit.
func (v *visit) taskPage(refusal error) error {
	task, board, err := v.board()
	if err != nil {
		return err
	}
	view := pages.TaskView{Task: task.Task, Version: task.Version, Versions: task.Versions, Board: board, DailyQuota: v.Hub.DailyQuota}
	about, err := v.Hub.About(v.ctx, task)
	view.ReadmeHTML = about.ReadmeHTML
	view.Cases = about.Cases
	view.LeftOut = about.LeftOut
	view.HasTags = about.HasTags
	errs := [6]error{err}
	view.Contest, errs[5] = v.Hub.Contest(v.ctx, v.actor, task.Version)
	view.Findings, errs[1] = v.Hub.Findings(v.ctx, v.actor, task.Task, task.Version)
	view.Failed, errs[4] = v.Hub.FailedRuns(v.ctx, v.actor, task.Task, task.Version)
	view.OtherBoards, errs[2] = v.Hub.OtherBoards(v.ctx, task)
	if v.form("tags") != "" {
		ranked, _ := view.Rows(v.frame())
		view.Tags, view.TagScores, errs[3] = v.Hub.TagScores(v.ctx, v.actor, task, ranked)
	}
	if err := cmp.Or(errs[:]...); err != nil {
		return err
	}
	v.w.Header().Set("Content-Security-Policy", pages.ReadmePolicy)
	return v.showOrAgain(refusal, func(problem string) templ.Component {
		view.Form = pages.EntryForm{ID: rand.Text(), Source: gitsrc.Redact(v.form("source")), Problem: problem}
		return pages.Task(v.frame(), view)
	})
}

func (v *visit) image() error {
	task, err := v.Hub.Task(v.ctx, v.actor, v.id(), v.form("commit"))
	if err != nil {
		return err
	}
	image, mediaType, err := v.Hub.Image(v.ctx, task, v.form("path"))
	if err != nil {
		return err
	}
	v.w.Header().Set("Content-Type", mediaType)
	v.w.Header().Set("Cache-Control", "private, max-age=3600")
	// An SVG that is opened by itself is a page, and a stranger's.
	v.w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; img-src data:; sandbox")
	_, _ = v.w.Write(image) // it fails only when the reader has gone
	return nil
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
	view := pages.GridView{Task: task.Title, Back: "/tasks/" + task.ID + "?commit=" + task.Version.ID, Direction: task.Version.Direction}
	if len(task.Versions) > 1 {
		view.Task += " at " + task.Versions.Label(task.Version)
	}
	for i, row := range board.Top() {
		view.Columns = append(view.Columns, pages.GridColumn{Name: row.Name, By: row.Account + editOf(row), Rank: row.Rank, RunID: row.Shown.ID, Scores: scores[i]})
	}
	return v.show(pages.Grid(v.frame(), view))
}

func editOf(row rank.Placed) string {
	if row.Shown.Uncommitted {
		return ", " + rank.EditOf(row.ID)
	}
	return ""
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
	name := task.ID
	if task.Version.ID != task.Versions.Default().ID {
		name += "-" + task.Versions.Label(task.Version)
	}
	name = strings.NewReplacer(" ", "-", "/", "-").Replace(strings.TrimSuffix(name, "/"))
	v.w.Header().Set("Content-Disposition", `attachment; filename="`+url.PathEscape(name)+`.csv"`)
	_ = export.BoardCSV(v.w, wire.NewLeaderboard(task.Task, task.Version, board, model.Window{Limit: board.Rows()}))
	return nil
}
