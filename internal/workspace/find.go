package workspace

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"trapstreet/internal/base/paths"
	"trapstreet/internal/base/words"
	"trapstreet/internal/config"
	"trapstreet/internal/gitsrc"
)

// Latest stands for the newest run in place of a run's id.
const Latest = "latest"

// Series names the runs of a solution on a task. An empty key or alias matches all.
type Series struct {
	Workspace
	Key, Alias  string
	solutionDir string
}

// Locate finds where the runs of a solution are kept, without fetching or running anything.
// With no solution named and none in the current folder, all runs are meant.
func (w Workspace) Locate(solution, alias string) (Series, error) {
	series := Series{Workspace: w, Alias: alias}
	if gitsrc.IsSource(solution) {
		source, err := gitsrc.Parse(solution)
		series.Key = RemoteKey(source)
		return series, err
	}
	if _, err := os.Stat(config.SolutionFile); solution == "" && errors.Is(err, fs.ErrNotExist) {
		return series, nil
	}
	dir, err := config.SolutionDir(cmp.Or(strings.TrimSuffix(solution, config.TaskFile), "."))
	if err != nil {
		return series, err
	}
	series.Key = LocalKey(dir)
	series.solutionDir = dir
	// Stored runs stay readable while trap.yaml is being edited.
	if loaded, err := config.LoadSolution(dir); err == nil && len(w.RunDirs(series.Key, series.Alias)) == 0 {
		if _, err := loaded.Task(alias); err != nil {
			return series, err
		}
	} else if err == nil && alias == "" {
		series.Alias = loaded.Tasks[0].Alias
	}
	return series, nil
}

// Runs lists the series, newest first.
func (s Series) Runs() []RunDir { return s.Workspace.Runs(s.Key, s.Alias) }

// Finished returns the finished run with this id, or the Latest. A variant's value or title also names its latest run.
func (s Series) Finished(id string) (RunDir, error) {
	runs := s.Runs()
	if id != Latest && !IsRunID(id) {
		if run, err := s.variantNamed(runs, id); run.Dir != "" || err != nil {
			return run, err
		}
	}
	for _, run := range runs {
		switch {
		case run.Finished() && (id == Latest || id == run.ID):
			return run, nil
		case id == run.ID:
			return run, run.errUnfinished()
		}
	}
	where := filepath.Clean(paths.Short(s.Root))
	for _, dir := range []string{"..", s.solutionDir} { // where else tp run is commonly started
		other := Open(filepath.Join(dir, DefaultDir))
		if len(runs) == 0 && s.Key != "" && len(other.Runs(s.Key, s.Alias)) > 0 {
			return RunDir{}, fmt.Errorf("there are no runs in %s, but there are in %s\nadd: -w %[2]s", where,
				paths.Short(other.Root))
		}
	}
	switch {
	case id != Latest:
		return RunDir{}, fmt.Errorf("there is no run %s in %s\nlist the runs with: tp runs", id, where)
	case len(runs) > 0:
		return RunDir{}, fmt.Errorf("no run in %s has finished\ngo on with the last one: tp run --resume", where)
	case s.Alias != "":
		return RunDir{}, fmt.Errorf("there are no runs of task %q in %s\n"+
			"start one with tp run, or check --task and --workspace", s.Alias, where)
	default:
		return RunDir{}, fmt.Errorf("there are no runs in %s\nstart one with tp run, or check --workspace", where)
	}
}

func (r RunDir) errUnfinished() error {
	return fmt.Errorf("run %s has not finished, so it has no report\ngo on with it: tp run --resume=%[1]s", r.ID)
}

// variantNamed returns the newest finished run that has a name, unless another variant that ran with it has the name too.
func (s Series) variantNamed(runs []RunDir, name string) (RunDir, error) {
	hasName := func(run RunDir) bool {
		about := run.glance()
		return len(about.variant) > 0 && (about.solution == name || slices.Contains(slices.Collect(maps.Values(about.variant)), name))
	}
	i := slices.IndexFunc(runs, func(run RunDir) bool { return run.Finished() && hasName(run) })
	if i < 0 {
		return RunDir{}, nil
	}
	var titles []string
	for _, group := range s.Batch(runs[i]) {
		if hasName(group[0]) {
			titles = append(titles, strconv.Quote(group[0].glance().solution))
		}
	}
	if len(titles) > 1 {
		return RunDir{}, fmt.Errorf("%q names %d variants\ngive a run's id, or one of: %s", name, len(titles), words.Some(titles))
	}
	return runs[i], nil
}
