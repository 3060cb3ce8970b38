package workspace

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"trapstreet/internal/base/paths"
	"trapstreet/internal/base/textfile"
	"trapstreet/internal/config"
	"trapstreet/internal/gitsrc"
	"trapstreet/internal/report"
)

// ReadGroup reads the reports of finished runs.
func ReadGroup(runs []RunDir) (report.Group, error) {
	group := make(report.Group, len(runs))
	for i, run := range runs {
		var err error
		if group[i], err = run.Report(); err != nil {
			return nil, err
		}
		if group[i].Run.ID == "" { // the Python tool's
			group[i].Run.ID, group[i].Run.Solution = run.ID, run.SolutionFolder()
		}
	}
	return group, nil
}

// Load reads what a user has named: a report file, a run's folder, a run's id, or a solution,
// which stands for its latest run or group.
func (w Workspace) Load(reference, alias string) (report.Group, error) {
	info, err := os.Stat(reference)
	switch {
	case err == nil && !info.IsDir():
		return readGroupFile(reference)
	case err == nil && (RunDir{Dir: reference}).Finished():
		return readGroupFile(filepath.Join(reference, "report.json"))
	case IsRunID(reference):
		run, err := Series{Workspace: w, Alias: alias}.Finished(reference)
		if err != nil {
			return nil, err
		}
		return ReadGroup([]RunDir{run})
	case err != nil && reference != Latest && !gitsrc.IsSource(reference):
		return nil, fmt.Errorf("%s does not exist\nname a report file, a run's folder or id, or a solution", reference)
	}
	series, err := w.seriesOf(reference, alias)
	if err != nil {
		return nil, err
	}
	runs, err := series.FinishedGroup(Latest)
	if err != nil {
		return nil, err
	}
	return ReadGroup(runs)
}

func readGroupFile(path string) (report.Group, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	// PowerShell's > writes UTF-16.
	if decoded, err := textfile.Decode(text); err == nil {
		text = decoded
	}
	group, err := report.ParseGroup(text)
	if err != nil {
		return nil, fmt.Errorf("%s is not a readable report: %w", paths.Short(path), err)
	}
	if slices.ContainsFunc(group, func(r *report.Report) bool {
		return r.Run.Group != group[0].Run.Group || len(group) > 1 && r.Run.Group == ""
	}) {
		return nil, fmt.Errorf("%s holds the runs of several solutions\nname one run, or one solution", paths.Short(path))
	}
	return group, nil
}

// LastTwo reads the newest finished run or group, and the one before it on the same task.
func (s Series) LastTwo() (older, newer report.Group, err error) {
	last, err := s.FinishedGroup(Latest)
	if err != nil {
		return nil, nil, err
	}
	for _, run := range s.Runs() {
		if !run.Finished() || run.Alias != last[0].Alias {
			continue
		}
		if group := s.Group(run); group[0] != last[0] &&
			!slices.ContainsFunc(group, func(run RunDir) bool { return !run.Finished() }) {
			older, errOlder := ReadGroup(group)
			newer, errNewer := ReadGroup(last)
			return older, newer, errors.Join(errOlder, errNewer)
		}
	}
	return nil, nil, errors.New("there is only one finished run to compare\nrun again, or name two: tp compare BASE NEW")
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

// LoadAgainstLatest reads a reference and the latest run. For a solution, those are its own last two,
// unless it has only one and another solution has run since.
func (w Workspace) LoadAgainstLatest(reference, alias string) (base, next report.Group, err error) {
	if base, err = w.Load(reference, alias); err != nil {
		return nil, nil, err
	}
	next, err = w.Load(Latest, alias)
	if reference == Latest || gitsrc.IsSource(reference) || paths.Exists(filepath.Join(reference, config.SolutionFile)) {
		series, _ := w.seriesOf(reference, alias) // Load has found it
		if older, newer, errTwo := series.LastTwo(); errTwo == nil || err != nil || next[0].Run.ID == base[0].Run.ID {
			return older, newer, errTwo
		}
	}
	return base, next, err
}
