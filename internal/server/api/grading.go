package api

import (
	"context"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"trapstreet/internal/model"
	"trapstreet/internal/rank"
	"trapstreet/internal/wire"
)

func (a *api) addGradingRoutes() {
	large := func(o *huma.Operation) { o.MaxBodyBytes, o.BodyReadTimeout = wire.MaxUploadBytes, 5*time.Minute }
	route(a, "POST /api/v2/evaluations", "Open a run for grading", a.openEvaluation)
	route(a, "POST /api/v2/runs/{id}/submissions", "Send answers", a.answer, large)
	route(a, "GET /api/v2/runs/{id}", "Follow the grading of a run", a.getEvaluation)
	route(a, "POST /api/v2/revisions/{id}/answers", "Upload hidden answers", a.setOverlay, large)
}

func (a *api) openEvaluation(ctx context.Context, c caller, in *struct{ Body wire.NewEvaluation }) (wire.Evaluation, error) {
	e, err := a.Hub.OpenEvaluation(ctx, c.Account, in.Body)
	return c.evaluation(e), err
}

func (a *api) answer(ctx context.Context, c caller, in *struct {
	ByID
	Body wire.Answers
}) (wire.AnswerResults, error) {
	results, err := a.Hub.Answer(ctx, c.Account, in.ID, in.Body.Cases)
	return wire.AnswerResults{Results: results}, err
}

func (a *api) getEvaluation(ctx context.Context, c caller, in *ByID) (wire.Evaluation, error) {
	e, err := a.Hub.Evaluation(ctx, c.Account, in.ID)
	reply := c.evaluation(e)
	if err == nil && e.Status == model.Graded {
		var graded wire.RunWithReport
		graded, err = a.getRun(ctx, c, in)
		reply.Run = graded.Run
	}
	return reply, err
}

func (a *api) setOverlay(ctx context.Context, c caller, in *struct {
	ByID
	Body model.Overlay
}) (wire.Overlaid, error) {
	v, findings, err := a.Hub.SetOverlay(ctx, c.Account, in.ID, in.Body)
	return wire.Overlaid{Version: version(v), Findings: findings}, err
}

func (c caller) evaluation(e model.Evaluation) wire.Evaluation {
	return wire.Evaluation{
		Run: wire.RunStatus{ID: e.ID, Status: string(e.Status), Submitted: e.Created, GradedBy: rank.GradedBySite, TaskID: e.Task.ID},
		URL: c.base + "/runs/" + e.ID, CasesTotal: e.Version.CasesTotal, Answered: e.Answered,
	}
}
