package store

import (
	"context"
	"slices"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/model"
	"trapstreet/internal/rank"
)

// SetOverlay replaces a version's private files, which ends its admission.
func (q Queries) SetOverlay(ctx context.Context, versionID, hash string, files Packed) error {
	err := q.change(ctx, ErrExists,
		`UPDATE versions SET overlay = $2, admission = '', epoch = epoch + 1 WHERE id = $1 AND overlay <> $2`, versionID, hash)
	if err != nil {
		return err
	}
	return q.exec(ctx, `UPDATE version_contents SET overlay_files = $2, findings = '[]' WHERE version_id = $1`,
		versionID, []byte(files))
}

// Overlay returns a version's private files as JSON, unless they have been replaced since it was read.
func (q Queries) Overlay(ctx context.Context, v model.Version) ([]byte, error) {
	return one(ctx, q, unpacked, `
		SELECT overlay_files FROM version_contents c JOIN versions v ON v.id = c.version_id
		WHERE v.id = $1 AND v.overlay = $2`, v.ID, v.Overlay)
}

// SetAdmission returns ErrNotFound when the version has changed since it was read.
func (q Queries) SetAdmission(ctx context.Context, v model.Version, admission model.Admission, findings []model.Finding) error {
	err := q.change(ctx, ErrNotFound, `UPDATE versions SET admission = $2, epoch = epoch + 1 WHERE id = $1 AND epoch = $3`,
		v.ID, string(admission), v.Epoch)
	if err != nil {
		return err
	}
	return q.exec(ctx, `UPDATE version_contents SET findings = $2 WHERE version_id = $1`, v.ID, string(jsonval.Of(findings)))
}

// PendingVersions lists the newest versions that an account may see, those with hidden answers that wait first.
func (q Queries) PendingVersions(ctx context.Context, viewerID string) ([]model.PendingVersion, error) {
	return all(ctx, q, func(a *model.PendingVersion) []any {
		return slices.Concat(taskFields(&a.Task), versionFields(&a.Version), []any{asJSON(&a.Findings)})
	}, `
		SELECT `+taskColumns+`, `+versionColumns+`, c.findings FROM `+tasksAndOwners+`
		JOIN versions v ON v.task_id = t.id JOIN version_contents c ON c.version_id = v.id WHERE NOT t.private OR t.owner_id = $1
		ORDER BY v.admission = 'admitted', v.overlay = '', v.created DESC LIMIT 100`, viewerID)
}

// ReplaceRun stores a run's new result.
func (q Queries) ReplaceRun(ctx context.Context, run rank.Submission, report Packed) error {
	if err := q.ReplaceFacts(ctx, run); err != nil {
		return err
	}
	return q.exec(ctx, `UPDATE reports SET report = $2 WHERE run_id = $1`, run.ID, []byte(report))
}

// ReplaceFacts changes what the board knows of a run.
func (q Queries) ReplaceFacts(ctx context.Context, run rank.Submission) error {
	return q.change(ctx, ErrNotFound, `UPDATE runs SET facts = $2 WHERE id = $1`, run.ID, string(jsonval.Of(run)))
}

// SaveAllowedRepos records the server's --allow-repo prefixes.
func (q Queries) SaveAllowedRepos(ctx context.Context, prefixes []string) error {
	return q.exec(ctx, `
		INSERT INTO settings (name, setting) VALUES ('allow-repo', $1)
		ON CONFLICT (name) DO UPDATE SET setting = excluded.setting`,
		string(jsonval.Of(prefixes)))
}

// AllowedRepos returns the prefixes that the server last had.
func (q Queries) AllowedRepos(ctx context.Context) ([]string, error) {
	saved, err := all(ctx, q, func(into *[]string) []any {
		return []any{asJSON(into)}
	}, `SELECT setting FROM settings WHERE name = 'allow-repo'`)
	return slices.Concat(saved...), err
}
