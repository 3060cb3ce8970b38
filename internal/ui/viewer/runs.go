package viewer

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"trapstreet/internal/base/filehash"
	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/config"
	"trapstreet/internal/report"
	"trapstreet/internal/ui/pages"
	"trapstreet/internal/workspace"
)

// listed is a run with the name that it has below /runs/.
type listed struct {
	workspace.RunDir
	address string
}

// runs lists the runs whose own files lie in the workspace, newest first.
func (v *viewer) runs() []listed {
	var list []listed
	taken := map[string]bool{}
	for _, run := range slices.Backward(v.workspace.Runs("", "")) {
		own := []string{run.Dir, run.ReportPath()}
		state, _ := filepath.Glob(filepath.Join(globQuoter.Replace(run.StatePath("")), "*"))
		if slices.ContainsFunc(append(own, state...), v.leadsOutside) {
			continue
		}
		address := run.ID
		if taken[address] { // by a run of another task that started in the same second
			address += "~" + filehash.Bytes([]byte(run.Dir))[:6]
		}
		list, taken[address] = append(list, listed{run, address}), true
	}
	slices.Reverse(list)
	return list
}

var globQuoter = strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`)

func (v *viewer) leadsOutside(path string) bool {
	resolved, err := filepath.EvalSymlinks(path)
	return err == nil && !strings.HasPrefix(resolved, v.workspace.Root+"/")
}

func (v *viewer) find(address string) (listed, error) {
	runs := v.runs()
	if i := slices.IndexFunc(runs, func(run listed) bool { return run.address == address }); i >= 0 {
		return runs[i], nil
	}
	return listed{}, fmt.Errorf("this workspace has no run %.100s", address)
}

func (v *viewer) status(run listed) workspace.Status {
	if status, known := v.finished.Load(run.Dir); known {
		return status.(workspace.Status)
	}
	finished, status := run.Finished(), run.Status()
	if finished {
		v.finished.Store(run.Dir, status)
	}
	return status
}

func (v *viewer) view(address string) (listed, pages.RunView, error) {
	run, err := v.find(address)
	if err != nil {
		return run, pages.RunView{}, err
	}
	status := v.status(run)
	view := pages.RunView{ID: address, Solution: status.Solution, State: status.State}
	if run.Finished() {
		view.Report, err = run.Report()
	} else {
		view.Report, err = v.soFar(run)
	}
	if err == nil {
		view.Task = cmp.Or(view.Report.Run.Task, run.Alias)
	}
	return run, view, err
}

// soFar makes a report of the cases that an unfinished run has done.
func (v *viewer) soFar(run listed) (*report.Report, error) {
	header, errHeader := run.Header()
	plan, errPlan := run.PlanRecord()
	progress, errProgress := run.Progress()
	if cmp.Or(errHeader, errPlan, errProgress) != nil {
		return nil, fmt.Errorf("run %s was stopped before it had recorded anything", run.ID)
	}
	partial := &report.Report{
		Provenance: header.Provenance, Profile: header.Profile, Machine: header.Machine,
		Run: header.Run, StartedAt: report.Timestamp(header.Started),
	}
	for _, id := range plan.Cases {
		c, isSolved := progress.Result(id)
		if !isSolved || !config.ValidID(id) {
			continue
		}
		if judged, isJudged := progress.Judged[id]; isJudged {
			c.Metrics, _ = jsonval.Clean([]byte(v.head(run.Judge(id).Stdout(), judged.StdoutBytes).Text), jsonval.MaxDepth)
		}
		partial.Cases = append(partial.Cases, c)
	}
	partial.Summarize(header.Run.CasesTotal)
	return partial, nil
}
