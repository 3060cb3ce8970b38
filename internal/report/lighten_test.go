package report

import (
	"fmt"
	"strings"
	"testing"
)

func TestALightenedReportKeepsItsScores(t *testing.T) {
	long := strings.Repeat("x", 5000)
	metrics := fmt.Sprintf(`{"score":0.5,"agent_answer":%q,"reason":%[1]q}`, long)
	r, err := Parse(fmt.Appendf(nil, `{"cases_results":[{"case_id":"a","judge_exit_code":0,"metrics":%s},{"case_id":"b","judge_exit_code":0,"metrics":%[1]s}]}`, metrics))
	if err != nil {
		t.Fatal(err)
	}
	r.Lighten("b")
	score, _ := r.Cases[0].Score()
	if light := r.Cases[0].Metrics; score != 0.5 || len(light) > 300 || light.Get("reason") == nil || string(r.Cases[1].Metrics) != metrics {
		t.Errorf("got %s", light)
	}
}
