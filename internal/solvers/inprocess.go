package solvers

import (
	"context"
	"fmt"
	"io"
	"strings"

	"trapstreet/internal/base/machine"
	"trapstreet/internal/env"
	"trapstreet/internal/env/proc"
)

// inProcess runs a shape inside tp, which saves starting tp again. It leaves the files that the process would.
type inProcess struct {
	Setting
	shape Shape
	*prompting
}

func (p inProcess) Solve(ctx context.Context, turn Turn) (Answer, error) {
	p.Stdin = "" // which no shape reads
	spec := p.spec(turn)
	var failure error
	result, err := proc.Call(ctx, spec, func(ctx context.Context, stdout, stderr io.Writer) (code int) {
		code, failure = p.shape.Run(ctx, Case{
			Dir: spec.Dir, Inputs: turn.Case.Inputs, Outputs: turn.Step.Outputs(), Getenv: env.Vars(spec.Env).Get, Stdout: stdout, Stderr: stderr,
			link: turn.Link, session: turn.session,
		})
		if failure != nil && ctx.Err() == nil {
			tell(stderr, failure)
		}
		return code
	})
	if machine.IsOutOfFiles(failure) { // tp's own shortage, and no result of the solution's
		err = fmt.Errorf("%w\n%s", failure, machine.FilesRemedy)
	}
	return Answer{Result: result, Ending: p.shape.ending(exitOf(result, turn.Step))}, err
}

// tell prints an error as tp itself would.
func tell(stderr io.Writer, err error) {
	_, _ = fmt.Fprintln(stderr, "error:", strings.ReplaceAll(err.Error(), "\n", "\n  "))
}
