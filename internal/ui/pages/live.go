package pages

import (
	"cmp"
	"path"
	"time"

	"github.com/a-h/templ"

	"trapstreet/internal/model"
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
	folder := func(repo, subdirectory string) string {
		if repo == "" {
			return ""
		}
		return path.Base(cmp.Or(subdirectory, repo))
	}
	s, t := live.Report.Provenance.Solution, live.Report.Provenance.Task
	return cmp.Or(string(live.Report.SolutionName), folder(string(s.Repo), string(s.Subdirectory)), "A run"),
		cmp.Or(live.Task.Title, folder(string(t.Repo), string(t.Subdirectory)), "a local task")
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
