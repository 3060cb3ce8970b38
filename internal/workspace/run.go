package workspace

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"trapstreet/internal/base/atomicfile"
	"trapstreet/internal/base/filecopy"
	"trapstreet/internal/base/filelock"
	"trapstreet/internal/base/paths"
	"trapstreet/internal/report"
)

// RunDir is the folder of one run.
type RunDir struct {
	Key, Alias, ID string
	Dir            string
}

// Solution is where the solution's run on a case is kept.
func (r RunDir) Solution(caseID string) Step { return Step(filepath.Join(r.Dir, caseID, "solution")) }

// Judge is where the judge's run on a case is kept.
func (r RunDir) Judge(caseID string) Step { return Step(filepath.Join(r.Dir, caseID, "judge")) }

// Grader is where the grader's run is kept.
func (r RunDir) Grader() Step { return Step(filepath.Join(r.Dir, "grader")) }

// ReportPath is where the report is, once the run has finished.
func (r RunDir) ReportPath() string { return filepath.Join(r.Dir, "report.json") }

// Finished reports whether the run has a report.
func (r RunDir) Finished() bool { return paths.Exists(r.ReportPath()) }

// Running reports whether a process is working on the run.
func (r RunDir) Running() bool { return filelock.Held(r.StatePath(journalFile)) }

// Started is when the run began.
func (r RunDir) Started() time.Time { return r.glance().started }

// Variant is the run's combination of a matrix, or nil.
func (r RunDir) Variant() report.Variant { return r.glance().variant }

// Report reads the run's report.
func (r RunDir) Report() (*report.Report, error) { return ReadReport(r.ReportPath()) }

// ReadReport reads a report file.
func ReadReport(path string) (*report.Report, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	parsed, err := report.Parse(text)
	if err != nil {
		return nil, fmt.Errorf("%s is not a readable report: %w", paths.Short(path), err)
	}
	return parsed, nil
}

// SaveReport finishes the run.
func (r RunDir) SaveReport(finished *report.Report) error {
	return r.replace(r.ReportPath(), finished.Write)
}

// replace keeps the unfinished file out of the run's own folder, where its name could be a case's.
func (r RunDir) replace(path string, write func(io.Writer) error) error {
	return atomicfile.Write(path, r.StatePath(""), 0o666, write)
}

// StartCase makes an empty folder for a case's solution, clearing away an attempt that did not finish.
func (r RunDir) StartCase(caseID string) error {
	step := string(r.Solution(caseID))
	if os.Mkdir(filepath.Dir(step), 0o777) == nil {
		return os.Mkdir(step, 0o777)
	}
	if err := errors.Join(filecopy.RemoveTree(step), filecopy.RemoveTree(string(r.Judge(caseID)))); err != nil {
		return err
	}
	return os.MkdirAll(step, 0o777)
}

// FinishedRun is a run's folder with its report.
type FinishedRun struct {
	RunDir
	Report *report.Report
}

// Title names the run's solution for people.
func (r FinishedRun) Title() string {
	return cmp.Or(r.Report.Title(), r.SolutionFolder())
}

// Reports returns the reports of finished runs.
func Reports(runs []FinishedRun) report.Group {
	group := make(report.Group, len(runs))
	for i, run := range runs {
		group[i] = run.Report
	}
	return group
}

// ReadFinished reads the reports of finished runs.
func ReadFinished(runs []RunDir) (finished []FinishedRun, err error) {
	finished = make([]FinishedRun, len(runs))
	for i := 0; i < len(runs) && err == nil; i++ {
		finished[i].RunDir = runs[i]
		finished[i].Report, err = runs[i].Report()
	}
	return finished, err
}
