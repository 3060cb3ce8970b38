package judges

import (
	"context"
	"sync/atomic"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/provider/llm"
)

// asker asks a model for JSON.
type asker struct {
	model llm.Model
	// withoutSchema is set once the model has refused one.
	withoutSchema atomic.Bool
}

func (a *asker) ask(ctx context.Context, c Input, system, prompt string, schema jsonval.Value) (string, error) {
	model := a.model
	model.Getenv = c.Getenv
	if !a.withoutSchema.Load() {
		model.Schema = schema
	}
	reply, err := model.Ask(ctx, system, prompt)
	// Nothing tells which models and gateways take a schema, except their refusal.
	if model.Schema != nil && llm.IsRejected(err) {
		model.Schema = nil
		if reply, err = model.Ask(ctx, system, prompt); err == nil {
			a.withoutSchema.Store(true)
		}
	}
	return reply, err
}
