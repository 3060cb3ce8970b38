package checks

import (
	"context"
	"errors"
	"fmt"

	"trapstreet/internal/base/words"
	"trapstreet/internal/config"
	"trapstreet/internal/report"
	"trapstreet/internal/score/judges"
)

// maxSeconds limits the time of a case, or of a turn.
type maxSeconds float64

func newMaxSeconds(_ context.Context, s spec) (kind, error) {
	limit, err := config.ParseTimeout(s.value.Text())
	if err != nil {
		return nil, fmt.Errorf("%.40s %w", s.value.Text(), err)
	}
	return maxSeconds(limit.Seconds()), nil
}

func (maxSeconds) about() about { return about{isWhole: true} }

func (limit maxSeconds) run(_ context.Context, in Input, s subject) (verdict, error) {
	if in.Solved.WasReplayed() {
		return verdict{}, errors.New("the case's calls came from the cache, so its time is not a real one\nrun it without --cache")
	}
	return atMost(s.seconds, float64(limit), "it took "+words.Seconds(s.seconds)), nil
}

func atMost(value, limit float64, reason string) verdict {
	v := verdict{reason: reason, isGraded: true}
	if report.Tidy(value) <= limit {
		v.score = 1
	}
	return v
}

// maxCost limits what the solution spends on a case.
type maxCost float64

func newMaxCost(_ context.Context, s spec) (kind, error) {
	limit, isNumber := s.value.Number()
	switch {
	case !isNumber || limit < 0:
		return nil, fmt.Errorf("%.40s is not a number of dollars\nwrite, for example: 0.01", s.value.Text())
	case s.Turn > 0:
		return nil, errors.New("a cost is known only for the whole case\nmove it to the case's own checks")
	}
	return maxCost(limit), nil
}

func (maxCost) about() about { return about{Needs: judges.Needs{Cost: true}, isWhole: true} }

func (limit maxCost) run(_ context.Context, in Input, _ subject) (verdict, error) {
	usd, source, isWhole := in.Solved.Dollars()
	if source == report.Unknown || !isWhole && usd <= float64(limit) {
		return verdict{}, errors.New("the case's cost is not known in full\nonly calls that go through the proxy, to a model with a price, have one")
	}
	if !isWhole {
		return verdict{reason: "it cost at least " + words.Dollars(usd)}, nil
	}
	return atMost(usd, float64(limit), "it cost "+words.Dollars(usd)), nil
}
