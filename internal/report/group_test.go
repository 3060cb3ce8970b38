package report

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/words"
)

const ungraded = `"grader_exit_code": null`

func TestPassAtKNeedsAPassMark(t *testing.T) {
	scored := func(rest string, scores ...any) *Report {
		var metrics []string
		for _, score := range scores {
			metrics = append(metrics, fmt.Sprintf(`{"score": %v}`, score))
		}
		return runOf(t, rest, metrics...)
	}
	const lowerIsBetter = `"run": {"direction": "asc"}`
	for want, groups := range map[string][]Group{
		"0.75 0.25": {{scored(ungraded, 1, 1, 0, 0.5), scored(ungraded, 1, 0, 1, 0.5)}},
		"null null": {{scored(ungraded, 1, 5), scored(ungraded, 1, 1)}, {scored(lowerIsBetter, 0, 1), scored(lowerIsBetter, 0, 0)}},
	} {
		for _, g := range groups {
			if s := g.Summary(); fmt.Sprintf("%s %s", jsonval.Of(s.PassAtK), jsonval.Of(s.PassHatK)) != want {
				t.Errorf("got %s, want %s", jsonval.Of(s), want)
			}
		}
	}
}

func TestPassAtEachUsualK(t *testing.T) {
	var g Group
	for _, score := range []string{"1", "0", "0"} {
		g = append(g, runOf(t, ungraded, `{"score": `+score+`}`, `{"score": 0}`))
	}
	if got := fmt.Sprintf("%.3v", slices.Sorted(maps.Values(g.Summary().PassAt))); got != "[0.167 0.333 0.5]" {
		t.Errorf("got %s", got)
	}
}

func TestJudgeCostOfAllRunsIsPartialIfOneIs(t *testing.T) {
	const paid = `"grader_cost": {"cost_usd": 0.25, "calls": 1}`
	whole, partial := runOf(t, paid, "{}"), runOf(t, paid+`, "run": {"judge_unmetered_providers": ["openai"]}`, "{}")
	for want, g := range map[string]Group{"$0.50": {whole, whole, runOf(t, ungraded, "{}")}, "at least $0.50": {whole, partial}} {
		if usd, atLeast, called := g.JudgeCost(); words.Cost(usd, atLeast) != want || !called {
			t.Errorf("got %s, want %s", words.Cost(usd, atLeast), want)
		}
	}
}
