package solvers

import (
	"context"

	"trapstreet/internal/env"
)

// Oracle is the agent that runs a case's reference solution, which must get full marks.
const Oracle = "oracle"

const referenceDir = "/solution"

type oracle struct {
	stateless
	Setting
}

func (oracle) Traits() Traits        { return Traits{NeedsEnvironment: true, NeedsReference: true} }
func (oracle) Files(string) []string { return nil }

func (oracle) Prepare(_ context.Context, s Setting) (Prepared, error) {
	return Prepared{Solver: oracle{Setting: s}}, nil
}

func (o oracle) Solve(ctx context.Context, turn Turn) (Answer, error) {
	own := turn.Case.Env
	if err := turn.Environment.(env.Container).Put(ctx, own.ReferenceDir(), referenceDir); err != nil {
		return Answer{}, env.Failed(ctx, err)
	}
	spec := o.spec(turn)
	spec.Args = []string{referenceDir + "/solve.sh"}
	spec.Env = env.Merge(spec.Env, env.Fill(own.ReferenceVars, spec.Env))
	result, err := turn.Environment.Exec(ctx, spec)
	return Answer{Result: result}, err
}
