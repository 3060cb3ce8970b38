package pages

import (
	"cmp"
	"path"
	"time"

	"github.com/a-h/templ"

	"trapstreet/internal/model"
	"trapstreet/internal/report"
	"trapstreet/internal/workspace"
)

// LiveRun is the page of a run, from what a server has heard of it.
func LiveRun(f Frame, live model.LiveView) templ.Component {
	f.Live = !live.Status.HasEnded()
	solution, task := namesOf(live)
	view := RunView{ID: live.ID, Solution: solution, Task: task, Report: live.Report, Live: &live, State: workspace.Running}
	return Run(f, view)
}

// namesOf does without the run's context, which comes after its first events, or never.
func namesOf(live model.LiveView) (solution, task string) {
	r := live.Report
	return nameOf(r.SolutionName, r.Provenance.Solution), cmp.Or(live.Task.Title, folderOf(r.Provenance.Task), "a local task")
}

func nameOf(given report.Text, solution report.Origin) string {
	return cmp.Or(string(given), folderOf(solution), "A run")
}

func folderOf(o report.Origin) string {
	if o.Repo == "" {
		return ""
	}
	return path.Base(string(cmp.Or(o.Subdirectory, o.Repo)))
}

func statusOf(live model.LiveView) model.LiveStatus { return live.StatusAt(time.Now()) }

var liveClasses = map[model.LiveStatus]string{
	model.LiveRunning: "good", model.LiveStale: "warn", model.LiveCancelled: "warn", model.LiveFailed: "bad",
}

func isUnderWay(live model.LiveView) bool { return !live.Status.HasEnded() }

// casesDone may count cases whose results a server has not heard.
func (v RunView) casesDone() int {
	if v.Live != nil {
		return v.Live.Done
	}
	return v.Report.Summary.CasesRun
}
