package viewer

import (
	"errors"
	"net/http"
	"slices"

	"github.com/a-h/templ"

	"trapstreet/internal/ui"
	"trapstreet/internal/ui/pages"
	"trapstreet/internal/workspace"
)

// suite shows the solutions all of whose repeats have finished.
func (v *viewer) suite(f pages.Frame, r *http.Request) (templ.Component, error) {
	var dirs []workspace.RunDir
	addresses := map[string]string{}
	for _, run := range v.runs() {
		if run.Suite != nil && run.Suite.ID == r.FormValue("id") && v.isSound(run.dir) {
			dirs = append(dirs, run.dir)
			addresses[run.Dir] = run.Address
			f.Live = f.Live || !run.isFinished()
		}
	}
	var solutions [][]ui.StoredRun
	for _, group := range workspace.SuiteAmong(dirs, r.FormValue("id")) {
		if slices.ContainsFunc(group, func(run workspace.RunDir) bool { return !run.Finished() }) {
			continue
		}
		runs, err := workspace.ReadFinished(group)
		if err != nil {
			return nil, err
		}
		var stored []ui.StoredRun
		for _, run := range runs {
			stored = append(stored, ui.StoredRun{FinishedRun: run, Address: addresses[run.Dir]})
		}
		solutions = append(solutions, stored)
	}
	if !ui.IsSuite(solutions) {
		return nil, errors.New("this workspace has no such suite, or fewer than two of its tasks have finished")
	}
	return pages.Suite(f, ui.NewSuite(solutions)), nil
}
