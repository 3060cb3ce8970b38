package runner

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"sync"

	"trapstreet/internal/base/filehash"
	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/env/proc"
	"trapstreet/internal/provider/proxy"
	"trapstreet/internal/report"
	"trapstreet/internal/workspace"
)

type metricsByCase map[string]jsonval.Value

// Run is one run of a solution on a task. Close it when done.
type Run struct {
	Stored workspace.RunDir
	// Argument is the solution as the user named it.
	Argument string
	Header   workspace.Header
	// Report is set once the run has finished.
	Report *report.Report

	*bench
	journal *workspace.Journal
	hasher  filehash.Hasher
	// interrupted ends when the user stops the command.
	interrupted context.Context

	mu       sync.Mutex
	progress *workspace.Progress
	metrics  metricsByCase
	// failedFast is set when --fail-fast allows no more solutions to start.
	failedFast bool
}

// Close lets go of the run.
func (r *Run) Close() {
	if r.journal != nil {
		r.journal.Close()
		r.scorer.Close()
	}
	if r.bench != nil && r.proxy != nil {
		r.proxy.Close()
	}
}

// finishedCases returns the results of the cases that have no step left to do.
func (r *Run) finishedCases() []report.CaseResult {
	results := make([]report.CaseResult, 0, len(r.cases))
	for _, c := range r.cases {
		if result, done := r.result(c.ID); done {
			results = append(results, result)
		}
	}
	return results
}

func (r *Run) result(id string) (result report.CaseResult, done bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	solved, isSolved := r.progress.Solved[id]
	judged, isJudged := r.progress.Judged[id]
	result = report.CaseResult{
		ID: id, ExitCode: solved.ExitCode, Duration: solved.Duration,
		Cost: report.SumCalls(r.progress.Carried[id], r.progress.Calls[id]),
	}
	if isJudged {
		code := judged.ExitCode
		result.Metrics, result.JudgeExitCode = r.metrics[id], &code
	}
	return result, isSolved && (isJudged || r.task.Judge == nil)
}

// advance does the steps that a case still lacks. It reports whether there were any.
func (r *Run) advance(ctx context.Context, procs *proc.Supervisor, budget *proxy.Budget, c Case) (bool, error) {
	r.mu.Lock()
	_, solved := r.progress.Solved[c.ID]
	_, judged := r.progress.Judged[c.ID]
	skip := !solved && (r.failedFast || r.solver == nil)
	r.mu.Unlock()
	if skip || solved && (judged || r.task.Judge == nil) {
		return false, nil
	}
	if !solved {
		if err := budget.Check(); err != nil {
			return false, err
		}
		if err := r.solve(ctx, procs, c); err != nil {
			return false, err
		}
	}
	if r.task.Judge == nil {
		return true, nil
	}
	given := r.hasher.Listing(c.Expected)
	verdict, err := r.scorer.Judge(ctx, procs, r.Stored, c)
	if err != nil {
		return false, err
	}
	r.mu.Lock()
	r.metrics[c.ID] = verdict.Metrics
	r.mu.Unlock()
	return true, r.record(r.Stored.Judge(c.ID), verdict.entry(workspace.Judged, c.ID, given))
}

func (v Verdict) entry(event workspace.Event, caseID, given string) workspace.Entry {
	return workspace.Entry{Event: event, Case: caseID, Meta: v.Meta, StdoutBytes: v.StdoutBytes, Given: given}
}

func (r *Run) solve(ctx context.Context, procs *proc.Supervisor, c Case) error {
	step := r.Stored.Solution(c.ID)
	if err := r.makeRoom(c.ID); err != nil {
		return err
	}
	given := r.hasher.Listing(c.Inputs)
	manifest := SolutionManifest{c.inputsDir(r.task), step.Outputs()}
	limit := cmp.Or(r.settings.MaxOutput, DefaultMaxOutput)
	spec := proc.Spec{
		Path: r.solver.path, Args: r.solver.Args, Dir: r.solver.dir,
		Stdin: c.stdinPath(r.solution.Stdin), Stdout: step.Stdout(), Stderr: step.Stderr(),
		Timeout: cmp.Or(r.settings.Timeout, r.solver.Timeout), MaxStdout: limit, MaxStderr: limit,
	}
	var staged stage
	if r.box != nil {
		var err error
		staged, err = r.enterBox(c, &spec)
		defer staged.clear()
		if manifest = (SolutionManifest{boxedInputs, boxedOutputs}); err != nil {
			return err
		}
	}
	spec.Env = append(r.solver.env, r.solver.ManifestVar+"="+string(jsonval.Of(manifest)),
		repeatVar+"="+strconv.Itoa(max(r.Header.Run.Repeat, 1)))
	result, err := r.metered(ctx, procs, c.ID, spec)
	if err == nil && staged != "" {
		err = staged.leave(step)
	}
	if err != nil {
		return err
	}
	return r.record(step, workspace.Entry{
		Event: workspace.Solved, Case: c.ID, Meta: metaOf(result), StdoutBytes: result.StdoutBytes, Given: given,
	})
}

// makeRoom gives a solution empty folders, clearing away an attempt that did not finish.
func (r *Run) makeRoom(id string) error {
	step := r.Stored.Solution(id)
	caseDir := filepath.Dir(string(step))
	if os.Mkdir(caseDir, 0o777) != nil {
		err := errors.Join(os.MkdirAll(caseDir, 0o777), removeTree(string(step)), removeTree(string(r.Stored.Judge(id))))
		if err != nil {
			return err
		}
	}
	if r.box != nil { // its stage becomes its folder
		return nil
	}
	return step.Make()
}

// removeTree also removes folders that a solution made read-only, as Go's module cache is.
func removeTree(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	_ = filepath.WalkDir(dir, func(path string, entry os.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	return os.RemoveAll(dir)
}
