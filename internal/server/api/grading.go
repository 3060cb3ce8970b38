package api

import (
	"context"

	"trapstreet/internal/model"
	"trapstreet/internal/rank"
	"trapstreet/internal/server/hub"
	"trapstreet/internal/wire"
)

func (a *api) addGradingRoutes() {
	route(a, "POST /api/v2/evaluations", "Open a run for grading", a.openEvaluation)
	largeRoute(a, "/api/v2/runs/{id}/submissions", "Send answers", wire.MaxUploadBytes, a.answer)
	route(a, "GET /api/v2/runs/{id}", "Follow the grading of a run", a.getEvaluation)
	largeRoute(a, "/api/v2/revisions/{id}/answers", "Upload hidden answers", wire.MaxUploadBytes, a.setOverlay)
	route(a, "POST /api/v2/answers/check", "Check hidden answers", a.checkOverlay)
	describeLarge[wire.OverlayTrial](a, "/api/v2/answers/check")
}

func (a *api) openEvaluation(ctx context.Context, c caller, in *struct{ Body wire.NewEvaluation }) (wire.Evaluation, error) {
	e, err := a.Hub.OpenEvaluation(ctx, c.Account, in.Body)
	return c.evaluation(e), err
}

func (a *api) answer(ctx context.Context, c caller, id string, sent wire.Answers) (wire.AnswerResults, error) {
	if err := sent.Check(); err != nil {
		return wire.AnswerResults{}, hub.Refuse(hub.Invalid, "%v", err)
	}
	results, err := a.Hub.Answer(ctx, c.Account, id, sent.Cases)
	return wire.AnswerResults{Results: results}, err
}

func (a *api) getEvaluation(ctx context.Context, c caller, in *ByID) (wire.Evaluation, error) {
	e, err := a.Hub.Evaluation(ctx, c.Account, in.ID)
	reply := c.evaluation(e)
	if err == nil && e.Status == model.Graded {
		var graded hub.RunView
		graded, err = a.Hub.GradedRun(ctx, c.Account, in.ID)
		reply.Run = run(listed(graded))
	}
	return reply, err
}

func (a *api) setOverlay(ctx context.Context, c caller, id string, overlay model.Overlay) (wire.Overlaid, error) {
	v, findings, err := a.Hub.SetOverlay(ctx, c.Account, id, overlay)
	return wire.Overlaid{Version: version(model.Task{}, v, findings)}, err
}

func (a *api) checkOverlay(ctx context.Context, c caller, in *struct{ Upload }) (wire.Findings, error) {
	trial, err := decodeLarge[wire.OverlayTrial](ctx, a, in.Upload, wire.MaxUploadBytes)
	if err != nil {
		return wire.Findings{}, err
	}
	findings, err := a.Hub.CheckOverlay(ctx, c.Account, trial.Ref, trial.TaskID, trial.Overlay)
	return wire.Findings{Findings: append([]model.Finding{}, findings...)}, err
}

func (c caller) evaluation(e model.Evaluation) wire.Evaluation {
	return wire.Evaluation{
		Run: wire.RunStatus{ID: e.ID, Status: string(e.Status), Submitted: e.Created, GradedBy: rank.GradedBySite, TaskID: e.Task.ID},
		URL: c.base + "/runs/" + e.ID, CasesTotal: e.Version.CasesTotal, Answered: e.Answered,
	}
}
