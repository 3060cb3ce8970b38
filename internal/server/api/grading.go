package api

import (
	"context"
	"time"

	"trapstreet/internal/model"
	"trapstreet/internal/rank"
	"trapstreet/internal/server/hub"
	"trapstreet/internal/wire"
)

func (a *api) addGradingRoutes() {
	route(a, "POST /api/v2/evaluations", "Open a run for grading", a.openEvaluation)
	largeRoute(a, "/api/v2/runs/{id}/submissions", "Send answers", wire.MaxUploadBytes, a.answer)
	route(a, "POST /api/v2/runs/{id}/cases/claim", "Claim a case", a.claimCase)
	route(a, "POST /api/v2/runs/{id}/cases/{ordinal}/submissions", "Answer a claimed case", a.answerClaimed)
	describe[wire.LeasedAnswer](a, "/api/v2/runs/{id}/cases/{ordinal}/submissions")
	route(a, "GET /api/v2/runs/{id}", "Follow the grading of a run", a.getEvaluation)
	largeRoute(a, "/api/v2/revisions/{id}/answers", "Upload hidden answers", wire.MaxUploadBytes, a.setOverlay)
	route(a, "POST /api/v2/answers/check", "Check hidden answers", a.checkOverlay)
	describe[wire.OverlayTrial](a, "/api/v2/answers/check")
}

func (a *api) openEvaluation(ctx context.Context, c caller, in *struct{ Body wire.NewEvaluation }) (wire.Evaluation, error) {
	e, ignored, err := a.Hub.OpenEvaluation(ctx, c.Account, in.Body)
	reply := c.evaluation(e)
	reply.Ignored = ignored
	return reply, err
}

func (a *api) answer(ctx context.Context, c caller, id string, sent wire.Answers) (wire.AnswerResults, error) {
	if err := sent.Check(); err != nil {
		return wire.AnswerResults{}, hub.Refuse(hub.Invalid, "%v", err)
	}
	results, err := a.Hub.Answer(ctx, c.Account, id, sent.Cases)
	if err != nil {
		return wire.AnswerResults{}, err
	}
	return wire.NewAnswerResults(results), nil
}

func (a *api) claimCase(ctx context.Context, c caller, in *ByID) (wire.Claim, error) {
	claimed, err := a.Hub.ClaimCase(ctx, c.Account, in.ID)
	if claimed == nil {
		return wire.Claim{Reason: "NO_CASES_LEFT"}, err
	}
	return wire.Claim{Case: claimed}, err
}

func (a *api) answerClaimed(ctx context.Context, c caller, in *struct {
	ByID
	Ordinal int `path:"ordinal"`
	Upload
}) (wire.AnswerResult, error) {
	sent, err := decodeLarge[wire.LeasedAnswer](ctx, a, in.Upload, wire.MaxUploadBytes)
	if err != nil {
		return wire.AnswerResult{}, err
	}
	if err := (wire.Answers{Cases: []wire.AnswerBody{sent.AnswerBody}}).Check(); err != nil {
		return wire.AnswerResult{}, hub.Refuse(hub.Invalid, "%v", err)
	}
	return a.Hub.AnswerClaimed(ctx, c.Account, in.ID, in.Ordinal, sent)
}

func (a *api) getEvaluation(ctx context.Context, c caller, in *ByID) (wire.Evaluation, error) {
	e, err := a.Hub.Evaluation(ctx, c.Account, in.ID)
	reply := c.evaluation(e)
	if err == nil && e.Status == model.Graded {
		var graded hub.RunView
		graded, err = a.Hub.GradedRun(ctx, c.Account, e.ID)
		reply.Run = run(listed(graded))
		reply.Run.Channel = wire.GradingChannel
	}
	if hub.IsMissing(err) {
		return a.getLive(ctx, c, in.ID)
	}
	return reply, err
}

func (a *api) getLive(ctx context.Context, c caller, id string) (wire.Evaluation, error) {
	live, err := a.Hub.Watch(ctx, c.Account, id)
	if err != nil {
		return wire.Evaluation{}, err
	}
	if live.RunID != "" {
		submitted, err := a.Hub.GradedRun(ctx, c.Account, live.RunID)
		return wire.Evaluation{Run: run(listed(submitted)), URL: c.base + "/runs/" + live.RunID, CasesTotal: live.CasesTotal, Answered: live.Done}, err
	}
	s := live.Report.Summary
	return wire.Evaluation{
		Run: wire.RunStatus{
			ID: live.ID, Channel: wire.LiveChannel, Status: string(live.StatusAt(time.Now())), Submitted: live.Created, Makers: rank.SelfReported.Makers(),
			TaskID: live.Task.ID, Score: s.Score, Interval: s.Interval, CostUSD: s.CostUSD, CostSource: string(s.CostSource), LatencyMS: wire.Milliseconds(s.Duration),
		},
		URL: c.base + "/runs/" + live.ID, CasesTotal: live.CasesTotal, Answered: live.Done,
	}, nil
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
	stop := ""
	if e.Status == model.Stopped {
		stop = e.Failure
	}
	return wire.Evaluation{
		Stop: stop,
		Run: wire.RunStatus{
			ID: e.ID, Channel: wire.GradingChannel, Status: string(e.Status), Submitted: e.Created, Makers: e.Kind.Makers(), TaskID: e.Task.ID,
		},
		URL: c.base + "/runs/" + e.ID, CasesTotal: e.Version.CasesTotal, Answered: e.Answered, Personal: e.Personal,
	}
}
