package report

import (
	"slices"

	"trapstreet/internal/base/jsonval"
)

// CaseColumns head a table of cases. A column named score.NAME follows for each of the judge's named scores.
const CaseColumns = "case_id score exit_code judge_exit_code duration cost_usd agent_answer expected reason solution run_id question answer tags"

// Metric is one key of what a judge or grader printed.
type Metric struct {
	Name  string
	Value jsonval.Value
}

// Feedback is a judge's output, sorted into the keys that have a meaning and the rest.
type Feedback struct {
	Answer, Expected, Reason jsonval.Value
	Checks                   []Check
	Others                   []Metric
}

// Feedback sorts the case's metrics for display.
func (c CaseResult) Feedback() Feedback {
	expectedKey, expected := c.expected()
	checks := checksIn(c.Metrics)
	shown := []string{"agent_answer", expectedKey, "reason"}
	if checks != nil {
		shown = append(shown, "checks", "scores")
	}
	return Feedback{
		Checks:   checks,
		Answer:   c.Metrics.Get("agent_answer"),
		Expected: expected,
		Reason:   c.Metrics.Get("reason"),
		Others:   MetricsBesidesScore(c.Metrics, shown...),
	}
}

// expected finds the expected value under either of its keys.
func (c CaseResult) expected() (key string, value jsonval.Value) {
	value = c.Metrics.Get("expected")
	if value != nil {
		return "expected", value
	}
	return "expected_answer", c.Metrics.Get("expected_answer")
}

// MetricsOf lists metrics in their order. A value that is not an object is one named "metrics".
func MetricsOf(metrics jsonval.Value) []Metric {
	if !metrics.IsObject() && !metrics.IsNull() {
		return []Metric{{"metrics", metrics}}
	}
	var list []Metric
	for name, value := range metrics.Members() {
		list = append(list, Metric{name, value})
	}
	return list
}

// MetricsBesidesScore leaves out a usable score, and the given keys.
func MetricsBesidesScore(metrics jsonval.Value, except ...string) []Metric {
	_, scored := scoreIn(metrics)
	return slices.DeleteFunc(MetricsOf(metrics), func(m Metric) bool {
		return m.Name == "score" && scored || slices.Contains(except, m.Name)
	})
}
