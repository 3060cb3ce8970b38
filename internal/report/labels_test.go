package report

import (
	"math"
	"strings"
	"testing"

	"trapstreet/internal/base/jsonval"
)

// classified makes a report from pairs such as "cat>dog": the expected label, and the answer.
func classified(answerKey string, pairs ...string) *Report {
	r := &Report{}
	for _, pair := range pairs {
		expected, got, _ := strings.Cut(pair, ">")
		metrics := jsonval.Of(map[string]any{"score": expected == got, "expected": expected, answerKey: got})
		r.Cases = append(r.Cases, CaseResult{ID: pair, Metrics: metrics, JudgeExitCode: new(0)})
	}
	r.Summarize(0)
	return r
}

func TestMacroF1(t *testing.T) {
	for want, r := range map[float64]*Report{
		0.8 / 3:         classified("agent_answer", "0>0", "1>2", "2>1", "0>0", "1>0", "2>1"),
		(1 + 2.0/3) / 2: classified("agent_answer", "a>a", "a>a", "b>b", "b>unsure"), // no label's precision suffers
		(2.0/3 + 1) / 3: classified("chosen", "a>a", "a>c", "b>b"),                   // c was given, and never expected
	} {
		if l := r.Summary.Labels; l == nil || math.Abs(l.MacroF1-want) > 1e-12 {
			t.Errorf("got %+v, want %v", l, want)
		}
	}
}

func TestWhatIsNotASetOfLabels(t *testing.T) {
	for what, r := range map[string]*Report{
		"each answer is its own": classified("agent_answer", "1>1", "2>2", "3>3", "4>5"),
		"one value":              classified("agent_answer", "a>a", "a>b", "a>a"),
		"wrong answers in prose": classified("agent_answer", "a>a", "a>I think it is b", "b>b", "b>b"),
	} {
		if r.Summary.Labels != nil {
			t.Errorf("%s: got %+v", what, r.Summary.Labels)
		}
	}
}
