package checks

import (
	"context"
	"errors"

	"trapstreet/internal/env"
	"trapstreet/internal/score/judges"
)

// program is a judge program as a check.
type program struct{ *env.Program }

func newProgram(_ context.Context, s spec) (kind, error) {
	found, problems := env.Find(*s.Command, s.TaskDir, s.Vars)
	if len(problems) > 0 {
		return nil, errors.New(problems[0].Message)
	}
	return program{found}, nil
}

func (program) about() about { return about{Needs: judges.Needs{TaskCode: true}} }

func (p program) run(ctx context.Context, in Input, s subject) (verdict, error) {
	printed, err := in.RunProgram(ctx, p.Program, s.text)
	if err != nil {
		return verdict{}, err
	}
	return verdictOf(printed)
}
