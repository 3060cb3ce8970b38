package workspace

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"trapstreet/internal/base/atomicfile"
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

// Started is when the run began. For a run of the Python tool it is read from the id.
func (r RunDir) Started() time.Time {
	if header, err := r.Header(); err == nil {
		return header.Started
	}
	started, _ := time.ParseInLocation(idLayout, r.ID, time.Local)
	return started
}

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
