package hub

import (
	"context"
	"errors"
	"strings"
	"time"

	"trapstreet/internal/model"
	"trapstreet/internal/rank"
	"trapstreet/internal/report"
	"trapstreet/internal/server/store"
)

// RecordGrade puts a worker's result on the board, or keeps it for its sender. It is discarded when another
// worker was first, or when the version's answers have been replaced since the worker read them.
func (h *Hub) RecordGrade(ctx context.Context, e model.Evaluation, r *report.Report, judgeStderr map[string]string) error {
	r.FinishedAt = report.Timestamp(time.Now())
	status := model.Graded
	if e.Kind == rank.Final {
		status = model.Sealed
	}
	e.Status = status
	place := newGrade(e, r).placing()
	return h.conclude(ctx, e, status, "", func(q store.Queries, sequence int64) error {
		now, err := q.Evaluation(ctx, e.ID)
		if err != nil {
			return err
		}
		if now.Personal != e.Personal { // it was published while it was graded
			place = newGrade(now, r).placing()
		}
		if err := q.SetJudgeStderr(ctx, e.ID, judgeStderr); err != nil {
			return err
		}
		return place(ctx, q, sequence)
	})
}

// grade is an evaluation's result, as its board would have it.
type grade struct {
	evaluation model.Evaluation
	report     *report.Report
	run        rank.Submission
	row        rank.Row
}

// newGrade gives the report the evaluation's header.
func newGrade(e model.Evaluation, r *report.Report) grade {
	r.Provenance = e.Header.Provenance
	r.SolutionName = e.Header.SolutionName
	r.Profile = e.Header.Profile
	r.StartedAt = report.Timestamp(e.Created)
	total := len(r.Cases)
	if !e.Kind.IsRunOnSite() {
		total = e.Version.CasesTotal
	}
	r.Run = report.RunInfo{
		ID: e.ID, Format: report.Format, CasesTotal: total, HiddenCases: e.Header.HiddenCases, Direction: e.Version.Direction, Sandbox: e.Header.Sandbox,
		Variant: e.Header.Variant, SolutionHash: e.Header.SolutionHash, Note: e.Header.Note,
	}
	r.Summarize(total)
	run := submissionOf(r, store.Candidate{Task: e.Task, Version: e.Version}, e.Kind)
	run.ID, run.Submitted, run.Published = e.ID, e.Created, e.Published
	return grade{e, r, run, newRow(e.AccountID, e.Version.ID, e.Kind, r)}
}

// placing packs the report, and returns the part of a transaction that stores it.
func (g grade) placing() func(ctx context.Context, q store.Queries, sequence int64) error {
	e := g.evaluation
	packed := store.Pack(g.report.Pieces()...)
	return func(ctx context.Context, q store.Queries, sequence int64) error {
		if e.Personal || e.Status == model.Sealed {
			if err := q.KeepPersonalReport(ctx, e.ID, packed); err != nil {
				return err
			}
			return recount(ctx, q, sequence, e)
		}
		err := q.ReplaceRun(ctx, g.run, packed)
		if err == nil {
			return resettleRow(ctx, q, sequence, g.row.ID)
		}
		if !errors.Is(err, store.ErrNotFound) {
			return err
		}
		if _, err := settleRow(ctx, q, store.Candidate{Task: e.Task, Version: e.Version}, sequence, g.row, g.run); err != nil {
			return err
		}
		if liveID, _, wasLive := strings.Cut(e.ClientRunID, model.SiteSuffix); wasLive {
			if err := q.LinkLiveRun(ctx, e.AccountID, liveID, e.ID); err != nil {
				return err
			}
		}
		return q.AddRun(ctx, g.row, e.ID, g.run, packed)
	}
}

const whyNotRegraded = "its score is from before the task's answers changed, and grading it again failed"

// WhyTermsChanged is the end of an entry that no longer counts.
const WhyTermsChanged = "the task's questions or limits have changed since it was entered; enter again"

func hasOldScore(run rank.Submission) bool {
	return run.Outdated || run.Unranked == whyNotRegraded || run.Unranked == WhyTermsChanged
}

// RecordFailure ends a job that gave no result. A score from earlier answers does not rank beside the new ones.
// A run keeps its place in the quota unless it is excused, or making its grading fail would be a free way to learn what is hidden.
func (h *Hub) RecordFailure(ctx context.Context, e model.Evaluation, failure string, isExcused bool) error {
	status, whyUnranked := model.Failed, whyNotRegraded
	if failure == WhyTermsChanged { // which no other try would mend
		status, whyUnranked = model.Stopped, WhyTermsChanged
	}
	return h.conclude(ctx, e, status, failure, func(q store.Queries, sequence int64) error {
		if isExcused {
			if err := q.Excuse(ctx, e.ID); err != nil {
				return err
			}
		}
		earlier, err := q.Run(ctx, e.ID)
		if errors.Is(err, store.ErrNotFound) {
			return nil
		}
		if err != nil {
			return err
		}
		earlier.Unranked = whyUnranked
		if err := q.ReplaceFacts(ctx, earlier.Submission); err != nil {
			return err
		}
		return resettleRow(ctx, q, sequence, earlier.RowID)
	})
}

// conclude makes a job's change to its board, unless the job's result has been overtaken.
func (h *Hub) conclude(
	ctx context.Context, e model.Evaluation, status model.EvaluationStatus, failure string, change func(store.Queries, int64) error,
) error {
	err := h.store.Write(ctx, func(q store.Queries) error {
		sequence, err := q.NextSequence(ctx, e.Version.ID)
		if err != nil {
			return err
		}
		if err := q.Conclude(ctx, e, status, failure); err != nil {
			return err
		}
		return change(q, sequence)
	})
	if errors.Is(err, store.ErrNotFound) {
		return nil
	}
	return err
}
