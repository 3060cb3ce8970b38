package web

import (
	"cmp"
	"strings"

	"github.com/a-h/templ"

	"trapstreet/internal/model"
	"trapstreet/internal/ui/pages"
)

func (w *web) addRegisterRoutes() {
	w.route("GET /tasks/new", members, func(v *visit) error { return v.show(pages.NewTask(v.frame(), v.form("traptask_ref"), "")) })
	w.route("POST /tasks/new", members, (*visit).reviewTask)
	w.route("POST /tasks", members, (*visit).createTask)
}

func (v *visit) reviewTask() error {
	p, err := v.Hub.Propose(v.ctx, v.actor, model.Draft{Ref: v.form("traptask_ref")})
	if err != nil {
		return v.again(err, func(problem string) templ.Component { return pages.NewTask(v.frame(), v.form("traptask_ref"), problem) })
	}
	return v.showDraft(p.Draft, p.Content, nil)
}

func (v *visit) showDraft(draft model.Draft, content model.Content, refusal error) error {
	teams, err := v.Hub.Teams(v.ctx, v.actor)
	if err != nil {
		return err
	}
	return v.showOrAgain(refusal, func(problem string) templ.Component {
		return pages.ReviewTask(v.frame(), draft, content, teams, problem)
	})
}

func (v *visit) createTask() error {
	draft := model.Draft{
		Ref: v.form("traptask_ref"), ID: v.form("id"), Title: v.form("title"), Summary: v.form("summary"),
		Tags: strings.Split(v.form("tags"), ","), Visibility: v.form("visibility"), Owner: v.form("owner"),
		Metric: v.form("ranking_metric"), HasSummary: v.r.PostForm.Has("summary"),
	}
	task, err := v.Hub.CreateTask(v.ctx, v.actor, draft)
	if err != nil && !v.Hub.HasCreated(v.ctx, v.actor, draft) {
		draft.Direction = v.form("direction") // only to be shown again
		return v.showDraft(draft, model.Content{}, err)
	}
	return v.redirect("/tasks/" + cmp.Or(task.ID, draft.ID))
}
