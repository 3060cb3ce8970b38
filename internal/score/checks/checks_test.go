package checks

import (
	"maps"
	"strings"
	"testing"

	"trapstreet/internal/config"
	"trapstreet/internal/report"
	"trapstreet/internal/score/judges"
	"trapstreet/internal/task"
	"trapstreet/internal/testkit"
	"trapstreet/internal/workspace"
)

func load(t *testing.T, checks string) (*List, task.Case, config.Problems) {
	t.Helper()
	dir := t.TempDir()
	testkit.Write(t, dir, map[string]string{
		config.TaskFile: "cases:\n  - id: a\n    input: q\n    vars: {n: 7, dot: a.c, ids: [x, y]}\n    checks: [" + checks + "]\n",
		"schema.json":   `{"type": "array"}`,
	})
	loaded, err := task.Load(dir)
	testkit.Must(t, err)
	list, problems := New(t.Context(), loaded, judges.Setting{TaskDir: dir})
	return list, loaded.List(loaded.Cases)[0], problems
}

func score(t *testing.T, checks, answer string, solved report.CaseResult) (Metrics, error) {
	t.Helper()
	list, c, problems := load(t, checks)
	testkit.Must(t, problems.Err())
	step := workspace.Step(t.TempDir())
	testkit.Write(t, string(step), map[string]string{"stdout": answer + "\n", "outputs/data.json": `{"passages": ["x", {"id": 2}], "mood": "calm"}`})
	return list.Score(t.Context(), Input{Judged: judges.Input{Case: c, Stdout: step.Stdout(), OutputsDir: step.Outputs()}, Answer: step, Solved: solved})
}

func TestAnswersPassAndFail(t *testing.T) {
	for _, c := range []struct{ check, passes, fails string }{
		{`contains: cat`, "a cat", "concatenate"},
		{`{contains: CAT, substring: true, ignore_case: true}`, "concatenate", "dog"},
		{`contains: [yes, no]`, "no", "maybe"},
		{`exact: 007`, "007", "7"},
		{`exact: True`, "True", "true"},
		{`{number: "{n}", tolerance: 0.5}`, "about 7.2", "8"},
		{`regex: '^{dot}$'`, "a.c", "abc"},
		{`{regex: '\d{3}', not: true}`, "12", "123"},
		{`json: [1, 2]`, "[1,2]", "1"},
		{`json: {ok: True, n: 1.50}`, `{"n": 1.5, "ok": true}`, `{"n": 1.5, "ok": "True"}`},
		{`{choice: red, choices: [red, blue]}`, "I say red", "blue"},
		{`is_json`, "[]", "```json\n[]\n```"},
		{`is_json: true`, "1", "NaN"},
		{`is_json: schema.json`, "[]", "{}"},
		{`is_json: {properties: {a: {type: integer}}}`, `{"a": 1}`, `{"a": "1"}`},
		{`js: output.length === vars.n`, "1234567", "123"},
		{`js: "const n = +output; return {score: n / 4, reason: 'r'}"`, "4", "3"},
		{`{js: +output, threshold: 0.5}`, "0.5", "0.4"},
		{`js: 'output === "\"); x(\""'`, `"); x("`, "other"},
		{`js: "[typeof require, typeof std, typeof os, typeof fetch].every(t => t === output)"`, "undefined", "object"},
		{`{exact: "{n}", of: 'output.split(" ")[1]'}`, "a 7", "7 a"},
	} {
		for answer, want := range map[string]float64{c.passes: 1, c.fails: 0} {
			if got, err := score(t, c.check, answer, report.CaseResult{}); err != nil || got.Score != want {
				t.Errorf("%s on %q: %+v, %v", c.check, answer, got, err)
			}
		}
	}
}

func TestNamedScores(t *testing.T) {
	got, err := score(t, `{recall: "{ids}", name: found}, {recall: [x, 2], k: 1, threshold: 0.5, name: first}, {exact: calm, of: data.mood, name: both}, {exact: b, name: both}`,
		"a", report.CaseResult{})
	testkit.Must(t, err)
	if want := map[string]float64{"found": 0.5, "first": 0.5, "both": 0}; !maps.Equal(got.Scores, want) || got.Checks[0].Pass || !got.Checks[1].Pass {
		t.Errorf("%+v", got)
	}
}

func TestASolutionThatFailedPassesNoCheck(t *testing.T) {
	got, err := score(t, `{contains: x, not: true, name: n}, max_seconds: 5`, "", report.CaseResult{ExitCode: 1})
	if err != nil || got.Score != 0 || got.Scores["n"] != 0 || got.Checks[1].Pass {
		t.Errorf("%+v, %v", got, err)
	}
}

func TestACheckThatCouldNotRunIsAnError(t *testing.T) {
	replayed := report.CaseResult{Cost: &report.Cost{ReplayedCalls: 1, PartialCalls: 1, Spend: report.Spend{Calls: 1}}}
	for _, check := range []string{
		`js: output.a.b`, `js: output`, `js: "7"`, `js: undefined`, `js: 0/0`, `js: "(function f() { return f() + 1 })()"`, `js: "'x'.repeat(2**29).length > 0"`,
		`js: "import('os')"`, `exact: a, of: data.none`, `recall: a, of: data.mood`, `max_seconds: 1`, `max_cost_usd: 1`, `exact: `,
	} {
		if got, err := score(t, "{"+check+", not: true}", "text", replayed); err == nil {
			t.Errorf("%s: %+v", check, got)
		}
	}
}

func TestAScriptHasALimitOnItsTime(t *testing.T) {
	for _, source := range []string{`for (;;); return 1`, `/^(a+)+$/.test('a'.repeat(60) + 'b')`} {
		t.Run("", func(t *testing.T) {
			t.Parallel()
			if _, err := score(t, `js: "`+source+`"`, "", report.CaseResult{}); err == nil || !strings.Contains(err.Error(), "longer than the limit") {
				t.Errorf("%s: %v", source, err)
			}
		})
	}
}

func TestWrongChecksAreRefused(t *testing.T) {
	for check, want := range map[string]string{
		`{contains: a, regex: b}`:                 "two kinds",
		`{type: contains, value: a}`:              "its kind as a key",
		`contains: ""`:                            "is empty",
		`contains: {n}`:                           "put it in quotes",
		`number: many`:                            "is not one number",
		`regex: '('`:                              "missing closing",
		`{exact: a, not: maybe}`:                  "true or false",
		`{exact: a, threshold: 2}`:                "at most 1",
		`{exact: a, of: 'a b'}`:                   "of: it does not parse",
		`{number: 1, tolerance: lots}`:            "must be a number",
		`max_seconds: soon`:                       "not a length of time",
		`is_json: {type: thing}`:                  "not a JSON Schema",
		`is_json: {$ref: "file:///etc/hostname"}`: "not a JSON Schema",
		`is_json: none.json`:                      "none.json cannot be read",
		`cmd: no-such-program`:                    "no-such-program",
		`recall: []`:                              "no ids",
	} {
		if _, _, problems := load(t, check); len(problems) != 1 || !strings.Contains(problems[0].Message, want) || problems[0].Pos.Line != 5 {
			t.Errorf("%s: %v", check, problems)
		}
	}
}
