package store

import (
	"context"

	"trapstreet/internal/model"
)

// Account finds one by its id.
func (q Queries) Account(ctx context.Context, id string) (model.Account, error) {
	return one(ctx, q, accountFields, `SELECT `+accountColumns+` FROM accounts a WHERE id = $1`, id)
}

// TasksOf lists all that a user or a team owns.
func (q Queries) TasksOf(ctx context.Context, ownerID string) ([]model.Task, error) {
	return all(ctx, q, taskFields, `SELECT `+taskColumns+` FROM `+tasksAndOwners+` WHERE t.owner_id = $1 ORDER BY t.id`, ownerID)
}

// Teammates lists the others in a team: those who can sign in first, and of them the admins, and then the oldest accounts.
func (q Queries) Teammates(ctx context.Context, teamID, accountID string) ([]model.Account, error) {
	return all(ctx, q, accountFields, `
		SELECT `+accountColumns+` FROM members m JOIN accounts a ON a.id = m.account_id
		WHERE m.team_id = $1 AND a.id <> $2 ORDER BY a.disabled, m.role, a.created`, teamID, accountID)
}

// Sent is how much an account has on the boards of one task.
type Sent struct {
	TaskID     string
	Rows, Runs int
}

// SentBy lists that for each task.
func (q Queries) SentBy(ctx context.Context, accountID string) ([]Sent, error) {
	return all(ctx, q, func(s *Sent) []any { return []any{&s.TaskID, &s.Rows, &s.Runs} },
		`SELECT t.id, COUNT(DISTINCT r.id), COUNT(*) FROM `+runsAndTasks+` WHERE u.account_id = $1 GROUP BY t.id ORDER BY t.id`, accountID)
}

// DeleteAccount removes a user or a team that owns no task, with all that it has sent.
func (q Queries) DeleteAccount(ctx context.Context, id string) error {
	// A new epoch has every server read these boards afresh.
	err := q.exec(ctx, `UPDATE versions SET revision = revision + 1, epoch = epoch + 1 WHERE id IN (SELECT version_id FROM board_rows WHERE account_id = $1)`, id)
	for _, table := range []string{"board_rows", "evaluations", "live_runs", "members", "identities", "secrets"} {
		if err == nil {
			err = q.exec(ctx, `DELETE FROM `+table+` WHERE account_id = $1`, id)
		}
	}
	if err != nil {
		return err
	}
	return q.exec(ctx, `DELETE FROM accounts WHERE id = $1`, id)
}
