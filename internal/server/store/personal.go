package store

import (
	"context"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/model"
)

// SetContext replaces an evaluation's. It returns ErrNotFound unless that is still the old one.
func (q Queries) SetContext(ctx context.Context, id string, old, merged jsonval.Value) error {
	return q.change(ctx, ErrNotFound, `UPDATE evaluations SET context = $3 WHERE id = $1 AND context = $2`, id, string(old), string(merged))
}

// KeepPersonalReport stores the result of an evaluation that has not been published.
func (q Queries) KeepPersonalReport(ctx context.Context, id string, report Packed) error {
	return q.exec(ctx, `UPDATE evaluations SET report = $2 WHERE id = $1`, id, []byte(report))
}

// PublishEvaluation ends its being personal, and fixes its header.
func (q Queries) PublishEvaluation(ctx context.Context, e model.Evaluation) error {
	return q.exec(ctx, `UPDATE evaluations SET personal = FALSE, report = NULL, published = $2, header = $3 WHERE id = $1`,
		e.ID, e.Published, string(jsonval.Of(e.Header)))
}

// Unpublished counts an account's personal evaluations of a version that have had a score.
func (q Queries) Unpublished(ctx context.Context, accountID, versionID string) (int, error) {
	return one(ctx, q, column[int],
		`SELECT COUNT(*) FROM evaluations WHERE account_id = $1 AND version_id = $2 AND personal AND report IS NOT NULL`, accountID, versionID)
}

// SiteRowsOf lists an account's rows on a version that were graded on site.
func (q Queries) SiteRowsOf(ctx context.Context, accountID, versionID string) ([]string, error) {
	return all(ctx, q, column[string], `SELECT id FROM board_rows WHERE account_id = $1 AND version_id = $2 AND graded_by <> 'self'`, accountID, versionID)
}
