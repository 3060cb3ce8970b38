package judges

import (
	"context"
	"strings"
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
	// Nothing tells which models and gateways take a schema, except their refusal. Some give that as an error of their own.
	if model.Schema != nil && err != nil && (llm.IsRejected(err) || strings.Contains(err.Error(), "response_format")) {
		model.Schema = nil
		if reply, err = model.Ask(ctx, system, prompt); err == nil {
			a.withoutSchema.Store(true)
		}
	}
	return reply, err
}
