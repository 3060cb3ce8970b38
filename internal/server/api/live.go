package api

import (
	"context"

	"trapstreet/internal/model"
	"trapstreet/internal/server/hub"
	"trapstreet/internal/wire"
)

func (a *api) addLiveRoutes() {
	smallRoute(a, "PUT /api/v2/local-runs/{id}", "Open a live run", a.openLive)
	smallRoute(a, "POST /api/v2/local-runs/{id}/events", "Send events", a.addEvents)
	smallRoute(a, "POST /api/v2/local-runs/{id}/checkpoint", "Begin a new generation of events", a.checkpoint)
	route(a, "POST /api/v2/runs/{id}/context", "Describe a run", a.describeRun)
	describe[model.Context](a, "/api/v2/runs/{id}/context")
	route(a, "POST /api/v2/runs/{id}/publish", "Publish a run", a.release)
}

func ack(run model.LiveRun) wire.Ack { return wire.Ack{Generation: run.Generation, Seq: run.Acked} }

func (a *api) openLive(ctx context.Context, c caller, clientID string, sent wire.NewLiveRun) (reply wire.LiveRun, _ error) {
	run, err := a.Hub.OpenLive(ctx, c.Account, clientID, sent.Snapshot)
	reply.Run.ID, reply.Run.Channel, reply.Run.Ack = run.ID, wire.LiveChannel, ack(run)
	reply.URL = c.base + "/runs/" + run.ID
	return reply, err
}

func (a *api) addEvents(ctx context.Context, c caller, id string, sent wire.Events) (wire.Ack, error) {
	run, err := a.Hub.AddEvents(ctx, c.Account, id, sent.Events)
	return ack(run), err
}

func (a *api) checkpoint(ctx context.Context, c caller, id string, sent wire.Checkpoint) (wire.CheckpointReceipt, error) {
	run, wasApplied, err := a.Hub.Checkpoint(ctx, c.Account, id, sent)
	return wire.CheckpointReceipt{Ack: ack(run), AlreadyApplied: wasApplied}, err
}

func (a *api) describeRun(ctx context.Context, c caller, in *struct {
	ByID
	Upload
}) (wire.ContextReceipt, error) {
	text, err := readSmall(in.Upload, hub.MaxPatchBytes)
	if err != nil {
		return wire.ContextReceipt{}, err
	}
	return a.Hub.Describe(ctx, c.Account, in.ID, text)
}

func (a *api) release(ctx context.Context, c caller, in *struct {
	ByID
	Private bool `query:"private" doc:"Refuse if the run's task is public"`
}) (wire.Publication, error) {
	id, why, err := a.Hub.Release(ctx, c.Account, in.ID, in.Private)
	return wire.Publication{Published: true, Ranked: why == "", Reason: orNull(why), URL: c.base + "/runs/" + id}, err
}
