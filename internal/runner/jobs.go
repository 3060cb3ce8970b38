package runner

import (
	"fmt"
	"math"
	"runtime"
	"sync/atomic"
	"time"

	"trapstreet/internal/base/machine"
	"trapstreet/internal/base/words"
	"trapstreet/internal/config"
	"trapstreet/internal/provider/proxy"
	"trapstreet/internal/report"
	"trapstreet/internal/score"
	"trapstreet/internal/score/judges"
)

// mostProcesses bounds -j auto where each case starts a process, which may need much memory.
const mostProcesses = 64

// width is how many cases a batch runs at a time.
type width struct {
	proxy  *proxy.Proxy
	budget *proxy.Budget
	// most is that number, unless it follows the models.
	most, mostFiles int
	isAuto          bool
	widest          atomic.Int64
}

// fitJobs lets the solution that allows the fewest decide. Each case takes three files and two connections, and more now and then.
func (b *Batch) fitJobs(runs []*Run) score.Jobs {
	limit := machine.OpenFileLimit()
	w := &width{proxy: b.proxy, budget: &b.Budget, most: math.MaxInt, mostFiles: max((limit-32-len(runs))/8, 1), isAuto: true}
	cases, judgesHaveOwnPool := 0, true
	for _, r := range runs {
		r.width = w
		cases += len(r.plan.Cases)
		judgesHaveOwnPool = judgesHaveOwnPool && r.plan.JudgesHaveOwnPool()
		w.allow(r)
	}
	if !w.isAuto && min(w.most, cases) > w.mostFiles {
		b.planner.UI.Warn(fmt.Sprintf("the limit of %d open files allows only %s at a time\nfor more, raise it with ulimit -n",
			limit, words.Count(w.mostFiles, "case")))
		for _, r := range runs {
			r.Header.Run.Jobs = w.mostFiles
		}
	}
	if judgesHaveOwnPool { // they need files too
		w.mostFiles = max(w.mostFiles/2, 1)
		return score.Jobs{Cases: w.ofCases, Asking: func() int { return w.ofModels(true) }}
	}
	return score.Jobs{Cases: w.ofCases}
}

func (w *width) allow(r *Run) {
	solver := r.plan.Solver
	switch {
	case solver == nil && (r.plan.Settings.Jobs == config.AutoJobs || r.plan.Settings.Jobs == 0 && isSelfContained(r.plan.Scorer.NeedsOfAny())):
		w.most, w.isAuto = runtime.GOMAXPROCS(0), false
	case solver == nil && r.Header.Run.AutoJobs && r.plan.Settings.Jobs == 0: // the judge may not bear what the models did
		w.most, w.isAuto = 1, false
	case solver == nil || !r.Header.Run.AutoJobs:
		w.most, w.isAuto = min(w.most, r.Header.Run.Jobs), false
	case !solver.InProcess || r.plan.Scorer.NeedsOfAny().TaskCode:
		w.most = min(w.most, mostProcesses)
	}
	if solver != nil && r.Header.Run.AutoJobs && solver.MostJobs > 0 {
		w.most = min(w.most, solver.MostJobs)
	}
}

// isSelfContained holds for a judge whose cases cannot get in each other's way.
func isSelfContained(needs judges.Needs) bool {
	return !needs.TaskCode && !needs.Model && !needs.Processor
}

func (w *width) ofCases() int {
	jobs := min(w.most, w.mostFiles)
	if w.isAuto {
		jobs = min(jobs, max(w.ofModels(false), 1))
	}
	w.widest.Store(max(w.widest.Load(), int64(jobs)))
	return jobs
}

// ofModels is 0 while the budget is tight. Without the proxy, nothing would keep a queue out of a case's time.
func (w *width) ofModels(ofJudges bool) int {
	if w.budget.IsTight() {
		return 0
	}
	if w.proxy == nil {
		return 1
	}
	return min(w.proxy.Width(ofJudges), w.mostFiles)
}

// leastSaving is the wait that is worth a note.
const leastSaving = 5 * time.Second

// suggestAuto tells of -j auto where a program, one case at a time, has mostly waited on models.
func (b *Batch) suggestAuto(r *Run, result *report.Report) {
	var waited, took float64
	for _, c := range result.Cases {
		took += c.Duration
		if c.Latency != nil {
			for _, milliseconds := range c.Latency.Calls {
				waited += milliseconds / 1000
			}
		}
	}
	wasLeftAtOne := r.plan.Solver != nil && r.plan.GivenJobs() == 0 && r.plan.Jobs() == 1
	if !wasLeftAtOne || len(result.Cases) < proxy.FirstWindow || waited < max(leastSaving.Seconds(), took/2) {
		return
	}
	saved := min(waited, took) * (1 - 1/math.Sqrt(float64(len(result.Cases)))) // the window takes a few rounds to grow
	b.suggested.Do(func() {
		b.planner.UI.Note(fmt.Sprintf("the solution waited on models for %s of its %s; if its cases can run side by side, -j auto would save about %s",
			words.Seconds(min(waited, took)), words.Seconds(took), words.Seconds(saved)))
	})
}
