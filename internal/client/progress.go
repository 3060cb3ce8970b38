package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"time"

	"trapstreet/internal/base/httpretry"
	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/model"
	"trapstreet/internal/report"
	"trapstreet/internal/wire"
	"trapstreet/internal/workspace"
)

const heartbeatEvery = 10 * time.Second

// progress is a run's events, from its start or its resuming on. Each process begins a generation of its own, in
// which it tells all that the journal has. So nothing need be kept of what an earlier one has sent.
type progress struct {
	client   *Client
	clientID string
	ordinals map[string]int

	mu sync.Mutex
	// run is replaced when it ends, as it then knows more of itself.
	run      workspace.FinishedRun
	events   []model.Event
	last     time.Time
	hasEnded bool

	// The rest is the sender's alone. The id is empty until the run is open.
	id        string
	acked     wire.Ack
	mayBeOpen bool
	described *report.Report
}

func newProgress(c *Client, clientID string, run Underway, mayBeOpen bool) *progress {
	p := &progress{client: c, clientID: clientID, run: run.FinishedRun, ordinals: map[string]int{}, mayBeOpen: mayBeOpen}
	for i, id := range run.Selected {
		p.ordinals[id] = i + 1
	}
	p.add(model.RunStarted, time.Now(), model.Payload{CasesTotal: new(len(run.Selected))})
	started, _ := report.ParseTimestamp(run.Report.StartedAt) // so that earlier cases do not count toward the pace
	for _, result := range run.Report.Cases {
		p.addCase(result, started)
	}
	return p
}

func (p *progress) add(kind model.EventType, at time.Time, payload model.Payload) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.hasEnded {
		return
	}
	p.events = append(p.events, model.Event{Seq: int64(len(p.events) + 1), Type: kind, Payload: payload, At: report.Timestamp(at)})
	p.last = time.Now()
	p.hasEnded = slices.Contains([]model.EventType{model.RunFinished, model.RunFailed, model.RunCancelled}, kind)
}

func (p *progress) addCase(c report.CaseResult, at time.Time) {
	said := model.Payload{Ordinal: p.ordinals[c.ID], CostUSD: p.current().Report.AnswerOf(c).CostUSD}
	if !c.WasReplayed() {
		said.DurationMS = new(float64(wire.Milliseconds(c.Duration)))
	}
	score, isScored := c.Score()
	switch {
	case c.JudgeFailed() || c.Fault != "":
		said.Verdict, isScored = model.VerdictError, false
	case isScored && score >= 1:
		said.Verdict = model.VerdictPassed
	case isScored && score <= 0:
		said.Verdict = model.VerdictFailed
	}
	if isScored {
		said.Score = &score
	}
	p.add(model.CaseFinished, at, said)
}

func (p *progress) current() workspace.FinishedRun {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.run
}

func (p *progress) finish(r *report.Report) {
	p.mu.Lock()
	p.run.Report = r
	p.mu.Unlock()
	if r.Broken() {
		p.add(model.RunFailed, time.Now(), model.Payload{ErrorCode: "judge_error", CasesDone: new(len(r.Cases))})
		return
	}
	p.add(model.RunFinished, time.Now(), model.Payload{
		ExitCode: new(0), CasesDone: new(len(r.Cases)), CasesTotal: new(len(p.ordinals)), Score: r.Summary.Score, CostUSD: r.Summary.CostUSD,
	})
}

// stop does nothing to a run that has finished.
func (p *progress) stop() {
	p.add(model.RunCancelled, time.Now(), model.Payload{ErrorCode: "interrupted", CasesDone: new(p.casesDone())})
}

func (p *progress) casesDone() (done int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, e := range p.events {
		if e.Type == model.CaseFinished {
			done++
		}
	}
	return done
}

// unsent returns the next batch. For a run that has long been quiet, that is a heartbeat.
func (p *progress) unsent() []model.Event {
	p.mu.Lock()
	isQuiet := time.Since(p.last) > heartbeatEvery && int(p.acked.Seq) >= len(p.events)
	p.mu.Unlock()
	if isQuiet {
		p.add(model.Heartbeat, time.Now(), model.Payload{Ordinal: min(p.casesDone()+1, len(p.ordinals))})
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	left := p.events[min(int(p.acked.Seq), len(p.events)):]
	batch := slices.Clone(left[:min(len(left), wire.MaxEvents)])
	for i := range batch {
		batch[i].Generation = p.acked.Generation
		batch[i].ID = fmt.Sprintf("%s-%04x%08x", p.clientID, p.acked.Generation, batch[i].Seq)
	}
	return batch
}

func livePath(id, rest string) string { return "/api/v2/local-runs/" + url.PathEscape(id) + rest }

func (p *progress) open(ctx context.Context) error {
	snapshot := wire.Snapshot{CasesTotal: new(len(p.ordinals))}
	body := jsonval.Of(wire.NewLiveRun{Snapshot: snapshot, Runtime: p.client.runtime()})
	opened, err := send[wire.LiveRun](ctx, p.client, http.MethodPut, livePath(p.clientID, ""), body)
	if err != nil {
		return err
	}
	id := cmp.Or(opened.Run.ID, p.clientID)
	generation := max(opened.Run.Generation, 1)
	if p.mayBeOpen {
		snapshot.Status, snapshot.CasesDone = model.LiveRunning, new(0)
		checkpoint := wire.Checkpoint{ID: randomID("cp-"), Expected: generation, Snapshot: snapshot}
		receipt, err := call[wire.CheckpointReceipt](ctx, p.client, livePath(id, "/checkpoint"), jsonval.Of(checkpoint))
		if HasStatus(err, http.StatusConflict) {
			return httpretry.Later(err)
		}
		if err != nil {
			return err
		}
		generation = receipt.Generation
	}
	p.id, p.acked, p.described = id, wire.Ack{Generation: generation}, nil
	return nil
}

// flush sends all that the server lacks.
func (p *progress) flush(ctx context.Context) error {
	if p.id == "" {
		if err := p.open(ctx); err != nil {
			return err
		}
	}
	if run := p.current(); p.described == nil || !slices.Equal(p.described.Models(), run.Report.Models()) {
		if err := p.client.describe(ctx, p.id, run); err != nil {
			return err
		}
		p.described = run.Report
	}
	for batch := p.unsent(); len(batch) > 0; batch = p.unsent() {
		ack, err := call[wire.Ack](ctx, p.client, livePath(p.id, "/events"), jsonval.Of(wire.Events{Events: batch}))
		switch {
		case HasStatus(err, http.StatusNotFound), HasStatus(err, http.StatusConflict): // it has lost the run, or moved on
			p.id, p.mayBeOpen = "", true
			return httpretry.Later(err)
		case err != nil:
			return err
		case ack.Seq <= p.acked.Seq:
			p.id, p.mayBeOpen = "", true
			return httpretry.Later(errors.New("the server takes no more events"))
		}
		p.acked.Seq = ack.Seq
	}
	return nil
}
