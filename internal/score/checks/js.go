package checks

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/words"
	"trapstreet/internal/report"
)

// js wants a script to hold for the answer.
type js struct {
	*script
	reads []string
}

func newJS(_ context.Context, s spec) (_ kind, err error) {
	var j js
	var prelude string
	if name := s.options["include"].TextOrEmpty(); name != "" {
		j.reads = []string{name}
		if prelude, err = s.readFile(name); err != nil {
			return nil, err
		}
	}
	j.script, err = newScript(s.value.TextOrEmpty(), prelude)
	return j, err
}

func (j js) about() about { return about{reads: j.reads} }

func (j js) run(_ context.Context, in Input, s subject) (verdict, error) {
	result, err := j.evaluate(in, s)
	switch {
	case err != nil:
		return verdict{}, err
	case result == nil:
		return verdict{}, errors.New("it gave undefined\nhave it give true or false")
	case result.IsNull(): // as from a match that found nothing
		return passUnless("it gave null"), nil
	default:
		return verdictOf(result)
	}
}

// verdictOf reads what a script or a program gave: a score, or an object with one and a reason.
func verdictOf(result jsonval.Value) (verdict, error) {
	given := result
	if result.IsObject() {
		if given = result.Get("pass"); given == nil {
			given = result.Get("score")
		}
	}
	score, isScore := report.AsScore(given)
	if !isScore || score < 0 || score > 1 {
		return verdict{}, fmt.Errorf("it gave %s\nhave it give true, false, a number from 0 to 1, or an object with score and reason", words.Short(string(result), 80))
	}
	reason := result.Get("reason").TextOrEmpty()
	return verdict{score: score, reason: cmp.Or(reason, "it gave "+string(given)), isGraded: reason != ""}, nil
}
