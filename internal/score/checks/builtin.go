package checks

import (
	"context"
	"errors"

	"trapstreet/internal/score/judges"
	"trapstreet/internal/task"
)

// builtIn is a built-in judge as a check.
type builtIn struct {
	judge judges.Kind
	// expected, if set, takes the place of the case's own files.
	expected *task.Files
	reads    []string
}

// modelThreshold is for a model's score, which is seldom exactly 1.
const modelThreshold = 0.5

func newBuiltIn(ctx context.Context, s spec) (kind, error) {
	judge, expected, err := judges.AsCheck(s.kind, s.value, s.options)
	if err != nil {
		return nil, err
	}
	if s.Turn > 0 && judge.Needs().Transcript {
		return nil, errors.New("it reads the transcript of the whole case\nmove it to the case's own checks")
	}
	return builtIn{judge, expected, judge.Reads(s.TaskDir)}, judge.Prepare(ctx, s.Setting)
}

func (b builtIn) about() about {
	needs := b.judge.Needs()
	a := about{Needs: needs, asks: b.judge.Traits().Asks, reads: b.reads, isWhole: needs.Model || needs.Transcript || b.judge.Traits().Output != ""}
	if needs.Model {
		a.threshold = modelThreshold
	}
	return a
}

func (b builtIn) run(ctx context.Context, in Input, s subject) (verdict, error) {
	given := in.Judged
	if b.judge.Traits().Output == "" {
		given = given.WithAnswer(s.text)
	}
	if b.expected != nil {
		given.Case.Expected = *b.expected
	}
	given.Messages = s.messages
	given.ExitCode = 0
	metrics, err := b.judge.Score(ctx, given)
	return verdict{score: metrics.Score, reason: metrics.Reason, isGraded: b.judge.Needs().Model, doubt: metrics.Doubt, isUnseen: metrics.IsUnseen}, err
}
