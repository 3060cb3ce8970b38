package report

import (
	"testing"

	"trapstreet/internal/base/jsonval"
)

func TestDoubtsBoundTheScore(t *testing.T) {
	var r Report
	for i, metrics := range []string{`{"score":1}`, `{"score":0}`, `{"score":1,"doubt":"guessed"}`, `{"score":0,"doubt":"not_found"}`, `{"score":0,"doubt":"guessed"}`} {
		r.Cases = append(r.Cases, CaseResult{ID: string(rune('a' + i)), Metrics: jsonval.Value(metrics), JudgeExitCode: new(0)})
	}
	r.Summarize(len(r.Cases))
	if d := r.Summary.Doubts; d.Guessed != 2 || d.NotFound != 1 || d.Range == nil || *d.Range != [2]float64{0.2, 0.8} {
		t.Errorf("got %+v, with the range %v", d, d.Range)
	}
}
