package store

import (
	"context"
	"encoding/json"
	"time"

	"github.com/riverqueue/river"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/model"
	"trapstreet/internal/rank"
	"trapstreet/internal/report"
)

// SetSiteRuns gives a version its terms, or with nil takes them away.
func (q Queries) SetSiteRuns(ctx context.Context, versionID string, terms *model.SiteRuns) error {
	return q.exec(ctx, `UPDATE versions SET site_runs = $2 WHERE id = $1`, versionID, string(jsonval.Of(terms)))
}

// AddEntry stores an entry or a final, and queues it. It returns ErrExists when the client's id for it is in use.
func (q Queries) AddEntry(ctx context.Context, e model.Evaluation) error {
	var charged any = 0
	if e.Kind == rank.RunOnSite {
		charged = e.Created
	}
	err := q.insert(ctx, `
		INSERT INTO evaluations (id, version_id, account_id, client_run_id, header, state, created, published, kind, charged)
		VALUES ($1, $2, $3, $4, $5, 'entered', $6, $7, $8, $9)`,
		e.ID, e.Version.ID, e.AccountID, e.ClientRunID, string(jsonval.Of(e.Header)), e.Created, e.Published, string(e.Kind), charged)
	if err != nil {
		return err
	}
	return q.QueueSolving(ctx, e)
}

// QueueSolving reserves what an entry has left of its budget. The host pays for a final, so that no entrant misses it for lack of credit.
func (q Queries) QueueSolving(ctx context.Context, e model.Evaluation) error {
	var reserved model.Money
	if e.Kind == rank.RunOnSite {
		reserved = max(model.MoneyOf(e.Version.SiteRuns.BudgetUSD)-e.Spent, 0)
	}
	err := q.change(ctx, ErrNotFound, `UPDATE evaluations SET state = 'entered', reserved = $2 WHERE id = $1 AND state IN ('entered', 'failed', 'stopped')`, e.ID, int64(reserved))
	if err != nil {
		return err
	}
	return q.enqueueInTurn(ctx, SolveJob{e.ID, e.AccountID}, solvingQueue, e.AccountID)
}

// BeginSolving returns ErrNotFound unless the evaluation still has to be run.
func (q Queries) BeginSolving(ctx context.Context, id string) error {
	return q.change(ctx, ErrNotFound, `UPDATE evaluations SET state = 'running' WHERE id = $1 AND state IN ('entered', 'running')`, id)
}

// KeepCommit stores the files of an entry's commit, for its later attempts and its final.
func (q Queries) KeepCommit(ctx context.Context, e model.Evaluation, archive Packed) error {
	return q.exec(ctx, `INSERT INTO kept_commits (version_id, account_id, commit_sha, files) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`,
		e.Version.ID, e.AccountID, string(e.Header.Provenance.Solution.Commit), []byte(archive))
}

// KeptCommit returns that archive, or ErrNotFound.
func (q Queries) KeptCommit(ctx context.Context, e model.Evaluation) ([]byte, error) {
	return one(ctx, q, unpacked, `SELECT files FROM kept_commits WHERE version_id = $1 AND account_id = $2 AND commit_sha = $3`,
		e.Version.ID, e.AccountID, string(e.Header.Provenance.Solution.Commit))
}

// SolvedCases lists the ids of the cases that have an answer.
func (q Queries) SolvedCases(ctx context.Context, evaluationID string) ([]string, error) {
	return all(ctx, q, column[string], `SELECT case_id FROM answers WHERE evaluation_id = $1`, evaluationID)
}

// Solved returns a case's answer, and for one that was made on site what goes with it.
func (q Queries) Solved(ctx context.Context, evaluationID, caseID string) (solved model.Solved, _ error) {
	text, err := q.Answer(ctx, evaluationID, caseID)
	if err != nil {
		return solved, err
	}
	return solved, json.Unmarshal(text, &solved)
}

// Charge moves a cost from what a run has reserved to what it has spent. It returns ErrNotFound when the run has ended.
func (q Queries) Charge(ctx context.Context, e model.Evaluation, cost model.Money) error {
	err := q.change(ctx, ErrNotFound, `
		UPDATE evaluations SET spent = spent + $2, reserved = CASE WHEN reserved > $2 THEN reserved - $2 ELSE 0 END
		WHERE id = $1 AND state = 'running'`, e.ID, int64(cost))
	if err != nil || e.Kind == rank.Final {
		return err
	}
	return q.AddCredit(ctx, e.AccountID, -cost)
}

// EndSolving frees what a run has left of its budget, and has it graded if it is to be Queued. It returns ErrNotFound when another worker was first.
func (q Queries) EndSolving(ctx context.Context, id string, status model.EvaluationStatus, failure string) error {
	err := q.change(ctx, ErrNotFound, `UPDATE evaluations SET state = $2, failure = $3, reserved = 0 WHERE id = $1 AND state = 'running'`, id, string(status), failure)
	if err != nil || status != model.Queued {
		return err
	}
	if err := q.exec(ctx, `UPDATE evaluations SET answered = (SELECT COUNT(*) FROM answers WHERE evaluation_id = $1) WHERE id = $1`, id); err != nil {
		return err
	}
	return q.QueueOne(ctx, id)
}

// Excuse takes a run out of its sender's daily quota.
func (q Queries) Excuse(ctx context.Context, id string) error {
	return q.exec(ctx, `UPDATE evaluations SET charged = 0 WHERE id = $1`, id)
}

// SetPractice replaces the results of an entry's public cases.
func (q Queries) SetPractice(ctx context.Context, id string, cases []report.CaseResult) error {
	return q.exec(ctx, `UPDATE evaluations SET practice = $2 WHERE id = $1`, id, []byte(Pack(jsonval.Of(cases))))
}

// Practice returns those results, or ErrNotFound until there are any.
func (q Queries) Practice(ctx context.Context, id string) (cases []report.CaseResult, _ error) {
	text, err := one(ctx, q, unpacked, `SELECT practice FROM evaluations WHERE id = $1 AND practice IS NOT NULL`, id)
	if err != nil {
		return nil, err
	}
	return cases, json.Unmarshal(text, &cases)
}

// Entries lists a version's evaluations of a kind, newest first. An account's id narrows it to that.
func (q Queries) Entries(ctx context.Context, versionID string, kind rank.Kind, accountID string) ([]model.Evaluation, error) {
	return all(ctx, q, evaluationFields, evaluationsQuery+`
		WHERE e.version_id = $1 AND e.kind = $2 AND $3 IN ('', e.account_id) ORDER BY e.created DESC`, versionID, string(kind), accountID)
}

// CountEntries counts an account's on a version, whether they worked or not.
func (q Queries) CountEntries(ctx context.Context, accountID, versionID string) (int, error) {
	return one(ctx, q, column[int], `
		SELECT COUNT(*) FROM evaluations WHERE account_id = $1 AND version_id = $2 AND kind = $3`,
		accountID, versionID, string(rank.RunOnSite))
}

// Tally counts a version's entries, or its finals.
type Tally struct{ All, UnderWay, Sealed, Failed int }

// Tally counts those of a kind.
func (q Queries) Tally(ctx context.Context, versionID string, kind rank.Kind) (Tally, error) {
	return one(ctx, q, func(t *Tally) []any { return []any{&t.All, &t.UnderWay, &t.Sealed, &t.Failed} }, `
		SELECT COUNT(*), COUNT(*) FILTER (WHERE state IN ('entered', 'running', 'queued', 'grading')),
			COUNT(*) FILTER (WHERE state = 'sealed'), COUNT(*) FILTER (WHERE state IN ('failed', 'stopped'))
		FROM evaluations WHERE version_id = $1 AND kind = $2`, versionID, string(kind))
}

// Choose picks an entry for the final.
func (q Queries) Choose(ctx context.Context, id string, at time.Time) error {
	return q.exec(ctx, `UPDATE evaluations SET chosen = $2 WHERE id = $1`, id, at)
}

// QueueFinal has a version's final seen to, from a time on.
func (q Queries) QueueFinal(ctx context.Context, versionID string, at time.Time) error {
	return q.enqueue(ctx, FinalJob{versionID}, river.InsertOpts{Queue: gradingQueue, ScheduledAt: at})
}

// SealedReport returns the result of a final that waits for the others.
func (q Queries) SealedReport(ctx context.Context, id string) ([]byte, error) {
	return one(ctx, q, unpacked, `SELECT report FROM evaluations WHERE id = $1`, id)
}

// Unseal ends that wait. The account's commits are then of no more use.
func (q Queries) Unseal(ctx context.Context, id string) error {
	if err := q.exec(ctx, `UPDATE evaluations SET state = 'graded', report = NULL WHERE id = $1`, id); err != nil {
		return err
	}
	err := q.exec(ctx, `DELETE FROM kept_commits WHERE (version_id, account_id) IN (SELECT version_id, account_id FROM evaluations WHERE id = $1)`, id)
	if err != nil {
		return err
	}
	return q.exec(ctx, `UPDATE runs SET outdated = FALSE WHERE id = $1`, id)
}
