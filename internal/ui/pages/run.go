package pages

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/parallel"
	"trapstreet/internal/base/words"
	"trapstreet/internal/model"
	"trapstreet/internal/rank"
	"trapstreet/internal/report"
	"trapstreet/internal/report/describe"
	"trapstreet/internal/ui"
	"trapstreet/internal/workspace"
)

// These limit the metrics on a page of cases, and those of one case.
const (
	metricBytesPerPage = 2 << 20
	mostMetrics        = 200
)

// RunView is a run, on the server or in a workspace.
type RunView struct {
	// ID is the run's place below /runs/.
	ID             string
	Solution, Task string
	Report         *report.Report
	// Entry is the run's row on a server, and nil in a workspace.
	Entry    *model.Entry
	Unranked string
	// NotDefault is set for a run of a version that the task's page does not show.
	NotDefault string
	// ScoreOnly is set when the task's answers are hidden from the reader.
	ScoreOnly bool
	// Live is set for a run of which a server has only the progress.
	Live *model.LiveView
	// State is set for that, and in a workspace.
	State workspace.State
	// Others are runs to offer for comparison; their URL is an ID.
	Others []Link
	// Question gives up to limit bytes of a case's question, or "". It is nil where none is known.
	Question func(id string, limit int) string
	// IsEdited, if set, reports whether that is no longer the question that the run was asked.
	IsEdited func(id string) bool
	// Repeats has all the runs that stand on this side of a comparison.
	Repeats []RunView
	// Stop says why a run that was interrupted did not go on.
	Stop string
	// Answer, if set, gives what the solution printed, for a page that cannot link to it.
	Answer func(id string) string
	// Transcripts has the cases whose conversation a server can show.
	Transcripts map[string]bool
	// WithheldTranscripts counts those of them that not everyone can read.
	WithheldTranscripts int
	// HasAnswers is set when a server can show the reader what was sent for each case.
	HasAnswers bool
}

// MostOthers is how many runs are offered for comparison.
const MostOthers = 100

func (v RunView) question(id string, limit int) string {
	if v.Question == nil {
		return ""
	}
	return v.Question(id, limit)
}

// asked never gives a question that the run's answer was not to.
func (v RunView) asked(id string, limit int) string {
	question := v.question(id, limit)
	if question != "" && v.IsEdited != nil && v.IsEdited(id) {
		return "(This question has been edited since the run.)"
	}
	return question
}

// attempt is the repeat that did best on a case, or worst.
func (v RunView) attempt(id string, isBest bool) RunView {
	score := func(each RunView) float64 {
		c, _ := each.Report.Find(id)
		value, _ := c.CountedScore()
		return choose(isBest != (each.Report.Run.Direction == report.LowerIsBetter), value, -value)
	}
	counted := slices.DeleteFunc(slices.Clone(v.Repeats), func(each RunView) bool {
		c, has := each.Report.Find(id)
		return !has || !each.Report.IsEvidence(c)
	})
	if len(counted) == 0 {
		return v
	}
	return slices.MaxFunc(counted, func(a, b RunView) int { return cmp.Compare(score(a), score(b)) })
}

func (v RunView) hasPageFor(id string) bool {
	return v.Entry == nil && v.Answer == nil || v.Transcripts[id] || v.HasAnswers
}

// sideNames head the columns of two runs that are compared.
func sideNames(base, next RunView) (string, string) {
	if base.Solution == next.Solution {
		return "Base: " + brief(base.name(), 60), "New: " + brief(next.name(), 60)
	}
	names := words.Apart([]string{base.Solution, next.Solution}, 40)
	return names[0], names[1]
}

// name tells a run from the others of its solution.
func (v RunView) name() string {
	name := "run " + v.ID
	if len(v.Repeats) > 1 {
		name = words.Count(len(v.Repeats), "repeat") + ": " + v.Repeats[0].ID
		for _, each := range v.Repeats[1:] {
			name += ", " + each.ID
		}
	}
	if v.Entry != nil {
		name = "by " + v.Entry.Account + ", " + startOf(v.Report) + choose(v.Entry.Shown.Uncommitted, ", uncommitted "+rank.EditOf(v.Entry.ID), "")
	}
	return name + choose(v.Report.Summary.ReplayedCalls > 0, ", "+describe.Replayed, "")
}

func (v RunView) address() string { return "/runs/" + v.ID }

func (v RunView) unfinished() bool {
	return v.State == workspace.Running || v.State == workspace.Interrupted
}

// narrowed is the address of a run's cases with one tag, or with one confusion.
func (f Frame) narrowed(namesAndValues ...string) string {
	return f.with(append([]string{"tag", "", "expected", "", "got", "", "show", "", "q", ""}, namesAndValues...)...) + "#cases"
}

// narrow returns the cases that such an address asks for, and words for them.
func (f Frame) narrow(r *report.Report) (cases []report.CaseResult, which string) {
	tag := f.query("tag")
	expected := f.query("expected")
	got := f.query("got")
	isWanted := func(c report.CaseResult) bool { return slices.Contains(c.Tags, tag) }
	which = "tagged " + tag
	switch {
	case expected != "" && r.Summary.Labels != nil:
		which = "in which " + expected + " was confused with " + cmp.Or(got, ui.NoLabel)
		isWanted = func(c report.CaseResult) bool { return r.Summary.Labels.Confuses(c, expected, got) }
	case tag == "":
		return r.Cases, ""
	}
	return slices.DeleteFunc(slices.Clone(r.Cases), func(c report.CaseResult) bool { return !isWanted(c) }), which
}

func casesPerPage(cases []report.CaseResult) int {
	bytes := 1
	for _, c := range cases {
		bytes += len(c.Metrics)
	}
	return min(max(metricBytesPerPage*len(cases)/bytes, 5), rowsPerPage)
}

func (v RunView) scoreBasis() string {
	if v.Live != nil && v.Live.HidesScore {
		return "hidden until the end"
	}
	if v.ScoreOnly {
		return v.Entry.Kind.Label()
	}
	switch v.Report.Summary.ScoreSource {
	case report.FromGrader:
		return "from the grader"
	case report.FromMean:
		return "the mean over cases"
	default:
		return "none"
	}
}

// outcomes gives each outcome its sign, its class and its name.
var outcomes = map[report.Outcome][3]string{
	report.Neutral: {"·", "muted", "ran"}, report.Passed: {"✓", "good", "passed"},
	report.Failed: {"✗", "bad", "failed"}, report.Unjudged: {"!", "warn", "not judged"},
}

type bar struct {
	label, text string
	share       float64
}

// barsOf reads a by_* metric: a map of numbers, or of objects that each have a main number.
func barsOf(metric report.Metric) []bar {
	if !strings.HasPrefix(metric.Name, "by_") {
		return nil
	}
	var bars []bar
	bounds := scale{0, 1}
	for label, value := range metric.Value.Members() {
		number, ok := mainNumber(value)
		if !ok || len(bars) == mostMetrics {
			return nil
		}
		text := value.Text()
		if value.IsObject() {
			text = describe.Pairs(report.MetricsOf(value))
		} else if len(text) > 6 {
			text = words.Number(number, 3)
		}
		bounds.include(number)
		bars = append(bars, bar{brief(label, 60), brief(text, 200), number})
	}
	for i := range bars {
		bars[i].share = bounds.share(bars[i].share)
	}
	return bars
}

func mainNumber(value jsonval.Value) (float64, bool) {
	for _, key := range []string{"score", "mean", "accuracy", "rate", "pass_rate"} {
		if number, ok := value.Get(key).Number(); ok {
			return number, true
		}
	}
	return value.Number()
}

func describeCPU(cpu report.CPU) string {
	if cpu.CoresLogical == 0 {
		return string(cpu.Model)
	}
	return strings.TrimPrefix(fmt.Sprintf("%s, %s", cpu.Model, words.Count(cpu.CoresLogical, "thread")), ", ")
}

func describeMemory(bytes uint64) string { return choose(bytes > 0, humanize.IBytes(bytes), "") }

func startOf(r *report.Report) string {
	started, err := report.ParseTimestamp(r.StartedAt)
	return choose(err == nil, when(started), "")
}

// longestInList is how much of a question the list of cases shows.
const longestInList = 2000

// ReadingAhead returns the view for a page that lists all its cases, with their questions read on all cores.
func (v RunView) ReadingAhead() RunView {
	cases, read := v.Report.Cases, v.Question
	questions, places := make([]string, len(cases)), make(map[string]int, len(cases))
	parallel.OnAllCores(len(cases), func(i int) { questions[i] = read(cases[i].ID, longestInList) })
	for i, c := range cases {
		places[c.ID] = i
	}
	v.Question = func(id string, limit int) string {
		if i, isRead := places[id]; isRead && limit == longestInList {
			return questions[i]
		}
		return read(id, limit)
	}
	return v
}
