package workspace

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"trapstreet/internal/base/parallel"
	"trapstreet/internal/base/paths"
	"trapstreet/internal/report"
)

// Runs lists stored runs, newest first. An empty key or alias matches all.
func (w Workspace) Runs(key, alias string) []RunDir {
	runs := w.RunDirs(key, alias)
	started := make([]time.Time, len(runs))
	parallel.OnAllCores(len(runs), func(i int) { started[i] = runs[i].glance().started })
	at := make(map[string]time.Time, len(runs))
	for i, run := range runs {
		at[run.Dir] = started[i]
	}
	slices.SortFunc(runs, func(a, b RunDir) int { return cmp.Or(at[b.Dir].Compare(at[a.Dir]), cmp.Compare(b.ID, a.ID)) })
	return runs
}

// Statuses is the Status of each of Runs, and reads each run once.
func (w Workspace) Statuses(key, alias string) []Status {
	runs := w.RunDirs(key, alias)
	statuses := make([]Status, len(runs))
	parallel.OnAllCores(len(runs), func(i int) { statuses[i] = runs[i].Status() })
	slices.SortFunc(statuses, NewestFirst)
	return statuses
}

// NewestFirst orders runs. Their ids are local times, which go backwards in autumn and on journeys.
func NewestFirst(a, b Status) int {
	return cmp.Or(b.Started.Compare(a.Started), cmp.Compare(b.ID, a.ID))
}

// RunDirs is Runs in no order. It reads none of them.
func (w Workspace) RunDirs(key, alias string) (runs []RunDir) {
	keys := []string{key}
	if key == "" {
		keys = slices.DeleteFunc(paths.Folders(w.runsDir()), func(name string) bool { return name == keptFolder })
	}
	for _, key := range keys {
		runs = append(runs, w.runsBelow(key, alias)...)
	}
	return slices.DeleteFunc(runs, func(run RunDir) bool { return alias != "" && run.Alias != alias })
}

// runsBelow goes down through folders until it meets run ids, as an alias may hold slashes.
func (w Workspace) runsBelow(key, alias string) []RunDir {
	dir := filepath.Join(w.runsDir(), key, alias)
	entries, _ := os.ReadDir(dir)
	var runs []RunDir
	for _, entry := range entries {
		switch name := entry.Name(); {
		case !entry.IsDir():
		case alias != "" && IsRunID(name):
			runs = append(runs, RunDir{Key: key, Alias: alias, ID: name, Dir: filepath.Join(dir, name)})
		default:
			runs = append(runs, w.runsBelow(key, filepath.Join(alias, name))...)
		}
	}
	return runs
}

// glance is what a listing needs of a run's header.
type glance struct {
	started  time.Time
	solution string
	selected int
	note     string
	variant  report.Variant
	changed  []string
	suite    *report.Suite
	repeat   int
	// experiment, batch and group are as in the report.
	experiment, batch, group string
	// taskPlace is where the task was found.
	taskPlace   string
	commit      string
	uncommitted bool
}

// glance picks those keys out without decoding the rest. A run of the Python tool has only its id to go by.
func (r RunDir) glance() (g glance) {
	header := Head(r.StatePath(headerFile), 1<<20).Text
	started, err := time.Parse(time.RFC3339, gjson.Get(header, "started").Str)
	if err != nil {
		started, _ = time.ParseInLocation(idLayout, r.ID, time.Local)
	}
	g.started = started
	g.selected = int(gjson.Get(header, "selected").Int())
	g.commit = strings.Clone(cmp.Or(gjson.Get(header, "commit").Str, gjson.Get(header, "provenance.solution.commit").Str))
	g.uncommitted = gjson.Get(header, "uncommitted").Bool()
	places := gjson.GetMany(header, "task_source", "inline_dir", "suite_dir", "inputs_dir")
	g.taskPlace = strings.Clone(cmp.Or(places[0].Str, places[1].Str, places[2].Str, strings.TrimSuffix(places[3].Str, "/inputs")))
	gjson.Get(header, "run").ForEach(func(key, value gjson.Result) bool {
		switch key.Str {
		case "solution":
			g.solution = strings.Clone(value.Str)
		case "note":
			g.note = strings.Clone(value.Str)
		case "experiment":
			g.experiment = strings.Clone(value.Str)
		case "batch":
			g.batch = strings.Clone(value.Str)
		case "group":
			g.group = strings.Clone(value.Str)
		case "repeat":
			g.repeat = int(value.Int())
		case "suite":
			_ = json.Unmarshal([]byte(value.Raw), &g.suite)
		case "variant":
			_ = json.Unmarshal([]byte(value.Raw), &g.variant)
		}
		return true
	})
	if changed := gjson.Get(header, "changed_files"); changed.Exists() {
		_ = json.Unmarshal([]byte(changed.Raw), &g.changed)
	}
	return g
}
