package compare

import (
	"fmt"
	"strings"
	"testing"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/report"
)

// scoredRun has a case for each digit of scores, numbered from first. A task has casesTotal, or with 0 just those.
func scoredRun(first int, scores string, casesTotal int) report.Group {
	r := &report.Report{}
	for i, score := range scores {
		metrics := jsonval.Value(fmt.Sprintf(`{"score":%c}`, score))
		r.Cases = append(r.Cases, report.CaseResult{ID: fmt.Sprint("c", first+i), Metrics: metrics, JudgeExitCode: new(0)})
	}
	r.Summarize(casesTotal)
	return report.Group{r}
}

func TestAGatePassesOnlyOnEvidence(t *testing.T) {
	ones, zeros := func(n int) string { return strings.Repeat("1", n) }, func(n int) string { return strings.Repeat("0", n) }
	baseline := scoredRun(1, ones(20), 0)
	skipping := scoredRun(1, ones(10), 20)
	skipping[0].Run.CasesUnsupported = 10
	strict, lenient := Gate{Baseline: baseline, MaxRegressions: new(0)}, Gate{Baseline: baseline}
	for name, test := range map[string]struct {
		gate         Gate
		run          report.Group
		inconclusive bool
	}{
		"one case is shared":         {strict, scoredRun(20, "1"+zeros(19), 0), true},
		"most cases are gone":        {strict, scoredRun(1, "1", 0), true},
		"a sample":                   {strict, scoredRun(1, "1", 20), false},
		"a new case passes":          {strict, scoredRun(1, ones(21), 0), false},
		"a new case fails":           {strict, scoredRun(1, ones(20)+"0", 0), true},
		"which is not significant":   {lenient, scoredRun(1, ones(20)+"0", 0), false},
		"but many would be":          {lenient, scoredRun(1, ones(20)+zeros(8), 0), true},
		"skipped, for a score":       {Gate{MinScore: new(0.9)}, skipping, true},
		"skipped, for a baseline":    {strict, skipping, true},
		"which had skipped them too": {Gate{Baseline: skipping, MaxRegressions: new(0)}, skipping, false},
	} {
		result, err := test.gate.Check(test.run)
		if err != nil || (result.Inconclusive != "") != test.inconclusive || result.Worse {
			t.Errorf("%s: %q, worse %v, %v", name, result.Inconclusive, result.Worse, err)
		}
	}
}
