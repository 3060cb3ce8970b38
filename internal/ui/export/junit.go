package export

import (
	"encoding/xml"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"trapstreet/internal/base/words"
	"trapstreet/internal/config"
	"trapstreet/internal/report"
	"trapstreet/internal/report/describe"
	"trapstreet/internal/ui"
	"trapstreet/internal/workspace"
)

// outputBytes is how much of a failed solution's stdout, and of its stderr, is kept.
const outputBytes = 2000

type junitSuite struct {
	XMLName    xml.Name         `xml:"testsuite"`
	Name       string           `xml:"name,attr"`
	Tests      int              `xml:"tests,attr"`
	Failures   int              `xml:"failures,attr"`
	Errors     int              `xml:"errors,attr"`
	Time       string           `xml:"time,attr,omitempty"`
	Properties *junitProperties `xml:"properties"`
	Cases      []junitCase      `xml:"testcase"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Time    string        `xml:"time,attr,omitempty"`
	Failure *junitProblem `xml:"failure"`
	Error   *junitProblem `xml:"error"`
	Stdout  string        `xml:"system-out,omitempty"`
	Stderr  string        `xml:"system-err,omitempty"`
}

type junitProblem struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// GateFailure is a reason why a solution fails the gate.
type GateFailure struct{ Solution, Reason string }

// JUnit writes a suite for each run, and one for the gate if that fails.
// The encoder replaces whatever XML cannot hold.
func JUnit(w io.Writer, runs []ui.StoredRun, gate []GateFailure) error {
	var suites []junitSuite
	for _, run := range runs {
		r := run.Report
		suite := junitSuite{
			Name: run.Alias + "." + run.Title(), Tests: len(r.Cases), Time: junitTime(r.Summary.Duration, r.Summary.ReplayedCalls > 0),
		}
		if r.Run.Suite != nil { // two of whose tasks may have one alias
			suite.Name = run.Task() + "." + run.Title()
		}
		if properties := propertiesOf(r.Summary); properties != nil {
			suite.Properties = &junitProperties{properties}
		}
		if r.Run.Repeats > 1 { // readers merge the tests that share a class and a name
			suite.Name += fmt.Sprint(".repeat-", r.Run.Repeat)
		}
		passMark := r.HasPassMark()
		for _, c := range r.Cases {
			test := junitCase{Name: c.ID, Class: suite.Name, Time: junitTime(c.Duration, c.WasReplayed())}
			if c.NeedsAttention(passMark) {
				problem := &junitProblem{
					words.Short("score "+describe.CaseScore(c)+": "+ui.Explain(run.RunDir, c), 500),
					words.Short(c.Metrics.Indented(), 5000),
				}
				if c.Outcome(passMark) == report.Unjudged {
					test.Error, suite.Errors = problem, suite.Errors+1
				} else {
					test.Failure, suite.Failures = problem, suite.Failures+1
				}
				if step := run.Solution(c.ID); config.ValidID(c.ID) {
					test.Stdout = workspace.Head(step.Stdout(), outputBytes).Text
					test.Stderr = workspace.Tail(step.Stderr(), outputBytes).Text
				}
			}
			suite.Cases = append(suite.Cases, test)
		}
		if r.GraderFailed() {
			problem := &junitProblem{Message: "the grader " + run.Grader().ExplainFailure(*r.GraderExitCode)}
			suite.Cases = append(suite.Cases, junitCase{Name: "grader", Class: suite.Name, Time: "0", Error: problem})
			suite.Tests, suite.Errors = suite.Tests+1, suite.Errors+1
		}
		suites = append(suites, suite)
	}
	if len(gate) > 0 {
		suite := junitSuite{Name: runs[0].Alias + ".gate", Tests: len(gate), Failures: len(gate), Time: "0"}
		for i, failure := range gate {
			suite.Cases = append(suite.Cases, junitCase{
				Name: fmt.Sprintf("gate %d: %s", i+1, failure.Solution), Class: suite.Name, Time: "0", Failure: &junitProblem{Message: failure.Reason},
			})
		}
		suites = append(suites, suite)
	}
	return writeSuites(w, suites...)
}

// StopJUnit writes one test in error, for a run that was stopped before its end.
func StopJUnit(w io.Writer, why string) error {
	first, _, _ := strings.Cut(why, "\n")
	test := junitCase{Name: "the run finishes", Class: "tp", Time: "0", Error: &junitProblem{first, why}}
	return writeSuites(w, junitSuite{Name: "tp", Tests: 1, Errors: 1, Time: "0", Cases: []junitCase{test}})
}

func writeSuites(w io.Writer, suites ...junitSuite) error {
	text, err := xml.MarshalIndent(struct {
		XMLName xml.Name `xml:"testsuites"`
		Suites  []junitSuite
	}{Suites: suites}, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	}
	return err
}

func propertiesOf(s report.Summary) (list []junitProperty) {
	if s.ReplayedCalls > 0 {
		list = append(list, junitProperty{describe.Replayed, "true"})
	}
	add := func(prefix string, each report.Slices) {
		for _, name := range slices.Sorted(maps.Keys(each)) {
			list = append(list, junitProperty{prefix + name, fmt.Sprint(each[name].Score)})
		}
	}
	add("tag.", s.ByTag)
	add("score.", s.Scores)
	if s.Labels != nil {
		list = append(list, junitProperty{"macro_f1", fmt.Sprint(s.Labels.MacroF1)})
	}
	return list
}

// junitTime leaves a replayed time out.
func junitTime(seconds float64, replayed bool) string {
	if replayed {
		return ""
	}
	return fmt.Sprintf("%.3f", seconds)
}

type junitProperties struct {
	List []junitProperty `xml:"property"`
}

type junitProperty struct {
	Name  string `xml:"name,attr"`
	Value string `xml:"value,attr"`
}
