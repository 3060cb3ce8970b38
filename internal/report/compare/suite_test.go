package compare

import (
	"fmt"
	"slices"
	"testing"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/report"
)

// inSuite is a solution's run of a task, of whose cases the first few are right.
func inSuite(task, solution, right, cases int) report.Group {
	r := &report.Report{SolutionName: report.Text(fmt.Sprint("s", solution))}
	r.Run.Suite = &report.Suite{ID: "id", Tasks: 2, Task: task, Solution: solution, TaskName: fmt.Sprint("t", task)}
	for i := range cases {
		metrics := jsonval.Of(map[string]int{"score": min(max(right-i, 0), 1)})
		r.Cases = append(r.Cases, report.CaseResult{ID: fmt.Sprint(i), Metrics: metrics, JudgeExitCode: new(0)})
	}
	r.Summarize(cases)
	return report.Group{r}
}

func TestASuiteWeighsTasksAndNotCases(t *testing.T) {
	s := NewSuite([]report.Group{
		inSuite(1, 1, 120, 200), inSuite(1, 2, 100, 200), inSuite(1, 3, 99, 200),
		inSuite(2, 1, 0, 20), inSuite(2, 2, 14, 20), inSuite(2, 3, 14, 20),
	})
	var got []string
	for _, each := range s.Solutions {
		got = append(got, fmt.Sprintf("%s %.4f %v", each.Name, *each.Mean, each.P != nil && *each.P < 0.05))
		if each.Interval[0] >= *each.Mean || each.Interval[1] <= *each.Mean {
			t.Errorf("%s has the interval %v", each.Name, each.Interval)
		}
	}
	if want := []string{"s2 0.6000 false", "s3 0.5975 false", "s1 0.3000 true"}; !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestASuiteHasNoMeanThatWouldMislead(t *testing.T) {
	faulty, lower := inSuite(2, 1, 5, 10), inSuite(2, 1, 5, 10)
	faulty[0].Cases[9].Fault = "503"
	faulty[0].Summarize(10)
	lower[0].Run.Direction = report.LowerIsBetter
	for why, second := range map[string]report.Group{"a fault": faulty, "another direction": lower, "a missing task": inSuite(2, 2, 5, 10)} {
		if first := NewSuite([]report.Group{inSuite(1, 1, 5, 10), second}).Solutions[0]; first.Mean != nil || first.NoMean == "" {
			t.Errorf("with %s, the mean is %s", why, jsonval.Of(first))
		}
	}
}
