package score

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/paths"
	"trapstreet/internal/env"
	"trapstreet/internal/provider/meter"
	"trapstreet/internal/report"
	"trapstreet/internal/workspace"
)

// Grade has the grader sum these results up, in a run's folder. An error means that it did not get its turn.
func (s *Scorer) Grade(ctx context.Context, journal *workspace.Journal, results []report.CaseResult) (workspace.Entry, error) {
	return s.meter.During(ctx, journal, workspace.Entry{Event: workspace.Judging}, journal.Dir.Grader(), func(ctx context.Context, link meter.Link) (workspace.Entry, error) {
		return s.runGrader(ctx, link, journal.Dir, results)
	})
}

func (s *Scorer) runGrader(ctx context.Context, link meter.Link, dir workspace.RunDir, results []report.CaseResult) (workspace.Entry, error) {
	step := dir.Grader()
	path := dir.StatePath("cases_results.json")
	for _, folder := range []string{string(step), filepath.Dir(path)} {
		if err := os.MkdirAll(folder, 0o777); err != nil {
			return workspace.Entry{}, err
		}
	}
	file, err := os.Create(path)
	if err != nil {
		return workspace.Entry{}, err
	}
	defer os.Remove(path)
	size, err := report.WriteCases(file, results)
	if err := errors.Join(err, file.Close()); err != nil {
		return workspace.Entry{}, err
	}
	vars := env.Merge(s.grader.Vars, link.Vars).With(env.ManifestFileVar, path)
	name := s.grader.ManifestVar
	if s.passesWhole(size) {
		list := jsonval.Of(results)
		return run(ctx, s.grader, link, vars.With(name, string(list)), step, maxGraderOutput)
	}
	vars, remove, err := withHooks(vars, path, name)
	if err != nil {
		return workspace.Entry{}, err
	}
	defer remove()
	return run(ctx, s.grader, link, vars, step, maxGraderOutput)
}

func (s *Scorer) passesWhole(listBytes int64) bool {
	return fitsInVariable(s.grader.ManifestVar, listBytes)
}

// ExplainGrader says why the grader of a run failed.
func (s *Scorer) ExplainGrader(dir workspace.RunDir, r *report.Report) string {
	message := "the grader " + dir.Grader().ExplainFailure(*r.GraderExitCode)
	if size, _ := report.WriteCases(io.Discard, r.Cases); !s.passesWhole(size) {
		message += fmt.Sprintf("\nthe results are too big for %s, which only Python and Node graders then get;"+
			" any other must read the file named by %s", s.grader.ManifestVar, env.ManifestFileVar)
	}
	return message + "\nits output is in " + paths.Short(string(dir.Grader()))
}
