package hub

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"time"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/model"
	"trapstreet/internal/report"
	"trapstreet/internal/server/memory"
	"trapstreet/internal/server/store"
)

// liveBytesPerCase is about what a case would take in a report.
const liveBytesPerCase = 200

// Watch finds a live run of the actor's, or one that has been published. Another's gives way for good to the report on its page.
func (h *Hub) Watch(ctx context.Context, actor model.Account, id string) (model.LiveView, error) {
	run, err := h.findLive(ctx, actor, id)
	if IsMissing(err) {
		run, err = h.store.PublishedLiveRun(ctx, id)
		if run.RunID == id {
			err = store.ErrNotFound
		}
	}
	if err != nil {
		return model.LiveView{}, orMissing(err, "run", id)
	}
	view := model.LiveView{LiveRun: run, Successor: run.RunID}
	if run.AccountID == actor.ID && run.RunID == "" {
		e, err := h.Evaluation(ctx, actor, run.ClientRunID+model.SiteSuffix)
		if err != nil && !IsMissing(err) {
			return view, err
		}
		view.GradingID = e.ID
		if e.Status != model.Answering && run.StatusAt(time.Now()) != model.LiveRunning {
			view.Successor = e.ID
		}
	}
	err = h.fillLiveView(ctx, actor, &view)
	return view, err
}

// StopSharing makes the page of one of the actor's live runs theirs alone again.
func (h *Hub) StopSharing(ctx context.Context, actor model.Account, id string) error {
	run, err := h.findLive(ctx, actor, id)
	if err != nil {
		return err
	}
	if run.RunID != "" {
		return Refuse(Conflict, "the run has been submitted since; withdraw its row instead")
	}
	return h.store.Write(ctx, func(q store.Queries) error { return q.SetLivePublished(ctx, run.ID, false) })
}

func (h *Hub) fillLiveView(ctx context.Context, actor model.Account, view *model.LiveView) error {
	if err := memory.Reserve(ctx, int64(view.CasesTotal)*liveBytesPerCase); err != nil {
		return err
	}
	cases, errCases := h.store.LiveCases(ctx, view.ID)
	sender, errSender := h.store.Account(ctx, view.AccountID)
	if err := cmp.Or(errCases, errSender, h.describeLive(ctx, actor, view)); err != nil {
		return err
	}
	view.Account = sender.Name
	view.Done = max(len(cases), view.CasesDone)
	view.Left = view.TimeLeft(cases)
	r := view.Report
	hasCost := slices.ContainsFunc(cases, func(c model.LiveCase) bool { return c.CostUSD != nil })
	for _, c := range cases {
		r.Cases = append(r.Cases, liveResult(c, hasCost, view.HidesScore))
	}
	r.Summarize(view.CasesTotal)
	if score := r.Summary.Score; view.Score != nil && !view.HidesScore && (score == nil || !report.Agree(*score, *view.Score)) {
		r.GraderMetrics = jsonval.Of(map[string]float64{"score": *view.Score})
		r.Summarize(view.CasesTotal)
	}
	return nil
}

// liveResult takes a missing cost for an unknown one where other cases have theirs, as a client leaves out what it cannot price.
func liveResult(c model.LiveCase, othersHaveCost, hidesScore bool) report.CaseResult {
	answer := report.Answer{CaseID: strconv.Itoa(c.Ordinal), Duration: c.Seconds, Replayed: c.Replayed, CostUSD: c.CostUSD}
	if c.CostUSD == nil && othersHaveCost {
		answer.CostAtLeastUSD = new(0.0)
	}
	result := answer.Result()
	switch {
	case hidesScore:
	case c.IsError:
		result.JudgeExitCode = new(1)
	case c.Score != nil:
		result.JudgeExitCode = new(0)
		result.Metrics = jsonval.Of(map[string]float64{"score": *c.Score})
	}
	return result
}

// describeLive begins the view's report with what the run's context says, and finds its task.
func (h *Hub) describeLive(ctx context.Context, actor model.Account, view *model.LiveView) error {
	said := model.ReadContext(view.Context)
	task := canonical(said.Code.Task)
	view.Report = &report.Report{
		Provenance:   report.Provenance{Solution: canonical(said.Code.Solution), Task: task},
		SolutionName: report.Text(oneLine(said.Name())), Profile: said.Profile(), Machine: said.Machine,
		TrapVersion: said.Code.TrapVersion, StartedAt: report.Timestamp(view.Created),
	}
	view.Report.Run.CasesSelected = view.CasesTotal
	if task.Repo == "" {
		return nil
	}
	candidates, err := h.store.Candidates(ctx, actor.ID, string(task.Repo), string(task.Subdirectory))
	if len(candidates) == 0 {
		return err
	}
	atCommit := slices.IndexFunc(candidates, func(c store.Candidate) bool { return c.Version.IsAt(string(task.Commit)) })
	target := candidates[max(atCommit, 0)]
	view.Task = target.Task
	view.Report.Run.Direction = target.Version.Direction
	view.HidesScore = target.Version.HasHiddenAnswers() && view.Status != model.LiveFinished
	return nil
}

// LiveRuns lists the actor's own that have not been submitted, without their cases.
func (h *Hub) LiveRuns(ctx context.Context, actor model.Account) ([]model.LiveView, error) {
	views, err := h.store.LiveRunsOf(ctx, actor.ID)
	for i := 0; i < len(views) && err == nil; i++ {
		views[i].Done = max(views[i].Done, views[i].CasesDone)
		err = h.describeLive(ctx, actor, &views[i])
	}
	return views, err
}
