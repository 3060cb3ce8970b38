package workspace

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"trapstreet/internal/base/paths"
	"trapstreet/internal/base/textfile"
	"trapstreet/internal/config"
	"trapstreet/internal/gitsrc"
	"trapstreet/internal/report"
	"trapstreet/internal/report/compare"
)

// Sides are what is compared: solutions, each with the reports of its repeats. A report from a file may have no RunDir.
type Sides [][]FinishedRun

// KeepTagged narrows the sides to the cases with one of the tags, if any are given. It returns a baseline narrowed alike.
func (sides Sides) KeepTagged(tags []string, baseline report.Group) (report.Group, error) {
	if len(tags) == 0 {
		return baseline, nil
	}
	narrowed, err := compare.Tagged(tags, append(Reports(slices.Concat(sides...)), baseline...))
	for _, side := range sides {
		for i := 0; i < len(side) && err == nil; i++ {
			side[i].Report, narrowed = narrowed[0], narrowed[1:]
		}
	}
	if baseline == nil {
		return nil, err
	}
	return narrowed, err
}

// ReadSides reads the reports of groups of runs. A group without any stands for the cases that its first run has scored so far.
func ReadSides(groups ...[]RunDir) (Sides, error) {
	sides := make(Sides, len(groups))
	for i, group := range groups {
		for _, run := range group {
			if !run.Finished() {
				continue
			}
			r, err := run.Report()
			if err != nil {
				return nil, err
			}
			if r.Run.ID == "" { // the Python tool's
				r.Run.ID = run.ID
				r.Run.Solution = run.SolutionFolder()
			}
			sides[i] = append(sides[i], FinishedRun{run, r})
		}
		if len(sides[i]) == 0 {
			r, err := group[0].SoFar(Head)
			if err != nil {
				return nil, err
			}
			r.Cases = slices.DeleteFunc(r.Cases, func(c report.CaseResult) bool { return c.JudgeExitCode == nil })
			r.Summarize(r.Run.CasesTotal)
			sides[i] = []FinishedRun{{group[0], r}}
		}
	}
	return sides, nil
}

// Load reads what a user has named: a report file, a run's folder, a run's id, or a solution, which stands
// for its latest run or group. A file or a solution may hold several variants, each of which is a side.
func (w Workspace) Load(reference, alias string) (Sides, error) {
	info, err := os.Stat(reference)
	switch {
	case err == nil && !info.IsDir():
		return w.readFile(reference)
	case err == nil && (RunDir{Dir: reference}).Finished():
		return w.readFile(filepath.Join(reference, "report.json"))
	case IsRunID(reference):
		return Series{Workspace: w, Alias: alias}.withID(reference)
	case err != nil && reference != Latest && !gitsrc.IsSource(reference):
		return w.atRevision(reference, alias)
	}
	series, err := w.seriesOf(reference, alias)
	if err != nil {
		return nil, err
	}
	if batch := series.latestBatch(); batch != nil {
		return ReadSides(batch...)
	}
	if runs := series.Runs(); len(runs) > 0 && !slices.ContainsFunc(runs, RunDir.Finished) {
		return ReadSides(series.Group(runs[0]))
	}
	group, err := series.FinishedGroup(Latest)
	if err != nil {
		return nil, err
	}
	return ReadSides(group)
}

// withID reads one run. A variant has no other name than its runs' ids, so one of those stands for all its repeats.
func (s Series) withID(id string) (Sides, error) {
	run, err := s.Finished(id)
	switch {
	case run.Dir == "":
		return nil, err
	case len(run.glance().variant) > 0:
		return ReadSides(s.Group(run))
	default:
		return ReadSides([]RunDir{run})
	}
}

// latestBatch returns the variants that the newest run is one of, finished or not. It is nil if that run is by itself.
func (s Series) latestBatch() [][]RunDir {
	if runs := s.Runs(); len(runs) > 0 {
		if batch := s.Batch(runs[0]); len(batch) > 1 {
			return batch
		}
	}
	return nil
}

func (w Workspace) readFile(path string) (sides Sides, err error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	// PowerShell's > writes UTF-16.
	if decoded, err := textfile.Decode(text); err == nil {
		text = decoded
	}
	reports, err := report.ParseGroup(text)
	if err != nil {
		return nil, fmt.Errorf("%s is not a readable report: %w", paths.Short(path), err)
	}
	stored := append(w.RunDirs("", ""), RunDir{ID: reports[0].Run.ID, Dir: filepath.Dir(path)})
	for i, r := range reports {
		if i == 0 || r.Run.Group == "" || r.Run.Group != reports[i-1].Run.Group || r.TaskName() != reports[i-1].TaskName() {
			sides = append(sides, nil)
		}
		run := FinishedRun{RunDir{ID: r.Run.ID}, r}
		if at := slices.IndexFunc(stored, func(dir RunDir) bool { return dir.made(r) }); at >= 0 {
			run.RunDir = stored[at]
		}
		sides[len(sides)-1] = append(sides[len(sides)-1], run)
	}
	return sides, nil
}

// made reports whether a report that was read from elsewhere is this run's.
func (r RunDir) made(other *report.Report) bool {
	return r.ID == other.Run.ID && r.Finished() && report.Timestamp(r.Started()) == other.StartedAt
}

// LatestSides reads the variants that ran last. Without any, it reads the newest finished run or group,
// and the one before it on the same task.
func (s Series) LatestSides() (Sides, error) {
	if batch := s.latestBatch(); batch != nil {
		return ReadSides(batch...)
	}
	last, err := s.FinishedGroup(Latest)
	if err != nil {
		return nil, err
	}
	earlier := slices.DeleteFunc(s.Runs(), func(run RunDir) bool {
		return !run.Finished() || run.Alias != last[0].Alias || slices.Contains(last, run)
	})
	// After a matrix, one variant that is run again is held against itself.
	if len(earlier) > 0 && len(s.Batch(earlier[0])) > 1 {
		variant := last[0].glance().variant
		earlier = earlier[max(slices.IndexFunc(earlier, func(run RunDir) bool { return maps.Equal(run.glance().variant, variant) }), 0):]
	}
	for _, run := range earlier {
		if group := s.Group(run); group[0] != last[0] && allFinished(group) {
			return ReadSides(group, last)
		}
	}
	return nil, errors.New("there is only one finished run to compare\nrun again, or name two: tp compare BASE NEW")
}

// seriesOf finds the runs of a solution, or for Latest those that are meant where none is named.
func (w Workspace) seriesOf(solution, alias string) (Series, error) {
	if solution == Latest {
		solution = ""
	}
	series, err := w.Locate(solution, alias)
	// A solution that was run from its own folder keeps its runs there.
	if own := Open(filepath.Join(solution, DefaultDir)); err == nil && len(series.Runs()) == 0 && paths.IsDir(own.Root) {
		return own.Locate(solution, alias)
	}
	return series, err
}

// LoadAgainstLatest reads a reference and the latest run. For a solution, those are its own LatestSides,
// unless it has only one run and another solution has run since.
func (w Workspace) LoadAgainstLatest(reference, alias string) (Sides, error) {
	base, err := w.Load(reference, alias)
	if err != nil || len(base) > 1 {
		return base, err
	}
	next, err := w.Load(Latest, alias)
	isTask := paths.IsDir(reference) && len(base[0][0].Report.Run.Variant) > 0 && !(RunDir{Dir: reference}).Finished()
	if reference == Latest || gitsrc.IsSource(reference) || paths.Exists(filepath.Join(reference, config.SolutionFile)) || isTask {
		series, _ := w.seriesOf(reference, alias) // Load has found it
		if two, errTwo := series.LatestSides(); errTwo == nil || err != nil || next[0][0].ID == base[0][0].ID {
			return two, errTwo
		}
	}
	return append(base, next...), err
}

// HasAnswersOf reports whether the run with an id has the same answers as a report: if it is that run, or either only judged them again.
func (w Workspace) HasAnswersOf(r *report.Report, id string) bool {
	if id == r.Run.ID {
		return true
	}
	other, _ := Series{Workspace: w}.Finished(id)
	theirs, err := other.Report()
	if other.Dir == "" || err != nil {
		return id == r.Run.Origin || id == r.Run.Source
	}
	return r.HasAnswersOf(theirs)
}
