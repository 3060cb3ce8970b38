package cli

import (
	"context"
	"errors"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/runner"
)

// estimate is tp run --estimate.
func (a *app) estimate(ctx context.Context, request runner.Request, o *runOptions) error {
	if request.Stored != "" {
		return errors.New("--estimate is for a new run\nleave out --resume")
	}
	estimates, err := runner.Estimate(ctx, request, a.runnerUI(&o.consent))
	if err != nil {
		return err
	}
	if o.output == formatJSON {
		return jsonval.Write(a.stdout, map[string]any{"estimates": estimates})
	}
	a.out.Estimates(estimates)
	return nil
}
