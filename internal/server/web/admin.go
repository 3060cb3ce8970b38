package web

import "trapstreet/internal/ui/pages"

func (w *web) addAdminRoutes() {
	w.route("GET /admin", members, (*visit).queue)
	w.route("POST /admin/versions/{id}/admit", members, func(v *visit) error {
		return v.backToQueue(v.Hub.AskToAdmit(v.ctx, v.actor, v.id()))
	})
	w.route("POST /admin/jobs/{id}/retry", members, func(v *visit) error {
		return v.backToQueue(v.Hub.RetryJob(v.ctx, v.actor, v.id()))
	})
}

func (v *visit) queue() error {
	pending, jobs, err := v.Hub.Queue(v.ctx, v.actor)
	if err != nil {
		return err
	}
	return v.show(pages.Queue(v.frame(), pending, jobs))
}

func (v *visit) backToQueue(err error) error {
	if err != nil {
		return err
	}
	return v.redirect("/admin")
}
