package hub

import (
	"context"

	"trapstreet/internal/model"
	"trapstreet/internal/server/store"
)

// Balance is rounded, as it would tell what hidden cases cost.
func (h *Hub) Balance(ctx context.Context, actor model.Account) (model.Money, error) {
	balance, err := h.store.Balance(ctx, actor.ID)
	return balance.Down(), err
}

// AddCredit grants a user money for runs on site, or with a negative amount takes it back. It returns the exact balance.
func (o Operator) AddCredit(ctx context.Context, name string, amount model.Money) (balance model.Money, _ error) {
	account, err := o.h.user(ctx, name)
	if err != nil {
		return 0, err
	}
	err = o.h.store.Write(ctx, func(q store.Queries) error {
		if err := q.AddCredit(ctx, account.ID, amount); err != nil {
			return err
		}
		if balance, err = q.Balance(ctx, account.ID); err == nil && amount < 0 && balance < 0 {
			return Refuse(Invalid, "%s has only $%g that is not spent or reserved", name, (balance - amount).USD())
		}
		return err
	})
	return balance, err
}
