package web

import (
	"context"
	"fmt"

	"trapstreet/internal/model"
	"trapstreet/internal/server/hub"
	"trapstreet/internal/ui/pages"
)

func (w *web) addRunRoutes() {
	w.route("GET /runs/{id}", readers, (*visit).run)
	w.route("GET /runs/{id}/report.json", readers, (*visit).report)
	w.route("GET /solutions/{id}", readers, (*visit).solution)
	w.route("POST /solutions/{id}/withdraw", members, func(v *visit) error { return v.changeRow(v.Hub.SetWithdrawn) })
	w.route("POST /solutions/{id}/hide", members, func(v *visit) error { return v.changeRow(v.Hub.SetHidden) })
	w.route("GET /users/{id}", readers, (*visit).user)
}

func (v *visit) runView(id string) (pages.RunView, error) {
	run, err := v.Hub.Run(v.ctx, v.actor, id)
	return pages.RunView{
		ID: id, Solution: run.Entry.Name, Task: run.Entry.Task.Title, Report: run.Report, Entry: &run.Entry,
		Unranked:  run.Run.Unranked,
		ScoreOnly: run.ScoreOnly,
	}, err
}

func (v *visit) run() error {
	view, err := v.runView(v.id())
	if err != nil {
		if e, errPending := v.Hub.Evaluation(v.ctx, v.actor, v.id()); errPending == nil && e.Status != model.Graded {
			return v.show(pages.Progress(v.frame(), e))
		}
		return err
	}
	if other := v.form("compare"); other != "" {
		base, err := v.runView(other)
		if err != nil {
			return err
		}
		if view.ScoreOnly || base.ScoreOnly {
			return hub.ErrOwnersOnly
		}
		return v.show(pages.Comparison(v.frame(), base, view))
	}
	board, err := v.Hub.Board(v.ctx, hub.TaskAt{Task: view.Entry.Task, Version: view.Entry.Version}, view.Entry.GradedBy)
	if err != nil {
		return err
	}
	for _, row := range hub.TopOf(board) {
		if row.Shown.ID != view.ID && !view.ScoreOnly {
			view.Others = append(view.Others, pages.Link{Text: fmt.Sprintf("#%d %s", row.Rank, row.Name), URL: row.Shown.ID})
		}
	}
	return v.show(pages.Run(v.frame(), view))
}

func (v *visit) report() error {
	run, err := v.Hub.Run(v.ctx, v.actor, v.id())
	if err == nil {
		pages.ServeReport(v.w, run.Report)
	}
	return err
}

func (v *visit) solution() error {
	solution, err := v.Hub.Solution(v.ctx, v.actor, v.id())
	if err != nil {
		return err
	}
	return v.show(pages.Solution(v.frame(), solution.Entry, solution.History, solution.SameCode))
}

func (v *visit) changeRow(set func(context.Context, model.Account, string, bool) error) error {
	if err := set(v.ctx, v.actor, v.id(), v.form("undo") == ""); err != nil {
		return err
	}
	return v.redirect("/solutions/" + v.id())
}

func (v *visit) user() error {
	name, runs, err := v.Hub.History(v.ctx, v.actor, v.id(), v.frame().WindowAndOne())
	if err != nil {
		return err
	}
	return v.show(pages.User(v.frame(), name, runs))
}
