package hub

import (
	"context"
	"errors"
	"slices"
	"time"

	"trapstreet/internal/jsonval"
	"trapstreet/internal/model"
	"trapstreet/internal/rank"
	"trapstreet/internal/report"
	"trapstreet/internal/server/store"
)

// RecordGrade puts a worker's result on the board. It is discarded when another worker was first,
// or when the version's answers have been replaced since the worker read them.
func (h *Hub) RecordGrade(ctx context.Context, e model.Evaluation, r *report.Report) error {
	r.Provenance = e.Header.Provenance
	r.SolutionName = e.Header.SolutionName
	r.Profile = e.Header.Profile
	r.StartedAt, r.FinishedAt = report.Timestamp(e.Created), report.Timestamp(time.Now())
	r.Run = report.Run{ID: e.ID, Format: report.Format, CasesTotal: e.Version.CasesTotal, Sandbox: e.Header.Sandbox}
	r.Summarize(e.Version.CasesTotal)
	run := facts(r, e.Task)
	if e.Version.HasHiddenAnswers() {
		ranks := run.Unranked == ""
		if run = facts(scoreOnly(r), e.Task); !ranks {
			run.Unranked = "it is not anchored, or could not be scored in full"
		}
	}
	run.ID, run.Submitted = e.ID, e.Created
	row := newRow(e.AccountID, e.Version.ID, rank.GradedBySite, r)
	target := store.Candidate{Task: e.Task, Version: e.Version}
	packed := store.Pack(r.JSON())

	err := h.store.Write(ctx, func(q store.Queries) error {
		revision, err := q.NextRevision(ctx, e.Version.ID)
		if err != nil {
			return err
		}
		if err := q.Conclude(ctx, e, model.Graded, ""); err != nil {
			return err
		}
		err = q.ReplaceRun(ctx, run, packed)
		isNew := errors.Is(err, store.ErrNotFound)
		if !isNew { // grading again does not bring a withdrawn row back
			entry, errEntry := q.Entry(ctx, row.ID)
			row.Withdrawn = entry.Withdrawn
			return errors.Join(err, errEntry, settleRow(ctx, q, target, revision, row, run))
		}
		if err := settleRow(ctx, q, target, revision, row, run); err != nil {
			return err
		}
		return q.AddRun(ctx, row, e.ID, run, packed)
	})
	if errors.Is(err, store.ErrNotFound) {
		return nil
	}
	return err
}

// scoreOnly is what others may see of a run on hidden answers: its score, and what its submitter
// sent. It is built up from nothing, so that nothing else can come along.
func scoreOnly(r *report.Report) *report.Report {
	public := &report.Report{
		Provenance: r.Provenance, SolutionName: r.SolutionName, Profile: r.Profile, StartedAt: r.StartedAt, Run: r.Run,
		Cases: slices.Clone(r.Cases), GraderMetrics: jsonval.Of(map[string]*float64{"score": r.Summary.Score}),
	}
	for i, c := range public.Cases {
		public.Cases[i] = report.Case{ID: c.ID, ExitCode: c.ExitCode, Duration: c.Duration, Cost: c.Cost}
	}
	public.Summarize(r.Summary.CasesTotal)
	return public
}

// keptFrom reports whether the details of a version's runs are a secret from the actor.
func keptFrom(actor model.Account, task model.Task, version model.Version) bool {
	return version.HasHiddenAnswers() && actor.ID != task.OwnerID
}

// ErrOwnersOnly refuses what would tell of hidden answers.
var ErrOwnersOnly = Refuse(Forbidden, "this task's answers are hidden, so only its owner sees more of a run than its score")
