package report

import (
	"fmt"
	"strings"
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

func TestJudgeCostOfAllRunsIsPartialIfOneIs(t *testing.T) {
	const paid = `"grader_cost": {"cost_usd": 0.25, "calls": 1}`
	whole, partial := runOf(t, paid, "{}"), runOf(t, paid+`, "run": {"judge_unmetered_providers": ["openai"]}`, "{}")
	for want, g := range map[string]Group{"$0.50": {whole, whole, runOf(t, ungraded, "{}")}, "at least $0.50": {whole, partial}} {
		if usd, atLeast, called := g.JudgeCost(); words.Cost(usd, atLeast) != want || !called {
			t.Errorf("got %s, want %s", words.Cost(usd, atLeast), want)
		}
	}
}

func TestRunsOfOtherTasksAreNotRanked(t *testing.T) {
	of := func(task, hash string) *Report {
		return runOf(t, fmt.Sprintf(`"run": {"task": %q, "case_hashes": "%s:0"}`, task, hash), "{}")
	}
	if _, err := Shared([]*Report{of("a", "1"), of("a", "1"), of("b", "2")}); err == nil || !strings.Contains(err.Error(), "other questions") {
		t.Errorf("got %v", err)
	}
}

func TestAnswersThatWereMadeAgainAreOthers(t *testing.T) {
	judged := func(id, origin string, duration float64) *Report {
		r := runOf(t, fmt.Sprintf(`"run": {"id": %q, "origin": %q}`, id, origin), `{"score": 1}`)
		r.Cases[0].Duration = duration
		return r
	}
	first, copied, retried := judged("1", "", 0.5), judged("2", "1", 0.5), judged("3", "1", 0.6)
	if !copied.HasAnswersOf(first) || copied.HasAnswersOf(retried) || first.HasAnswersOf(judged("4", "", 0.5)) {
		t.Error("the answers are taken for the wrong ones")
	}
	if (Group{copied, retried}).SelfAgreement() != nil || (Group{copied, copied}).SelfAgreement() == nil {
		t.Error("only the same answers show a judge's agreement with itself")
	}
}
