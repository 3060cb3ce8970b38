package store

import (
	"context"
	"encoding/json"
	"slices"
	"strconv"

	"github.com/riverqueue/river"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/model"
)

// SetOverlay replaces a version's private files, which ends its admission. With no hash, it has none from then on.
func (q Queries) SetOverlay(ctx context.Context, versionID, hash string, files Packed) error {
	err := q.change(ctx, ErrExists,
		`UPDATE versions SET overlay = $2, awaits_answers = FALSE, admission = '', epoch = epoch + 1
		WHERE id = $1 AND (overlay <> $2 OR awaits_answers)`, versionID, hash)
	if err != nil {
		return err
	}
	return q.exec(ctx, `UPDATE version_contents SET overlay_files = $2, findings = '[]' WHERE version_id = $1`,
		versionID, []byte(files))
}

// Overlay returns a version's private files, unless they have been replaced since it was read.
func (q Queries) Overlay(ctx context.Context, v model.Version) (overlay model.Overlay, err error) {
	text, err := one(ctx, q, unpacked, `
		SELECT overlay_files FROM version_contents c JOIN versions v ON v.id = c.version_id
		WHERE v.id = $1 AND v.overlay = $2`, v.ID, v.Overlay)
	if err == nil {
		err = json.Unmarshal(text, &overlay)
	}
	return overlay, err
}

// CopyOverlay gives a new version the private files of another. It returns ErrNotFound when those have been replaced since it was read.
func (q Queries) CopyOverlay(ctx context.Context, from model.Version, toID string) error {
	files, err := one(ctx, q, column[[]byte], `
		SELECT overlay_files FROM version_contents c JOIN versions v ON v.id = c.version_id
		WHERE v.id = $1 AND v.overlay = $2`, from.ID, from.Overlay)
	if err != nil {
		return err
	}
	return q.SetOverlay(ctx, toID, from.Overlay, files)
}

// Rules is the edition of the rules of admission. Versions that were admitted by an earlier one are checked again.
const Rules = 1

// SetAdmission queues the check that a version may then need. It returns ErrNotFound when the version has changed since it was read.
func (q Queries) SetAdmission(ctx context.Context, v model.Version, admission model.Admission, findings []model.Finding) error {
	err := q.change(ctx, ErrNotFound, `UPDATE versions SET admission = $2, epoch = epoch + 1 WHERE id = $1 AND epoch = $3`,
		v.ID, string(admission), v.Epoch)
	if err != nil {
		return err
	}
	if admission == model.Checking {
		if err := q.enqueue(ctx, CheckJob{v.ID}, river.InsertOpts{Queue: checkingQueue}); err != nil {
			return err
		}
	}
	v.Epoch++
	return q.SetFindings(ctx, v, findings)
}

// SetFindings records a check, and leaves the admission as it is. It returns ErrNotFound when the version has changed since it was read.
func (q Queries) SetFindings(ctx context.Context, v model.Version, findings []model.Finding) error {
	if err := q.change(ctx, ErrNotFound, `UPDATE versions SET rules = $2 WHERE id = $1 AND epoch = $3`, v.ID, Rules, v.Epoch); err != nil {
		return err
	}
	return q.exec(ctx, `UPDATE version_contents SET findings = $2 WHERE version_id = $1`, v.ID, string(jsonval.Of(findings)))
}

// Findings returns those of a version's last check.
func (q Queries) Findings(ctx context.Context, versionID string) ([]model.Finding, error) {
	return one(ctx, q, func(into *[]model.Finding) []any { return []any{asJSON(into)} },
		`SELECT findings FROM version_contents WHERE version_id = $1`, versionID)
}

// isDue holds for a version that needs a check.
var isDue = `admission = 'checking' OR admission = 'admitted' AND rules < ` + strconv.Itoa(Rules)

// DueVersion returns ErrNotFound unless the version needs a check.
func (q Queries) DueVersion(ctx context.Context, id string) (model.Version, error) {
	return one(ctx, q, versionFields, `SELECT `+versionColumns+` FROM versions v WHERE id = $1 AND (`+isDue+`)`, id)
}

// PendingVersions lists the newest versions of tasks that take runs. Those that were admitted in spite of an
// error come first, and then those with hidden answers that wait.
func (q Queries) PendingVersions(ctx context.Context) ([]model.PendingVersion, error) {
	return all(ctx, q, func(a *model.PendingVersion) []any {
		return slices.Concat(taskFields(&a.Task), versionFields(&a.Version), []any{asJSON(&a.Findings)})
	}, `
		SELECT `+taskColumns+`, `+versionColumns+`, c.findings FROM `+tasksAndOwners+`
		JOIN versions v ON v.task_id = t.id JOIN version_contents c ON c.version_id = v.id WHERE NOT t.archived
		ORDER BY NOT (v.admission = 'admitted' AND c.findings LIKE '%"severity":"error"%'),
			v.admission = 'admitted', v.overlay = '', v.created DESC LIMIT 200`)
}
