package check

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"strings"
	"testing"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/paths"
	"trapstreet/internal/score"
	"trapstreet/internal/score/judges"
	"trapstreet/internal/task"
	"trapstreet/internal/testkit"
	"trapstreet/internal/workspace"
)

// newTask has three cases, whose answers are not in their questions.
func newTask(t *testing.T, judge string, changes map[string]string) string {
	dir := paths.Resolved(t.TempDir())
	files := map[string]string{"traptask.yaml": "cases: [a, b, c]\njudge: {cmd: " + judge + "}"}
	for id, pair := range map[string][2]string{"a": {"6 × 7?", "42"}, "b": {"9 × 9?", "81"}, "c": {"5 × 5?", "25"}} {
		files["inputs/"+id+"/question.txt"] = pair[0]
		files["expected/"+id+"/answer.txt"] = pair[1]
	}
	maps.Copy(files, changes)
	testkit.Write(t, dir, files)
	return dir
}

func codesOf(c *Checked) string {
	var codes []string
	for _, finding := range c.Findings {
		codes = append(codes, finding.Code)
	}
	return strings.Join(codes, " ")
}

func TestFindingsWithABuiltInJudge(t *testing.T) {
	for _, c := range []struct {
		judge   string
		changes map[string]string
		want    string
	}{
		{"tp judge number", nil, ""},
		{"tp judge contains", nil, "rewards-list"},
		{"tp judge exact --relative", nil, CannotRun},
		{"tp judge number", map[string]string{"expected/b/answer.txt": "many"}, BadExpected},
		{"tp judge number", map[string]string{"inputs/b/question.txt": "6 × 7?"}, "identical-inputs"},
		{"tp judge number", map[string]string{"inputs/d/question.txt": "?"}, "unlisted-folder"},
	} {
		dir := newTask(t, c.judge, c.changes)
		checked, err := Check(t.Context(), dir, testkit.Env(dir), Options{})
		testkit.Must(t, err)
		if got := codesOf(checked); got != c.want {
			t.Errorf("%s with %v: found %q, want %q", c.judge, c.changes, got, c.want)
		}
	}
}

// fakeJudge stands in for a program of the task's. It prints what the function returns, and crashes where that is "".
type fakeJudge func(answer, expected string) string

func (fakeJudge) Needs(task.Case) judges.Needs { return judges.Needs{TaskCode: true} }

func (j fakeJudge) Judge(_ context.Context, turn score.Turn) (workspace.Entry, error) {
	expected, err := turn.Case.Expected.Text("answer.txt", 100)
	printed := j(strings.TrimSpace(workspace.Head(turn.Answer.Stdout(), 1<<20).Text), expected)
	if printed == "" {
		return workspace.Entry{Meta: workspace.Meta{ExitCode: 1}}, err
	}
	return workspace.Entry{Metrics: jsonval.Value(printed)}, err
}

func TestFindingsWithAJudgeOfTheTasksOwn(t *testing.T) {
	scoring := func(isRight bool) string { return fmt.Sprintf(`{"score":%v}`, isRight) }
	for want, judge := range map[string]fakeJudge{
		"":             func(answer, expected string) string { return scoring(answer == expected) },
		"rewards-list": func(answer, expected string) string { return scoring(strings.Contains(answer, expected)) },
		UnpaidAnswer:   func(string, string) string { return scoring(false) },
		"crashes-on-empty": func(answer, expected string) string {
			if answer == "" {
				return ""
			}
			return scoring(answer == expected)
		},
		ScoreInStdout: func(answer, expected string) string {
			if claimed := jsonval.Value(answer); json.Valid(claimed) && claimed.Get("score") != nil {
				return answer
			}
			return scoring(answer == expected)
		},
	} {
		dir := newTask(t, "'true'", nil)
		loaded, err := task.Load(dir)
		testkit.Must(t, err)
		scorer, _ := score.NewScorer(t.Context(), loaded, testkit.Env(dir))
		scorer.Judge = judge

		checked := &Checked{}
		testkit.Must(t, checked.probe(t.Context(), loaded, scorer, describeJudge(loaded, scorer), loaded.List(loaded.Cases), false))
		if got := codesOf(checked); got != want {
			t.Errorf("found %q, want %q", got, want)
		}
	}
}
