package hub

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/words"
	"trapstreet/internal/gitsrc"
	"trapstreet/internal/model"
	"trapstreet/internal/rank"
	"trapstreet/internal/report"
	"trapstreet/internal/server/store"
)

// newRow names the row that a report belongs in. The id follows from what makes a row.
func newRow(accountID, versionID string, kind rank.Kind, r *report.Report) rank.Row {
	solution := r.Provenance.Solution
	name := oneLine(string(r.SolutionName))
	row := rank.Row{
		AccountID: accountID, Kind: kind,
		Repo: string(solution.Repo), Commit: string(solution.Commit), Path: string(solution.Subdirectory),
	}
	if row.Repo != "" {
		row.Code = digest(gitsrc.SameRepo(row.Repo), row.Commit, row.Path)[:16]
		row.Name = path.Base(cmp.Or(row.Path, row.Repo))
	} else if name == "" {
		name = oneLine(r.Run.Solution)
	}
	identity := []any{versionID, accountID, kind, row.Code, name}
	if len(r.Run.Variant) > 0 {
		identity = append(identity, r.Run.Variant)
	}
	if solution.OwnDigest() != "" {
		identity = append(identity, solution.OwnDigest())
		name = cardTitle(solution, cmp.Or(name, row.Name))
	}
	if !solution.Anchored() && row.Code+r.Run.SolutionHash != "" { // each edit is a solution of its own
		identity = append(identity, "uncommitted", r.Run.SolutionHash)
	}
	row.ID = digest(identity...)[:20]
	row.Name = words.Short(cmp.Or(oneLine(r.Run.Variant.Title(cmp.Or(name, row.Name))), "unnamed"), longestTitle)
	return row
}

// cardTitle is a card's own name, or else the solution's with what the card sets.
func cardTitle(solution report.Origin, name string) string {
	card := solution.Card
	parts := []string{name, card.Get("model"), path.Base("/" + card.Get("agent"))}
	for name, value := range jsonval.Value(card).Get("options").Members() {
		parts = append(parts, name+"="+value.Text())
	}
	parts = append(parts, fmt.Sprintf("%.6s", solution.CardDigest)) // for cards that differ in nothing shown
	parts = slices.DeleteFunc(parts, func(part string) bool { return part == "" || part == "/" })
	return cmp.Or(oneLine(card.Get("name")), strings.Join(parts, " · "))
}

// submissionOf describes a run for its board.
func submissionOf(r *report.Report, target store.Candidate, kind rank.Kind) rank.Submission {
	run := rank.FromReport(r, target.Version.Direction)
	if kind != rank.SelfReported && (target.Version.HasHiddenAnswers() || r.Run.HiddenCases) {
		ranks := run.Unranked == ""
		r = scoreOnly(r)
		run = rank.FromReport(r, target.Version.Direction)
		if r.Run.HiddenCases { // of which it has no case left to go by
			run.Unranked = ""
		}
		if !ranks { // the reason would tell of single cases
			run.Unranked = "it could not be scored in full"
		}
	}
	if kind == rank.GradedOnSite && r.Provenance.Solution.IsAbsent() {
		run.NoCode, run.Uncommitted = true, false
	}
	switch {
	case target.Task.Metric == model.NoRanking:
		run.Unranked = "this task has no ranking"
		run.Unjudged = 0
		run.Metrics = rank.ShortMetrics(r)
	case run.Uncommitted && !target.Task.Private:
		run.Unranked = "the solution is not anchored to a commit"
		run.Unjudged = 0
	}
	return run
}

// settleRow saves a row as it stands with its stored runs and these new ones. On a public task, only published
// runs count. It returns what kept the row off its board before.
func settleRow(ctx context.Context, q store.Queries, target store.Candidate, sequence int64, row rank.Row, added ...rank.Submission) (before rank.Absence, _ error) {
	stored, err := q.RunsOfRow(ctx, row.ID)
	if err != nil {
		return before, err
	}
	runs := slices.Clone(added)
	for _, run := range stored {
		runs = append(runs, run.Submission)
		before = run.Absence
	}
	isPublished := func(run rank.Submission) bool { return run.Published }
	row.Withheld = !target.Task.Private && !slices.ContainsFunc(runs, isPublished)
	if !target.Task.Private && !row.Withheld {
		runs = slices.DeleteFunc(runs, func(run rank.Submission) bool { return !run.Published })
	}
	row.Shown, row.Runs = rank.Pick(runs, target.Version.Direction)
	row.Sent = len(runs)
	if row.Kind == rank.GradedOnSite {
		if row.Shown.Unpublished, err = q.Unpublished(ctx, row.AccountID, target.Version.ID); err != nil {
			return before, err
		}
	}
	if row.Kind.IsRunOnSite() {
		if row.Shown.Entries, err = q.CountEntries(ctx, row.AccountID, target.Version.ID); err != nil {
			return before, err
		}
	}
	return before, q.SaveRow(ctx, target.Version.ID, sequence, row)
}

// rerank derives the stale rows of a task, or of all, from their reports again.
func (h *Hub) rerank(ctx context.Context, taskID string) error {
	for {
		stale, err := h.store.StaleRows(ctx, taskID)
		for _, id := range stale {
			if failure := h.rerankRow(ctx, id); !errors.Is(failure, store.ErrNotFound) {
				err = cmp.Or(err, failure)
			}
		}
		if err != nil || len(stale) == 0 {
			return err
		}
	}
}

// rerankRow reads outside the transaction, which it gives up if the row has changed since. The row then stays stale.
func (h *Hub) rerankRow(ctx context.Context, id string) error {
	entry, errEntry := h.store.Entry(ctx, id)
	before, err := h.store.RunsOfRow(ctx, id)
	if err = cmp.Or(errEntry, err); err != nil {
		return err
	}
	target := store.Candidate{Task: entry.Task, Version: entry.Version}
	runs := make([]rank.Submission, len(before))
	for i, old := range before {
		if err := h.peek(ctx, old.ID, versionFor(entry), func(r *report.Report) { runs[i] = submissionOf(r, target, entry.Kind) }); err != nil {
			return err
		}
		runs[i].ID, runs[i].Submitted = old.ID, old.Submitted
		if old.Unranked == whyNotRegraded || old.Unranked == WhyTermsChanged {
			runs[i].Unranked = old.Unranked
		}
	}
	return h.store.Write(ctx, func(q store.Queries) error {
		sequence, err := q.NextSequenceOf(ctx, entry.Version)
		if now, errNow := q.RunsOfRow(ctx, id); cmp.Or(err, errNow) != nil || digest(now) != digest(before) {
			return cmp.Or(err, errNow)
		}
		for _, run := range runs {
			err = cmp.Or(err, q.ReplaceFacts(ctx, run))
		}
		return cmp.Or(err, resettleRow(ctx, q, sequence, id), q.SetFresh(ctx, id))
	})
}

// resettleRow keeps the row as it is stored, so that new facts do not bring a withdrawn one back.
func resettleRow(ctx context.Context, q store.Queries, sequence int64, rowID string) error {
	entry, err := q.Entry(ctx, rowID)
	if err == nil {
		_, err = settleRow(ctx, q, store.Candidate{Task: entry.Task, Version: entry.Version}, sequence, entry.Row)
	}
	return err
}

// resettleBoard is resettleRow for all of a version's rows, while its task is locked.
func resettleBoard(ctx context.Context, q store.Queries, versionID string) error {
	sequence, err := q.NextSequence(ctx, versionID)
	if err != nil {
		return err
	}
	rows, err := q.RowsSince(ctx, versionID, 0)
	for i := 0; i < len(rows) && err == nil; i++ {
		err = resettleRow(ctx, q, sequence, rows[i].ID)
	}
	return err
}

// recount has the rows of an evaluation's sender say how many entries it has made, and how many graded runs it keeps off the board.
func recount(ctx context.Context, q store.Queries, sequence int64, e model.Evaluation) error {
	rows, err := q.SiteRowsOf(ctx, e.AccountID, e.Version.ID)
	for i := 0; i < len(rows) && err == nil; i++ {
		err = resettleRow(ctx, q, sequence, rows[i])
	}
	return err
}
