package web

import (
	"context"
	"fmt"

	"trapstreet/internal/base/words"
	"trapstreet/internal/model"
	"trapstreet/internal/rank"
	"trapstreet/internal/report"
	"trapstreet/internal/report/compare"
	"trapstreet/internal/server/hub"
	"trapstreet/internal/ui/pages"
	"trapstreet/internal/wire"
)

func (w *web) addRunRoutes() {
	w.route("GET /runs/{id}", readers, (*visit).run)
	w.route("GET /runs/{id}/report.json", readers, (*visit).report)
	w.route("GET /runs/{id}/case", readers, (*visit).oneCase)
	w.route("GET /runs/{id}/trajectory.json", readers, (*visit).trajectory)
	w.route("POST /runs/{id}/publish", members, (*visit).publish)
	w.route("POST /runs/{id}/stop-sharing", members, (*visit).stopSharing)
	w.route("GET /solutions/{id}", readers, (*visit).solution)
	w.route("POST /solutions/{id}/withdraw", members, func(v *visit) error { return v.changeRow(v.Hub.SetWithdrawn) })
	w.route("POST /solutions/{id}/hide", members, func(v *visit) error { return v.changeRow(v.Hub.SetHidden) })
	w.route("GET /users/{id}", readers, (*visit).user)
}

// briefRunPage has neither questions nor transcripts.
func (v *visit) briefRunPage(run hub.RunView) pages.RunView {
	return pages.RunView{
		ID: run.Run.ID, Solution: run.Entry.Name, Task: run.Entry.Task.Title, Report: run.Report, Entry: &run.Entry,
		Unranked: run.Run.Unranked, ScoreOnly: run.ScoreOnly,
		HasAnswers: run.Entry.Kind != rank.SelfReported && v.actor.May(model.Manage, run.Entry.Task),
	}
}

func (v *visit) runPage(run hub.RunView) (pages.RunView, error) {
	asked, err := v.Hub.Asked(v.ctx, run)
	view := v.briefRunPage(run)
	view.Transcripts = asked.HasTranscript
	view.WithheldTranscripts = asked.Withheld
	view.Question = func(id string, _ int) string { return asked.Questions[id] }
	return view, err
}

func (v *visit) comparison() error {
	base, next, err := v.Hub.Pair(v.ctx, v.actor, v.form("compare"), v.id(), "")
	if err != nil {
		return err
	}
	view, err := v.runPage(next)
	if err != nil {
		return err
	}
	c, err := compare.Runs(report.Group{base.Report}, report.Group{next.Report})
	return v.show(pages.Comparison(v.frame(), v.briefRunPage(base), view, c, err))
}

func (v *visit) run() error {
	if v.form("compare") != "" {
		return v.comparison()
	}
	run, err := v.Hub.Run(v.ctx, v.actor, v.id())
	if hub.IsMissing(err) {
		return v.liveRun()
	}
	if err != nil {
		return err
	}
	if run.Pending != nil {
		v.allowUpdates()
		return v.show(pages.Progress(v.frame(), *run.Pending))
	}
	view, err := v.runPage(run)
	if err != nil {
		return err
	}
	if view.NotDefault, err = v.Hub.NotDefault(v.ctx, run.Entry.Version); err != nil {
		return err
	}
	rivals, err := v.Hub.Rivals(v.ctx, run)
	if err != nil {
		return err
	}
	for _, row := range rivals {
		view.Others = append(view.Others, pages.Link{
			Text: fmt.Sprintf("#%d %s · %s · %s", row.Rank, row.Title(), row.Account, words.Score(row.Shown.Score)), URL: row.Shown.ID,
		})
	}
	return v.show(pages.Run(v.frame(), view))
}

func (v *visit) liveRun() error {
	live, err := v.Hub.Watch(v.ctx, v.actor, v.id())
	switch {
	case err != nil:
		return err
	case live.Successor != "" && live.Successor != v.id():
		return v.redirect("/runs/" + live.Successor)
	case live.ID != v.id(): // the client's id works for its sender alone
		return v.redirect("/runs/" + live.ID)
	}
	v.allowUpdates()
	return v.show(pages.LiveRun(v.frame(), live))
}

func (v *visit) report() error {
	run, err := v.Hub.GradedRun(v.ctx, v.actor, v.id())
	if err == nil {
		pages.ServeReport(v.w, run.Report)
	}
	return err
}

func (v *visit) publish() error {
	var err error
	if v.form("what") == "transcripts" {
		err = v.Hub.Publish(v.ctx, v.actor, v.id(), wire.RunChange{PublishTranscripts: true})
	} else {
		_, _, err = v.Hub.Release(v.ctx, v.actor, v.id(), v.form("private") != "")
	}
	if err != nil {
		return err
	}
	return v.redirect("/runs/" + v.id())
}

func (v *visit) stopSharing() error {
	if err := v.Hub.StopSharing(v.ctx, v.actor, v.id()); err != nil {
		return err
	}
	return v.redirect("/runs/" + v.id())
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
	user, err := v.Hub.Named(v.ctx, v.id())
	if err != nil {
		return err
	}
	if user.IsTeam {
		return v.redirect("/teams/" + user.Name)
	}
	view := pages.UserView{Name: user.Name}
	if view.Runs, view.Ungraded, err = v.Hub.History(v.ctx, v.actor, user, v.frame().WindowAndOne()); err != nil {
		return err
	}
	if view.Tasks, err = v.Hub.Tasks(v.ctx, v.actor, "", "", user.Name, model.Window{Limit: 100}); err != nil {
		return err
	}
	if v.actor.ID == user.ID {
		if view.Live, err = v.Hub.LiveRuns(v.ctx, v.actor); err != nil {
			return err
		}
		v.allowUpdates()
	}
	return v.show(pages.User(v.frame(), view))
}
