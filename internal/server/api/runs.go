package api

import (
	"context"
	"errors"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"trapstreet/internal/model"
	"trapstreet/internal/server/hub"
	"trapstreet/internal/wire"
)

func (a *api) addRunRoutes() {
	route(a, "GET /api/me", "Who am I", a.me)
	route(a, "POST /api/submit", "Submit a report", a.submit)
	a.describeBody("/api/submit", &huma.Schema{Type: huma.TypeObject, Description: "report.json, as it is"})
	route(a, "GET /api/runs/{id}", "Get a run", a.getRun)
	route(a, "PATCH /api/runs/{id}", "Publish a run or its transcripts", a.publish)
	largeRoute(a, "/api/runs/{id}/transcripts", "Add transcripts to a run", wire.MaxTranscriptBatchBytes, a.addTranscripts)
	route(a, "PATCH /api/solutions/{id}", "Withdraw or hide a row", a.changeRow)
}

func (a *api) me(ctx context.Context, c caller, _ *struct{}) (wire.Me, error) {
	if !c.SignedIn() {
		return wire.Me{}, hub.ErrSignIn
	}
	balance, err := a.Hub.Balance(ctx, c.Account)
	return wire.Me{User: wire.User{ID: c.ID, Name: c.Name, Email: orNull(c.Email)}, CreditUSD: balance.USD()}, err
}

func (a *api) submit(ctx context.Context, c caller, in *struct {
	Upload
	wire.Destination
}) (wire.Receipt, error) {
	text, err := a.ReadBody(ctx, in.body, in.size, wire.MaxReportBytes)
	if refusal, ok := errors.AsType[*hub.Error](err); ok && refusal.Kind == hub.TooLarge {
		refusal.Message += "; have the judge print smaller metrics"
	}
	if err != nil {
		return wire.Receipt{}, err
	}
	receipt, err := a.Hub.Submit(ctx, c.Account, text, in.Destination)
	if err != nil {
		return wire.Receipt{}, err
	}
	reply := wire.Receipt{Run: run(receipt.ListedRun), URL: c.base + "/runs/" + receipt.ID}
	reply.Run.Duplicate = receipt.Duplicate
	reply.Notice, _ = a.Hub.NotDefault(ctx, receipt.Version) // the run is stored, whatever becomes of this
	if receipt.Restored {
		reply.Notice = strings.TrimSpace("you had withdrawn this row, and the run has brought it back with all its runs\n" + reply.Notice)
	}
	return reply, nil
}

func (a *api) getRun(ctx context.Context, c caller, in *ByID) (wire.RunWithReport, error) {
	view, err := a.Hub.Run(ctx, c.Account, in.ID)
	if err != nil {
		return wire.RunWithReport{}, err
	}
	if view.Pending != nil {
		return wire.RunWithReport{Run: c.evaluation(*view.Pending).Run}, nil
	}
	return wire.RunWithReport{Run: run(listed(view)), Pieces: view.Report.Pieces()}, nil
}

func (a *api) publish(ctx context.Context, c caller, in *struct {
	ByID
	Body wire.RunChange
}) (wire.RunChange, error) {
	return in.Body, a.Hub.Publish(ctx, c.Account, in.ID, in.Body)
}

func (a *api) addTranscripts(ctx context.Context, c caller, id string, sent wire.Transcripts) (wire.TranscriptsReceipt, error) {
	return wire.TranscriptsReceipt{Accepted: len(sent.Transcripts)}, a.Hub.AddTranscripts(ctx, c.Account, id, sent)
}

func (a *api) changeRow(ctx context.Context, c caller, in *struct {
	ByID
	Body wire.RowChange
}) (wire.RowChange, error) {
	switch change := in.Body; {
	case (change.Withdrawn == nil) == (change.Hidden == nil):
		return change, hub.Refuse(hub.Invalid, "give one of withdrawn and hidden")
	case change.Hidden != nil:
		return change, a.Hub.SetHidden(ctx, c.Account, in.ID, *change.Hidden)
	default:
		return change, a.Hub.SetWithdrawn(ctx, c.Account, in.ID, *change.Withdrawn)
	}
}

func listed(view hub.RunView) model.ListedRun {
	e := view.Entry
	if e.Personal {
		e.ID = ""
	}
	return model.ListedRun{Submission: view.Run, RowID: e.ID, Absence: e.Absence, Task: e.Task, Kind: e.Kind}
}

func run(r model.ListedRun) wire.RunStatus {
	return wire.RunStatus{
		ID: r.ID, Status: string(model.Graded), Score: r.Score, Interval: r.Interval, Ranked: r.Unranked == "" && !r.Personal,
		UnrankedReason: orNull(r.Unranked), Uncommitted: r.Uncommitted, OffBoard: r.WhyAbsent(),
		CostUSD: r.CostUSD, CostSource: string(r.CostSource), LatencyMS: wire.Milliseconds(r.Seconds), Replayed: r.Replayed,
		Submitted: r.Submitted, Makers: r.Kind.Makers(), TaskID: r.Task.ID, SolutionID: r.RowID,
	}
}

func orNull(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}
