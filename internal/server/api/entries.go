package api

import (
	"context"

	"trapstreet/internal/report"
	"trapstreet/internal/wire"
)

func (a *api) addEntryRoutes() {
	route(a, "POST /api/v2/entries", "Enter a commit to be run on site", a.enter)
	route(a, "GET /api/v2/runs/{id}/practice", "Get the public cases of an entry", a.practice)
	route(a, "POST /api/v2/runs/{id}/choose", "Choose an entry for the final", a.choose)
}

func (a *api) enter(ctx context.Context, c caller, in *struct{ Body wire.SiteEntry }) (wire.Evaluation, error) {
	e, err := a.Hub.Enter(ctx, c.Account, in.Body)
	return c.evaluation(e), err
}

func (a *api) choose(ctx context.Context, c caller, in *ByID) (wire.Evaluation, error) {
	e, err := a.Hub.Choose(ctx, c.Account, in.ID)
	return c.evaluation(e), err
}

func (a *api) practice(ctx context.Context, c caller, in *struct {
	ByID
	Case string `query:"case" doc:"The id of one to have in full"`
}) (wire.Practice, error) {
	practice, err := a.Hub.Practice(ctx, c.Account, in.ID)
	reply := wire.Practice{Cases: append([]report.CaseResult{}, practice.Cases...)}
	if err != nil || in.Case == "" {
		return reply, err
	}
	solved, err := a.Hub.PracticeCase(ctx, practice, in.Case)
	reply.Case = &solved
	return reply, err
}
