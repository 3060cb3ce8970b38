package solvers

import (
	"context"
	"io"

	"trapstreet/internal/env/proc"
)

// Nop is the agent that does nothing, which must not get full marks.
const Nop = "nop"

type nop struct {
	stateless
	Setting
}

func (nop) Traits() Traits        { return Traits{NeedsEnvironment: true} }
func (nop) Files(string) []string { return nil }

func (nop) Prepare(_ context.Context, s Setting) (Prepared, error) {
	return Prepared{Solver: nop{Setting: s}, InProcess: true}, nil
}

func (n nop) Solve(ctx context.Context, turn Turn) (Answer, error) {
	result, err := proc.Call(ctx, n.spec(turn), func(context.Context, io.Writer, io.Writer) int { return 0 })
	return Answer{Result: result}, err
}
