package store

import (
	"context"
	"time"

	"trapstreet/internal/model"
)

// Leases lists the cases of an evaluation that have been handed out and not answered, oldest first.
func (q Queries) Leases(ctx context.Context, evaluationID string) ([]model.Lease, error) {
	return all(ctx, q, func(l *model.Lease) []any { return []any{&l.CaseID, &l.Ordinal, &l.Generation, asTime(&l.Began)} },
		`SELECT case_id, ordinal, generation, began FROM leases WHERE evaluation_id = $1 ORDER BY began`, evaluationID)
}

// SaveLease hands a case out. That keeps its evaluation from expiring, as an answer does.
func (q Queries) SaveLease(ctx context.Context, e model.Evaluation, l model.Lease) error {
	err := q.exec(ctx, `UPDATE evaluations SET claimed = $2, last_answered = $3 WHERE id = $1`, e.ID, max(e.Claimed, l.Ordinal), time.Now())
	if err != nil {
		return err
	}
	return q.exec(ctx, `
		INSERT INTO leases (evaluation_id, case_id, ordinal, generation, began) VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT (evaluation_id, case_id) DO UPDATE SET generation = $4, began = $5`, e.ID, l.CaseID, l.Ordinal, l.Generation, l.Began)
}

// EndLease is for a case that has been answered.
func (q Queries) EndLease(ctx context.Context, evaluationID, caseID string) error {
	return q.exec(ctx, `DELETE FROM leases WHERE evaluation_id = $1 AND case_id = $2`, evaluationID, caseID)
}

// HasInputs reports whether a version's have been fetched.
func (q Queries) HasInputs(ctx context.Context, versionID string) (bool, error) {
	return one(ctx, q, column[bool], `SELECT EXISTS (SELECT 1 FROM inputs WHERE version_id = $1)`, versionID)
}

// AddInputs stores those of a version's cases.
func (q Queries) AddInputs(ctx context.Context, versionID string, byCase map[string]Packed) error {
	for caseID, files := range byCase {
		err := q.exec(ctx, `INSERT INTO inputs (version_id, case_id, files) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`, versionID, caseID, []byte(files))
		if err != nil {
			return err
		}
	}
	return nil
}

// Inputs returns a case's, as JSON.
func (q Queries) Inputs(ctx context.Context, versionID, caseID string) ([]byte, error) {
	return one(ctx, q, unpacked, `SELECT files FROM inputs WHERE version_id = $1 AND case_id = $2`, versionID, caseID)
}
