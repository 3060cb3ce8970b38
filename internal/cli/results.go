package cli

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/report/compare"
	"trapstreet/internal/runner"
	"trapstreet/internal/ui"
	"trapstreet/internal/ui/export"
	"trapstreet/internal/workspace"
)

// results are the flags of every command that ends with a run's results.
type results struct {
	target
	output string
	gate   workspace.GateSettings
	// live is nil for a command whose runs are never sent while they last.
	live *liveFlags
}

func (r *results) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.SortFlags = false
	r.target.addFlags(cmd)
	outputFlag(cmd, &r.output, formatJUnit, formatMarkdown, formatCSV, formatHTML)
	flags.StringVar(&r.gate.Baseline, "baseline", "", "exit 4 if the run is significantly worse than this `REPORT`")
	addGateFlags(flags, &r.gate)
}

func (r *results) fill(request runner.Request, solutions ...string) runner.Request {
	if len(solutions) == 0 {
		solutions = []string{"."}
	}
	request.Solutions = solutions
	request.Tasks = r.tasks
	request.Workspace = r.workspace
	request.Version = version
	request.Settings.Gate = r.gate
	return request
}

func (r *results) checkFlags() error {
	if r.gate.MaxRegressions != nil && r.gate.Baseline == "" {
		return errors.New("--max-regressions goes with --baseline")
	}
	if r.gate.MaxCostRatio != nil && r.gate.Baseline == "" {
		return errors.New("--max-cost-ratio goes with --baseline")
	}
	return nil
}

// conclude prepares runs, sees them through, and prints what they came to.
// Solutions are the arguments that would resume them.
func (a *app) conclude(ctx context.Context, r *results, solutions []string, prepare func() (*runner.Batch, error)) error {
	if err := r.checkFlags(); err != nil {
		return err
	}
	batch, err := prepare()
	if err != nil {
		return err
	}
	defer batch.Close()
	var stop error
	if len(batch.Pending()) > 0 {
		about := r.target
		about.solution = solutions[0]
		sent := &sending{app: a, ctx: ctx, flags: r.live}
		defer sent.close(about) // after the results, which need not wait for it
		stop = a.execute(ctx, batch, sent, about, about.command("run", append(slices.Clone(solutions[1:]), "--resume")...))
	}
	groups := finishedGroups(batch, r.target)
	isForCI := r.output == formatJUnit || r.output == formatMarkdown // which must not show only what went well
	if stop != nil && (!runner.IsPartialStop(stop) || len(groups) == 0 || isForCI) {
		return errors.Join(stop, a.printStop(r.output, stop))
	}
	gate := checkGate(batch.Gate, groups...)
	if stop != nil && r.output == formatJSON { // in the form that the whole batch would have had
		return errors.Join(stop, writeBatch(a.stdout, groups))
	}
	if err := a.printResults(ctx, r.output, gate, groups, a.out.Summary); err != nil {
		return err
	}
	err = a.tellGate(gate)
	if stop != nil {
		return exitError{exitUsage, errors.Join(err, stop)}
	}
	if slices.ContainsFunc(batch.Runs, func(run *runner.Run) bool { return run.Report.Broken() }) {
		return exitError{exitBroken, err}
	}
	if err == nil && slices.ContainsFunc(batch.Runs, func(run *runner.Run) bool { return run.Report.HasOnlyFaults() }) {
		return exitError{exitBroken, nil}
	}
	return err
}

// finishedGroups lists the solutions all of whose runs have finished.
func finishedGroups(batch *runner.Batch, about target) (groups [][]ui.StoredRun) {
	for _, runs := range batch.BySolution() {
		if slices.ContainsFunc(runs, func(run *runner.Run) bool { return run.Report == nil }) {
			continue
		}
		var group []ui.StoredRun
		for _, run := range runs {
			about.solution = run.Argument
			group = append(group, about.stored(run.Dir, run.Report))
		}
		groups = append(groups, group)
	}
	return groups
}

func writeBatch(w io.Writer, solutions [][]ui.StoredRun) error {
	return jsonval.Write(w, compare.NewBatchReport(ui.Groups(solutions)))
}

func (a *app) printResults(ctx context.Context, format string, gate gateOutcome, solutions [][]ui.StoredRun, showOne func(ui.StoredRun)) error {
	runs := slices.Concat(solutions...)
	switch {
	case format == formatJUnit:
		return export.JUnit(a.stdout, runs, gate.failures)
	case format == formatCSV:
		return a.out.Export(func(w io.Writer) error { return export.CSV(w, runs) })
	case format == formatHTML:
		return export.HTML(ctx, a.stdout, solutions)
	case format == formatMarkdown:
		return export.Markdown(a.stdout, solutions, gate.Gate)
	case format == formatJSON && len(runs) == 1:
		return runs[0].Report.Write(a.stdout)
	case format == formatJSON:
		return writeBatch(a.stdout, solutions)
	case ui.IsSuite(solutions):
		a.out.Suite(solutions)
	case !slices.ContainsFunc(solutions, func(each []ui.StoredRun) bool { return compare.WithItself(ui.Reports(each)) == nil }):
		for _, each := range solutions {
			a.out.SelfAgreement(each)
		}
	case len(solutions) > 1:
		a.out.Standings(solutions)
	case len(runs) > 1:
		a.out.Repeats(runs)
	default:
		showOne(runs[0])
	}
	return nil
}

// printStop says why a run has no results, in the formats that CI shows.
func (a *app) printStop(format string, cause error) error {
	switch format {
	case formatJUnit:
		return export.StopJUnit(a.stdout, cause.Error())
	case formatMarkdown:
		return export.StopMarkdown(a.stdout, cause.Error())
	}
	return nil
}
