package hub

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/model"
	"trapstreet/internal/rank"
	"trapstreet/internal/report"
	"trapstreet/internal/server/memory"
	"trapstreet/internal/server/store"
	"trapstreet/internal/wire"
)

const (
	// mostPackedBytes limits a report as it is stored, as a database's driver copies that several times.
	mostPackedBytes = 64 << 20
	submitWithin    = 24 * time.Second
	// longestDuration keeps sums within what milliseconds in an integer can hold.
	longestDuration = 1e9
	// mostDecoded is how many values of a case's metrics are worth the memory that decoding takes.
	mostDecoded = 200_000
)

// Receipt is the outcome of a submission.
type Receipt struct {
	model.ListedRun
	// Restored is set when the run has brought its withdrawn row back.
	Duplicate, Restored bool
}

// Submit reads a report.json and puts it on its board.
func (h *Hub) Submit(ctx context.Context, actor model.Account, text []byte, to wire.Destination) (Receipt, error) {
	if !actor.SignedIn() {
		return Receipt{}, ErrSignIn
	}
	if err := h.limits.allow(submitting, actor.ID); err != nil {
		return Receipt{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, submitWithin)
	defer cancel()
	r, err := parseReport(text)
	if err != nil {
		return Receipt{}, err
	}
	receipt, err := h.submit(ctx, actor, r, to)
	if errors.Is(err, errJustChanged) {
		to.Private = receipt.Task.Private
		return h.submit(ctx, actor, r, to)
	}
	return receipt, err
}

func (h *Hub) submit(ctx context.Context, actor model.Account, r *report.Report, to wire.Destination) (Receipt, error) {
	target, _, err := h.resolve(ctx, actor, r.Provenance.Task, to.TaskID, false)
	if err != nil {
		return Receipt{}, err
	}
	if to.Private && !target.Task.Private {
		return Receipt{}, errGonePublic
	}
	if why := target.Version.WhyClosed(target.Task); why != "" {
		return Receipt{}, Refuse(Conflict, "%s: %s", target.Task.ID, why)
	}
	if target.Version.HasHiddenAnswers() && r.GradedRunID() != "" {
		return h.submitHandedIn(ctx, actor, r.GradedRunID(), to.Private)
	}
	if target.Version.HasHiddenAnswers() {
		return Receipt{}, Refuse(Conflict,
			"this task's answers are hidden, so the server grades its runs; send the answers with a current tp submit")
	}
	if err := h.checkCases(ctx, target.Version, r); err != nil {
		return Receipt{}, err
	}
	if !target.Task.Private {
		if err := h.checkReachable(ctx, actor, r.Provenance.Solution); err != nil {
			return Receipt{}, err
		}
	}
	r.Summarize(target.Version.CasesTotal)
	return h.record(ctx, actor, target, r)
}

func parseReport(text []byte) (*report.Report, error) {
	r, err := report.ParseAtMost(text, MaxCases)
	if err != nil {
		return nil, Refuse(Invalid, "this is not a report.json: %.300v", err)
	}
	r.SetProvenance(report.Provenance{Solution: canonical(r.Provenance.Solution), Task: canonical(r.Provenance.Task)})
	if started, err := report.ParseTimestamp(r.StartedAt); err != nil || started.UTC().Year() < 1970 ||
		started.UTC().Year() > 9999 {
		return nil, Refuse(Invalid, "started_at_utc must be a time, such as 2026-05-09T13:30:00+00:00")
	}
	if len(jsonval.Of(r.Run.Variant)) > 16<<10 {
		return nil, Refuse(Invalid, "run.variant is larger than the limit of 16 KiB")
	}
	if len(r.Cases) == 0 {
		return nil, Refuse(Invalid, "the report's cases_results is empty")
	}
	if err := checkOrigin("solution", r.Provenance.Solution); err != nil {
		return nil, err
	}
	return r, checkOrigin("task", r.Provenance.Task)
}

func (h *Hub) checkCases(ctx context.Context, version model.Version, r *report.Report) error {
	content, err := h.content(ctx, version)
	if err != nil {
		return err
	}
	seen := make(map[string]bool, len(r.Cases))
	for _, c := range r.Cases {
		switch {
		case !content.isCase[c.ID]:
			return Refuse(Invalid, "case %.100q is unknown: this version of the task has no such case, or skips it", c.ID)
		case seen[c.ID]:
			return Refuse(Invalid, "case %.100q is repeated in cases_results", c.ID)
		case c.Duration < 0 || c.Duration > longestDuration:
			return Refuse(Invalid, "case %.100q has a duration that is negative, or longer than the limit of a billion seconds", c.ID)
		}
		seen[c.ID] = true
	}
	return nil
}

func (h *Hub) record(ctx context.Context, actor model.Account, target store.Candidate, r *report.Report) (Receipt, error) {
	run := submissionOf(r, target, rank.SelfReported)
	run.Published = !target.Task.Private
	row := newRow(actor.ID, target.Version.ID, rank.SelfReported, r)
	solution := row.Code + r.Run.Variant.String() + string(r.Provenance.Solution.OwnDigest())
	identity := digest(actor.ID, target.Version.ID, solution, run.Started, resultsDigest(r.Cases))
	memory.Collect(ctx)
	packed := store.Pack(r.Pieces()...)
	if len(packed) > mostPackedBytes {
		return Receipt{}, Refuse(TooLarge, "the report is larger than the limit of 64 MiB even when it is compressed; have the judge print smaller metrics")
	}
	memory.Collect(ctx)

	var before rank.Absence
	err := h.store.Write(ctx, func(q store.Queries) error {
		sequence, err := q.NextSequenceOf(ctx, target.Version)
		if errors.Is(err, store.ErrNotFound) {
			return errJustChanged
		}
		run.Submitted = time.Now().UTC()
		if err == nil {
			run.ID, err = idFor(ctx, q, actor, r)
		}
		if err == nil {
			before, err = settleRow(ctx, q, target, sequence, row, run)
		}
		if err != nil {
			return err
		}
		return q.AddRun(ctx, row, identity, run, packed)
	})
	receipt := Receipt{ListedRun: model.ListedRun{Submission: run, RowID: row.ID}, Duplicate: errors.Is(err, store.ErrExists)}
	receipt.Hidden, receipt.HiddenBy = before.Hidden, before.HiddenBy
	receipt.Restored = before.Withdrawn && !receipt.Duplicate
	if receipt.Duplicate {
		receipt.ListedRun, err = h.store.RunWithIdentity(ctx, identity)
	}
	if receipt.Duplicate && r.ClientRunID != "" && err == nil {
		err = h.store.Write(ctx, func(q store.Queries) error { return q.LinkLiveRun(ctx, actor.ID, string(r.ClientRunID), receipt.ID) })
	}
	receipt.Task = target.Task
	receipt.Version = target.Version
	receipt.Kind = row.Kind
	return receipt, err
}

// idFor gives a report the page on which its progress was.
func idFor(ctx context.Context, q store.Queries, actor model.Account, r *report.Report) (string, error) {
	if r.ClientRunID == "" {
		return newID(), nil
	}
	id, err := q.TakeLiveID(ctx, actor.ID, string(r.ClientRunID))
	if errors.Is(err, store.ErrNotFound) {
		return newID(), nil
	}
	return id, err
}

// resultsDigest is equal for results that differ only in how their JSON is written or ordered.
func resultsDigest(cases []report.CaseResult) []byte {
	sum := sha256.New()
	for _, c := range slices.SortedFunc(slices.Values(cases), func(a, b report.CaseResult) int { return cmp.Compare(a.ID, b.ID) }) {
		var metrics any
		if values, _ := jsonval.Count(c.Metrics); values < mostDecoded && json.Unmarshal(c.Metrics, &metrics) == nil {
			c.Metrics = jsonval.Of(metrics)
		}
		sum.Write(jsonval.Of(c))
	}
	return sum.Sum(nil)
}
