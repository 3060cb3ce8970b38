package web

import (
	"cmp"

	"trapstreet/internal/report/atif"
	"trapstreet/internal/server/hub"
	"trapstreet/internal/ui/pages"
)

func (v *visit) oneCase() error {
	if v.form("compare") != "" {
		return v.caseComparison()
	}
	run, err := v.Hub.GradedRun(v.ctx, v.actor, v.id())
	if err != nil {
		return err
	}
	shown, err := v.caseView(run)
	if err != nil {
		return err
	}
	return v.show(pages.Case(v.frame(), shown))
}

func (v *visit) caseComparison() error {
	base, next, err := v.Hub.Pair(v.ctx, v.actor, v.form("compare"), v.id(), v.form("id"))
	if err != nil {
		return err
	}
	baseView, errBase := v.caseView(base)
	nextView, errNext := v.caseView(next)
	if err := cmp.Or(errBase, errNext); err != nil {
		return err
	}
	return v.show(pages.CaseComparison(v.frame(), baseView, nextView))
}

func (v *visit) caseView(run hub.RunView) (shown pages.CaseView, err error) {
	text, err := v.trajectoryOf(run)
	if err != nil {
		return shown, err
	}
	if text != nil {
		if shown.Solution, err = atif.Parse(text); err != nil {
			return shown, err
		}
	}
	shown.Result, _ = run.Report.Find(v.form("id"))
	if shown.Run, err = v.runPage(run); err != nil {
		return shown, err
	}
	shown.Question = cmp.Or(shown.Solution.Question(), shown.Run.Question(shown.Result.ID, 0))
	graded, err := v.Hub.GradedCase(v.ctx, v.actor, run, shown.Result.ID)
	if graded != nil {
		shown.Sent, shown.JudgeStderr = &graded.Answer, graded.JudgeStderr
	}
	return shown, err
}

// trajectoryOf returns that of the case which is asked for, if it has one.
func (v *visit) trajectoryOf(run hub.RunView) ([]byte, error) {
	if _, has := run.Report.Find(v.form("id")); !has {
		return nil, hub.Refuse(hub.NotFound, "this run has no case %.100q", v.form("id"))
	}
	return v.Hub.Trajectory(v.ctx, run, v.form("id"))
}

func (v *visit) trajectory() error {
	run, err := v.Hub.GradedRun(v.ctx, v.actor, v.id())
	if err != nil {
		return err
	}
	text, err := v.trajectoryOf(run)
	switch {
	case err != nil:
		return err
	case text == nil:
		return hub.Refuse(hub.NotFound, "no transcript of this case was sent")
	}
	v.w.Header().Set("Content-Type", "application/json")
	_, _ = v.w.Write(text) // it fails only when the reader has gone
	return nil
}
