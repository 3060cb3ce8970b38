package web

import (
	"errors"

	"github.com/a-h/templ"

	"trapstreet/internal/model"
	"trapstreet/internal/server/hub"
	"trapstreet/internal/ui/pages"
)

// consent is that of a form which must be confirmed. It is a dry run until it has been.
func (v *visit) consent() model.Consent {
	return model.Consent{DryRun: v.form("confirmed") == "", Confirmation: v.form("confirmed")}
}

// mustAsk reports whether a change that came back with this error has yet to be confirmed.
func mustAsk(consent model.Consent, err error) bool {
	return err == nil && consent.DryRun || errors.Is(err, hub.ErrChangedSince)
}

// confirm asks before it has the same form sent again.
func (v *visit) confirm(question pages.Question, refusal error) error {
	question.Form = v.r.PostForm
	return v.showOrAgain(refusal, func(problem string) templ.Component { return pages.Confirmation(v.frame(), question, problem) })
}
