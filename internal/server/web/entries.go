package web

import (
	"net/url"
	"slices"

	"trapstreet/internal/base/words"
	"trapstreet/internal/report"
	"trapstreet/internal/report/atif"
	"trapstreet/internal/ui/pages"
	"trapstreet/internal/wire"
)

func (w *web) addEntryRoutes() {
	w.route("POST /tasks/{id}/entries", members, (*visit).enter)
	w.route("POST /runs/{id}/choose", members, (*visit).choose)
	w.route("GET /runs/{id}/practice", readers, (*visit).practice)
}

func (v *visit) enter() error {
	task, err := v.Hub.Task(v.ctx, v.actor, v.id(), v.form("commit"))
	if err != nil {
		return err
	}
	e, err := v.Hub.Enter(v.ctx, v.actor, wire.SiteEntry{VersionID: task.Version.ID, Source: v.form("source"), ClientRunID: words.Short(v.form("form_id"), 100)})
	switch {
	case err == nil:
		return v.redirect("/runs/" + e.ID)
	case task.Version.SiteRuns == nil: // its page has no form
		return err
	}
	v.r.URL = &url.URL{Path: "/tasks/" + task.ID, RawQuery: "commit=" + task.Version.ID} // for the page's links
	return v.taskPage(err)
}

func (v *visit) choose() error {
	e, err := v.Hub.Choose(v.ctx, v.actor, v.id())
	if err != nil {
		return err
	}
	return v.redirect("/tasks/" + e.Task.ID + "?commit=" + e.Version.ID + "#entries")
}

func (v *visit) practice() error {
	practice, err := v.Hub.Practice(v.ctx, v.actor, v.id())
	if err != nil {
		return err
	}
	if v.form("case") == "" {
		return v.show(pages.Practice(v.frame(), practice))
	}
	solved, err := v.Hub.PracticeCase(v.ctx, practice, v.form("case"))
	if err != nil {
		return err
	}
	if v.form("transcript") != "" {
		v.w.Header().Set("Content-Type", "application/json")
		_, _ = v.w.Write(solved.Transcript) // it fails only when the reader has gone
		return nil
	}
	result := solved.Result()
	if i := slices.IndexFunc(practice.Cases, func(c report.CaseResult) bool { return c.ID == result.ID }); i >= 0 {
		result = practice.Cases[i]
	}
	transcript, _ := atif.Parse(solved.Transcript) // a case that made no call has none
	return v.show(pages.PracticeCase(v.frame(), practice.Evaluation, result, solved, transcript))
}
