// Package host is the backend that runs steps as they are: as the user, with the user's files and
// network. A case's files stay where they are, so there is nothing to collect or to remove.
package host

import (
	"context"
	"os"

	"trapstreet/internal/env"
	"trapstreet/internal/env/proc"
)

// Backend opens environments on this machine.
type Backend struct{ Limits proc.Limits }

// Open implements env.Backend.
func (b Backend) Open(_ context.Context, files env.Files) (env.Environment, error) {
	if files.Outputs != "" {
		if err := os.Mkdir(files.Outputs, 0o777); err != nil {
			return nil, err
		}
	}
	return environment{env.Paths{Inputs: files.Case.Inputs.Dir, Outputs: files.Outputs}, b.Limits.Including(files.Outputs)}, nil
}

type environment struct {
	paths  env.Paths
	limits proc.Limits
}

func (e environment) Paths() env.Paths              { return e.paths }
func (e environment) Collect(context.Context) error { return nil }
func (e environment) Close()                        {}

func (e environment) Exec(ctx context.Context, spec proc.Spec) (proc.Result, error) {
	spec.Limits = e.limits
	return proc.Run(ctx, spec)
}
