package store

import (
	"context"

	"trapstreet/internal/model"
)

// AddCredit grants an account money, or with a negative amount takes it. The account stays locked until the transaction ends.
func (q Queries) AddCredit(ctx context.Context, accountID string, amount model.Money) error {
	return q.exec(ctx, `UPDATE accounts SET credit = credit + $2 WHERE id = $1`, accountID, int64(amount))
}

// Balance leaves out the whole budget of a run that is under way, and so tells nothing of its progress.
func (q Queries) Balance(ctx context.Context, accountID string) (model.Money, error) {
	return one(ctx, q, column[model.Money], `
		SELECT credit - (SELECT CAST(COALESCE(SUM(reserved), 0) AS BIGINT) FROM evaluations WHERE account_id = $1) FROM accounts WHERE id = $1`, accountID)
}
