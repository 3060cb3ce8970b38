package hub

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"trapstreet/internal/model"
	"trapstreet/internal/rank"
	"trapstreet/internal/report"
	"trapstreet/internal/server/store"
)

// FinalBegins is when every entry that came before the deadline has been stored.
func FinalBegins(terms *model.SiteRuns) time.Time { return terms.Deadline.Add(enterWithin) }

// Contest says how a version's entries stand for the actor.
func (h *Hub) Contest(ctx context.Context, actor model.Account, version model.Version) (contest model.Contest, _ error) {
	if version.SiteRuns == nil {
		return contest, nil
	}
	finals, err := h.store.Tally(ctx, version.ID, rank.Final)
	contest.FinalsToCome, contest.FinalsFailed = finals.UnderWay+finals.Sealed, finals.Failed
	if err != nil || !actor.SignedIn() {
		return contest, err
	}
	if contest.Balance, err = h.Balance(ctx, actor); err != nil {
		return contest, err
	}
	if contest.Entries, err = h.store.Entries(ctx, version.ID, rank.RunOnSite, actor.ID); err != nil {
		return contest, err
	}
	finalist, err := forFinal(ctx, h.store.Queries, contest.Entries)
	contest.ForFinal = finalist.ID
	return contest, err
}

// Choose picks one of the actor's entries for the final.
func (h *Hub) Choose(ctx context.Context, actor model.Account, id string) (model.Evaluation, error) {
	received := time.Now()
	e, err := h.Evaluation(ctx, actor, id)
	switch terms := e.Version.SiteRuns; {
	case err != nil || e.AccountID != actor.ID || e.Kind != rank.RunOnSite:
		return e, cmp.Or(err, missing("entry of yours", id))
	case terms == nil || terms.Deadline.IsZero():
		return e, Refuse(Conflict, "this task has no deadline, and so no final")
	case terms.IsOver(received):
		return e, Refuse(Conflict, "the deadline has passed, and the choice stands")
	case e.Status == model.Stopped || e.Status == model.Failed:
		return e, Refuse(Conflict, "that entry did not work; choose another")
	}
	return e, h.store.Write(ctx, func(q store.Queries) error { return q.Choose(ctx, e.ID, received) })
}

// forFinal picks from an account's entries, which come newest first. Of those that worked it is the one last chosen,
// or else the latest. It has no ID if none worked.
func forFinal(ctx context.Context, q store.Queries, entries []model.Evaluation) (model.Evaluation, error) {
	entries = slices.Clone(entries)
	slices.SortStableFunc(entries, func(a, b model.Evaluation) int { return b.Chosen.Compare(a.Chosen) })
	for _, e := range entries {
		run, err := q.Run(ctx, e.ID)
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			return model.Evaluation{}, err
		}
		if err == nil && run.Score != nil && run.Unranked != WhyTermsChanged && !run.Hidden && !run.Withdrawn {
			e.Published = run.Published // as it may be since the task went public
			return e, nil
		}
	}
	return model.Evaluation{}, nil
}

// AdvanceFinal begins a version's finals once its entries have ended, and shows them once they all have. It is to be called again until it is done.
func (h *Hub) AdvanceFinal(ctx context.Context, versionID string) (isDone bool, _ error) {
	version, err := h.store.Version(ctx, versionID)
	if errors.Is(err, store.ErrNotFound) {
		return true, nil
	}
	entries, errEntries := h.store.Tally(ctx, versionID, rank.RunOnSite)
	finals, errFinals := h.store.Tally(ctx, versionID, rank.Final)
	switch terms := version.SiteRuns; {
	case cmp.Or(err, errEntries, errFinals) != nil:
		return false, cmp.Or(err, errEntries, errFinals)
	case version.Admission != model.Admitted || terms == nil || terms.FinalCases == 0 || time.Until(terms.Deadline) > time.Minute:
		return true, nil // the next admission has a job of its own
	case time.Now().Before(FinalBegins(terms)) || entries.UnderWay+finals.UnderWay > 0:
		return false, nil
	}
	err = h.store.Write(ctx, func(q store.Queries) error {
		sequence, err := q.NextSequenceOf(ctx, version)
		if err != nil {
			return err
		}
		finals, err := q.Entries(ctx, versionID, rank.Final, "")
		if err != nil {
			return err
		}
		added, err := addMissingFinals(ctx, q, version, finals)
		if err == nil && added == 0 {
			isDone, err = unseal(ctx, q, sequence, finals)
		}
		return err
	})
	if errors.Is(err, store.ErrNotFound) { // the version has changed
		return false, nil
	}
	return isDone, err
}

// addMissingFinals also finds an account whose entry failed, and worked when an administrator tried it again after the deadline.
func addMissingFinals(ctx context.Context, q store.Queries, version model.Version, finals []model.Evaluation) (added int, _ error) {
	entries, err := q.Entries(ctx, version.ID, rank.RunOnSite, "")
	if err != nil {
		return 0, err
	}
	byAccount := map[string][]model.Evaluation{}
	for _, e := range entries {
		byAccount[e.AccountID] = append(byAccount[e.AccountID], e)
	}
	for _, final := range finals {
		delete(byAccount, final.AccountID)
	}
	for _, account := range slices.Sorted(maps.Keys(byAccount)) {
		entry, err := forFinal(ctx, q, byAccount[account])
		if err == nil && entry.ID != "" {
			added++
			err = addFinal(ctx, q, entry)
		}
		if err != nil {
			return 0, err
		}
	}
	return added, nil
}

// addFinal keeps the time of the entry's receipt, which breaks ties.
func addFinal(ctx context.Context, q store.Queries, entry model.Evaluation) error {
	final := entry
	final.Kind, final.ID, final.ClientRunID, final.Spent = rank.Final, newID(), newID(), 0
	final.Header.Digest, final.Header.HiddenCases = entry.Version.SiteRuns.Digests[rank.Final], true
	practice, err := q.Practice(ctx, entry.ID)
	if err == nil {
		err = q.AddEntry(ctx, final)
	}
	if err != nil {
		return err
	}
	return q.SetPractice(ctx, final.ID, practice)
}

// unseal puts all results on the board in one transaction.
func unseal(ctx context.Context, q store.Queries, sequence int64, finals []model.Evaluation) (isDone bool, _ error) {
	if slices.ContainsFunc(finals, func(e model.Evaluation) bool { return !e.Status.HasEnded() && e.Status != model.Sealed }) {
		return false, nil
	}
	for _, e := range finals {
		if e.Status != model.Sealed {
			continue
		}
		text, err := q.SealedReport(ctx, e.ID)
		if err != nil {
			return false, err
		}
		r, err := report.Parse(text)
		if err == nil {
			err = q.Unseal(ctx, e.ID)
		}
		e.Status = model.Graded
		if err == nil {
			err = newGrade(e, withoutHeader(r)).placing()(ctx, q, sequence)
		}
		if err != nil {
			return false, err
		}
	}
	return true, nil
}
