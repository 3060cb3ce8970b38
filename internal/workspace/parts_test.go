package workspace

import (
	"os"
	"testing"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/report"
	"trapstreet/internal/testkit"
)

func TestOneCaseReadsAsItDoesInTheWholeReport(t *testing.T) {
	run := RunDir{Dir: t.TempDir()}
	testkit.Must(t, os.Mkdir(run.StatePath(""), 0o777))
	whole := &report.Report{
		Cases: []report.CaseResult{
			{ID: "a1", Metrics: []byte(`{"score":1,"like":[{"case_id":"a"}],"text":"\n    }\n{\n      \"case_id\": \"a\""}`)},
			{ID: "a", Metrics: []byte(`{"score":7}`), Tags: report.Names{"t"}},
			{ID: `é<"`, Metrics: []byte(`{"score":0}`)},
		},
		GraderMetrics: []byte(`[{"case_id":"ghost"}]`),
		Run:           report.RunInfo{CaseHashes: "1:1 2:2 3:3"},
	}
	whole.Summarize(0)
	testkit.Must(t, run.SaveReport(whole))

	for _, want := range whole.Cases {
		part, err := run.ReportOfCase(want.ID)
		testkit.Must(t, err)
		if got := jsonval.Of(part.Cases); string(got) != string(jsonval.Of([]report.CaseResult{want})) {
			t.Errorf("%s reads as %s", want.ID, got)
		}
		if part.CaseHashes()[want.ID] != whole.CaseHashes()[want.ID] || part.Summary.HasPassMark || part.Summary.CasesRun != 3 {
			t.Errorf("%s comes with the hashes %q, and %+v", want.ID, part.Run.CaseHashes, part.Summary)
		}
	}
	if part, err := run.ReportOfCase("ghost"); err != nil || len(part.Cases) != 3 {
		t.Errorf("for a case that only the grader names, got %v, %v", part, err)
	}
}
