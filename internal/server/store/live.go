package store

import (
	"context"
	"time"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/model"
)

const (
	liveColumns   = `l.id, l.account_id, l.client_run_id, l.progress, l.revision, l.context, l.published, l.run_id, l.heard, l.created`
	liveQuery     = `SELECT ` + liveColumns + ` FROM live_runs l `
	itsEvaluation = `SELECT 1 FROM evaluations WHERE account_id = l.account_id AND client_run_id = l.client_run_id || '` + model.SiteSuffix + `'`
	// hasSuccessor holds for a live run whose address now leads to another page.
	hasSuccessor = `(EXISTS (SELECT 1 FROM runs WHERE id = l.run_id) OR EXISTS (` + itsEvaluation + `))`
)

func liveFields(r *model.LiveRun) []any {
	return []any{
		&r.ID, &r.AccountID, &r.ClientRunID, asJSON(&r.LiveProgress), &r.Revision, asValue(&r.Context), &r.Published, &r.RunID,
		asTime(&r.Heard), asTime(&r.Created),
	}
}

// AddLiveRun does nothing when the client's id for it is in use.
func (q Queries) AddLiveRun(ctx context.Context, r model.LiveRun) error {
	return q.exec(ctx, `
		INSERT INTO live_runs (id, account_id, client_run_id, progress, heard, created) VALUES ($1, $2, $3, $4, $5, $5) ON CONFLICT DO NOTHING`,
		r.ID, r.AccountID, r.ClientRunID, string(jsonval.Of(r.LiveProgress)), time.Now())
}

// LiveRun finds one by its id.
func (q Queries) LiveRun(ctx context.Context, id string) (model.LiveRun, error) {
	return one(ctx, q, liveFields, liveQuery+`WHERE l.id = $1`, id)
}

// LiveRunOfClient finds one by the id that its sender gave it.
func (q Queries) LiveRunOfClient(ctx context.Context, accountID, clientID string) (model.LiveRun, error) {
	return one(ctx, q, liveFields, liveQuery+`WHERE l.account_id = $1 AND l.client_run_id = $2`, accountID, clientID)
}

// PublishedLiveRun finds one by its id, or else the first that was given this id by its sender.
func (q Queries) PublishedLiveRun(ctx context.Context, id string) (model.LiveRun, error) {
	return one(ctx, q, liveFields, liveQuery+`WHERE l.published AND (l.id = $1 OR l.client_run_id = $1) ORDER BY l.id <> $1, l.created LIMIT 1`, id)
}

// LiveRunsOf lists an account's latest that have been neither submitted nor handed in, each with the count of its cases.
func (q Queries) LiveRunsOf(ctx context.Context, accountID string) ([]model.LiveView, error) {
	return all(ctx, q, func(v *model.LiveView) []any { return append(liveFields(&v.LiveRun), &v.Done) }, `
		SELECT `+liveColumns+`, (SELECT COUNT(*) FROM live_cases WHERE live_run_id = l.id) FROM (
			SELECT * FROM live_runs l WHERE account_id = $1 AND run_id = '' AND heard > $2 AND NOT EXISTS (`+itsEvaluation+` AND state <> 'answering')
			ORDER BY heard DESC LIMIT 200
		) l ORDER BY l.created DESC`, accountID, time.Now().Add(-model.LiveLifetime))
}

// SaveProgress returns ErrNotFound when the run's has changed since it was read.
func (q Queries) SaveProgress(ctx context.Context, r model.LiveRun, ended []model.LiveCase) error {
	err := q.change(ctx, ErrNotFound, `UPDATE live_runs SET progress = $3, heard = $4, revision = revision + 1 WHERE id = $1 AND revision = $2`,
		r.ID, r.Revision, string(jsonval.Of(r.LiveProgress)), time.Now())
	for i := 0; i < len(ended) && err == nil; i++ {
		c := ended[i]
		err = q.exec(ctx, `
			INSERT INTO live_cases (live_run_id, ordinal, is_error, score, seconds, cost_usd, ended, replayed) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
			ON CONFLICT (live_run_id, ordinal) DO UPDATE SET is_error = $3, score = $4, seconds = $5, cost_usd = $6, ended = $7, replayed = $8`,
			r.ID, c.Ordinal, c.IsError, c.Score, c.Seconds, c.CostUSD, c.Ended, c.Replayed)
	}
	return err
}

// LiveCases lists those of a run that have ended.
func (q Queries) LiveCases(ctx context.Context, id string) ([]model.LiveCase, error) {
	return all(ctx, q, func(c *model.LiveCase) []any {
		return []any{&c.Ordinal, &c.IsError, &c.Score, &c.Seconds, &c.CostUSD, asTime(&c.Ended), &c.Replayed}
	}, `SELECT ordinal, is_error, score, seconds, cost_usd, ended, replayed FROM live_cases WHERE live_run_id = $1 ORDER BY ordinal`, id)
}

// SetLiveContext returns ErrNotFound unless it replaces the old one.
func (q Queries) SetLiveContext(ctx context.Context, id string, old, merged jsonval.Value) error {
	return q.change(ctx, ErrNotFound, `UPDATE live_runs SET context = $3 WHERE id = $1 AND context = $2`, id, string(old), string(merged))
}

// SetLivePublished lets anyone watch it, or its sender alone.
func (q Queries) SetLivePublished(ctx context.Context, id string, published bool) error {
	return q.exec(ctx, `UPDATE live_runs SET published = $2 WHERE id = $1`, id, published)
}

// TakeLiveID gives the first report of a live run that run's id. Any other gets ErrNotFound.
func (q Queries) TakeLiveID(ctx context.Context, accountID, clientID string) (string, error) {
	return one(ctx, q, column[string],
		`UPDATE live_runs SET run_id = id WHERE account_id = $1 AND client_run_id = $2 AND run_id = '' RETURNING id`, accountID, clientID)
}

// LinkLiveRun has it lead to a run that has another id.
func (q Queries) LinkLiveRun(ctx context.Context, accountID, clientID, runID string) error {
	return q.exec(ctx, `UPDATE live_runs SET run_id = $3 WHERE account_id = $1 AND client_run_id = $2 AND run_id = ''`, accountID, clientID, runID)
}

// ExpireLiveRuns deletes those that have been silent since a time. Of one that leads to another page, it leaves the address.
func (q Queries) ExpireLiveRuns(ctx context.Context, since time.Time) error {
	if err := q.exec(ctx, `DELETE FROM live_cases WHERE live_run_id IN (SELECT id FROM live_runs WHERE heard < $1)`, since); err != nil {
		return err
	}
	return q.exec(ctx, `DELETE FROM live_runs WHERE id IN (SELECT l.id FROM live_runs l WHERE l.heard < $1 AND NOT `+hasSuccessor+`)`, since)
}
