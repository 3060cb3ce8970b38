package web

import (
	"cmp"
	"strings"

	"github.com/a-h/templ"

	"trapstreet/internal/model"
	"trapstreet/internal/server/hub"
	"trapstreet/internal/ui/pages"
)

func (w *web) addSettingsRoutes() {
	w.route("GET /tasks/{id}/settings", members, func(v *visit) error { return v.taskSettings(nil) })
	for pattern, change := range map[string]func(*visit) error{
		"POST /tasks/{id}/settings":        (*visit).editTask,
		"POST /tasks/{id}/delete":          (*visit).deleteTask,
		"POST /tasks/{id}/versions":        (*visit).addVersion,
		"POST /tasks/{id}/versions/review": (*visit).reviewVersion,
		"POST /tasks/{id}/versions/remove": (*visit).removeVersion,
	} {
		w.route(pattern, members, func(v *visit) error {
			if err := change(v); err != nil {
				return v.taskSettings(err)
			}
			return nil
		})
	}
}

// taskSettings keeps what was typed into a form that was refused.
func (v *visit) taskSettings(refusal error) error {
	task, err := v.Hub.Managed(v.ctx, v.actor, v.id(), "")
	if err != nil {
		return err
	}
	view := pages.TaskSettingsView{Task: task.Task, Versions: task.Versions, Typed: pages.TaskForm(v.r.Form)}
	if refusal == nil { // the way back from another page
		refusal = checkCurrent(view.Typed, task.Task)
	}
	if view.Teams, err = v.Hub.Teams(v.ctx, v.actor); err != nil {
		return err
	}
	return v.showOrAgain(refusal, func(problem string) templ.Component { return pages.TaskSettings(v.frame(), view, problem) })
}

// checkCurrent refuses a form that was loaded before someone changed the task.
func checkCurrent(form pages.TaskForm, task model.Task) error {
	changes := form.Outdated(task)
	if len(changes) == 0 {
		return nil
	}
	return hub.Refuse(hub.Conflict, "this form was out of date, so nothing is saved. Since you opened it, someone has changed the %s. "+
		"It now has those changes, with what you typed on top; check it and save again.", strings.Join(changes, ", the "))
}

func (v *visit) editTask() error {
	before, err := v.Hub.Managed(v.ctx, v.actor, v.id(), "")
	if err != nil {
		return err
	}
	form := pages.TaskForm(v.r.PostForm)
	if err := checkCurrent(form, before.Task); err != nil {
		return err
	}
	change := model.TaskChange{
		Title: form.Changed("title"), Summary: form.Changed("summary"), Visibility: form.Changed("visibility"), Metric: form.Changed("ranking_metric"),
		Owner: form.Changed("owner"), Archived: v.answer("archived"),
		Version: v.form("revision_id"), Default: v.form("default") == "true", HiddenAnswers: v.answer("hidden_answers"),
	}
	if tags := form.Changed("tags"); tags != nil {
		change.Tags = new(strings.Split(*tags, ","))
	}
	if change.NeedsConfirming(before.Visibility(), before.Owner) {
		change.Consent = v.consent()
	}
	task, err := v.Hub.EditTask(v.ctx, v.actor, v.id(), change)
	switch {
	case mustAsk(change.Consent, err):
		return v.confirm(pages.Question{Title: "Change " + task.Title + "?", Button: "Change it", Review: task.Review}, err)
	case err != nil:
		return err
	case v.actor.May(model.Manage, task.Task):
		return v.redirect("/tasks/" + task.ID + "/settings?saved=1")
	case v.actor.May(model.See, task.Task):
		return v.redirect("/tasks/" + task.ID)
	default:
		return v.redirect("/")
	}
}

func (v *visit) deleteTask() error {
	outcome, err := v.Hub.DeleteTask(v.ctx, v.actor, v.id(), v.consent())
	verb, next := "Delete", "/"
	if outcome.Archived {
		verb, next = "Archive", "/tasks/"+v.id()
	}
	switch {
	case mustAsk(v.consent(), err):
		return v.confirm(pages.Question{Title: verb + " " + v.id() + "?", Button: verb + " it", Review: outcome.Review}, err)
	case err != nil:
		return err
	default:
		return v.redirect(next)
	}
}

func (v *visit) newVersion() model.NewVersion {
	return model.NewVersion{Ref: v.form("traptask_ref"), Default: v.answer("default"), HiddenAnswers: v.answer("hidden_answers")}
}

func (v *visit) reviewVersion() error {
	wanted := v.newVersion()
	wanted.DryRun = true
	task, err := v.Hub.AddVersion(v.ctx, v.actor, v.id(), wanted)
	if err != nil {
		return err
	}
	return v.show(pages.ReviewVersion(v.frame(), task.Task, task.Versions, task.Version, task.Review, task.Warnings))
}

func (v *visit) addVersion() error {
	task, err := v.Hub.AddVersion(v.ctx, v.actor, v.id(), v.newVersion())
	if err != nil {
		return err
	}
	return v.redirect("/tasks/" + task.ID + "?commit=" + task.Version.ID)
}

func (v *visit) removeVersion() error {
	task, err := v.Hub.Managed(v.ctx, v.actor, v.id(), cmp.Or(v.form("revision_id"), "none"))
	if err != nil {
		return err
	}
	if v.consent().DryRun {
		review := model.Review{Changes: []string{"its board and your own runs on it are deleted for good", "one with other people's runs cannot be removed"}, Confirmation: task.Version.ID}
		return v.confirm(pages.Question{Title: "Remove version " + task.Versions.Label(task.Version) + "?", Button: "Remove it", Review: review}, nil)
	}
	if _, err := v.Hub.RemoveVersion(v.ctx, v.actor, v.id(), task.Version.ID); err != nil {
		return err
	}
	return v.redirect("/tasks/" + task.ID)
}
