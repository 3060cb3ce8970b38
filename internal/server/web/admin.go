package web

import (
	"github.com/a-h/templ"

	"trapstreet/internal/ui/pages"
)

func (w *web) addAdminRoutes() {
	w.route("GET /admin", members, func(v *visit) error { return v.queue(nil) })
	w.route("POST /admin/versions/{id}/admit", members, func(v *visit) error {
		return v.backToQueue(v.Hub.AskToAdmit(v.ctx, v.actor, v.id(), v.form("epoch")))
	})
	w.route("POST /admin/jobs/{id}/retry", members, func(v *visit) error {
		return v.backToQueue(v.Hub.RetryJob(v.ctx, v.actor, v.id()))
	})
}

func (v *visit) queue(refusal error) error {
	pending, jobs, err := v.Hub.Queue(v.ctx, v.actor)
	if err != nil {
		return err
	}
	return v.showOrAgain(refusal, func(problem string) templ.Component { return pages.Queue(v.frame(), pending, jobs, problem) })
}

func (v *visit) backToQueue(refusal error) error {
	if refusal != nil {
		return v.queue(refusal)
	}
	return v.redirect("/admin")
}
