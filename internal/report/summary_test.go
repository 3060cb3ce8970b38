package report

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"testing"

	"trapstreet/internal/base/jsonval"
)

// runOf builds a report from each case's metrics, where "!" is a judge that failed.
func runOf(t *testing.T, grader string, metrics ...string) *Report {
	t.Helper()
	var cases []string
	for i, m := range metrics {
		code := 0
		if m == "!" {
			m, code = "null", 1
		}
		cases = append(cases, fmt.Sprintf(`{"case_id": "c%d", "metrics": %s, "judge_exit_code": %d}`, i, m, code))
	}
	r, err := Parse(fmt.Appendf(nil, `{"cases_results": [%s], "summary": {"score": 9}, %s}`, strings.Join(cases, ","), grader))
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestScore(t *testing.T) {
	const one, zero, none = `{"score": 1}`, `{"score": false}`, `"grader_exit_code": null`
	graded := func(score string) string { return `"grader_exit_code": 0, "grader_metrics": {"score": ` + score + `}` }
	for name, c := range map[string]struct {
		report *Report
		want   string
	}{
		"the mean":                     {runOf(t, none, one, zero), `0.5 "mean" true true`},
		"a failed judge counts as 0":   {runOf(t, none, one, "!"), `0.5 "mean" false true`},
		"no score is left out":         {runOf(t, none, one, `{"score": "1"}`, "[]"), `1 "mean" true true`},
		"the grader's own rule":        {runOf(t, graded("0"), one, zero), `0 "grader" true false`},
		"a grader that rounds":         {runOf(t, graded("0.333"), one, zero, zero), `0.333 "grader" true true`},
		"a grader with no score":       {runOf(t, graded("null"), one, zero), `0.5 "mean" true true`},
		"a grader that drops failures": {runOf(t, graded("1"), one, "!", "!", "!"), `0.25 "mean" false true`},
		"not a mean, despite failures": {runOf(t, graded("42"), one, "!"), `42 "grader" false false`},
		"a failed grader":              {runOf(t, `"grader_exit_code": 1`, one), `null null false false`},
		"nothing scored":               {runOf(t, none, "{}"), `null null true false`},
	} {
		s := c.report.Summary
		if got := fmt.Sprintf("%s %s %v %v", jsonval.Of(s.Score), jsonval.Of(s.ScoreSource), s.Complete,
			s.Interval != nil); got != c.want {
			t.Errorf("%s: score, source, complete and interval are %s, want %s", name, got, c.want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(`{"cases_results": [{"case_id": "a", "duration": 1e308, "metrics": {"score": 1e308, "usd_cost": 1}}], "profile": {"model": "m"}}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		r, err := Parse(text)
		if err != nil {
			return
		}
		again, err := Parse(r.JSON())
		if err != nil || string(again.JSON()) != string(r.JSON()) {
			t.Fatalf("%s does not read back: %v", r.JSON(), err)
		}
	})
}

func TestWritingCaseByCaseIsPlainIndentedJSON(t *testing.T) {
	for _, cases := range [][]CaseResult{{}, {{ID: "a", Metrics: []byte(`{"x":[1,{}]}`)}, {ID: "<b>"}}} {
		r := &Report{Cases: cases}
		var got, want, list bytes.Buffer
		size, err := WriteCases(&list, cases)
		if err := errors.Join(err, r.Write(&got), jsonval.Write(&want, r)); err != nil || got.String() != want.String() ||
			list.String() != string(jsonval.Of(cases)) || int(size) != list.Len() {
			t.Errorf("got %s and %s, want %s: %v", &got, &list, &want, err)
		}
	}
}
