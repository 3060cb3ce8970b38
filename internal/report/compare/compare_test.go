package compare

import (
	"strings"
	"testing"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/report"
)

// runOf has one case, with full marks.
func runOf(info report.RunInfo) *report.Report {
	r := &report.Report{Run: info, Cases: []report.CaseResult{{ID: "c", Metrics: jsonval.Value(`{"score":1}`), JudgeExitCode: new(0)}}}
	r.Summarize(0)
	return r
}

func TestRunsOfOtherTasksAreNotRanked(t *testing.T) {
	of := func(task, hash string) *report.Report {
		return runOf(report.RunInfo{Task: task, CaseHashes: hash + ":0"})
	}
	if _, err := Shared([]*report.Report{of("a", "1"), of("a", "1"), of("b", "2")}); err == nil || !strings.Contains(err.Error(), "other questions") {
		t.Errorf("got %v", err)
	}
}

func TestAnswersThatWereMadeAgainAreOthers(t *testing.T) {
	judged := func(id, origin string, duration float64) *report.Report {
		r := runOf(report.RunInfo{ID: id, Origin: origin})
		r.Cases[0].Duration = duration
		return r
	}
	first, copied, retried := judged("1", "", 0.5), judged("2", "1", 0.5), judged("3", "1", 0.6)
	if !copied.HasAnswersOf(first) || copied.HasAnswersOf(retried) || first.HasAnswersOf(judged("4", "", 0.5)) {
		t.Error("the answers are taken for the wrong ones")
	}
	if WithItself(report.Group{copied, retried}) != nil || WithItself(report.Group{copied, copied}) == nil {
		t.Error("only the same answers show a judge's agreement with itself")
	}
}

func TestADecisionFollowsTheTasksDirection(t *testing.T) {
	for direction, want := range map[report.Direction]string{report.HigherIsBetter: report.Better, report.LowerIsBetter: report.Worse} {
		d := NewDecider("a", "b", direction)
		for decided := false; !decided && d.Cases < 100; {
			decided, _ = d.Add("c", 0, 1)
		}
		if d.Verdict != want || d.Cases != 8 {
			t.Errorf("%s: got %+v", direction, d.Decision)
		}
	}
}
