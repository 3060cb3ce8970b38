package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/words"
	"trapstreet/internal/report"
	"trapstreet/internal/ui"
	"trapstreet/internal/workspace"
)

type reportOptions struct {
	results
	caseID, search, file string
	tags                 []string
	full                 bool
}

func (a *app) reportCommand() *cobra.Command {
	o := &reportOptions{}
	cmd := &cobra.Command{
		Use:   "report [SOLUTION]",
		Short: "Show a stored run, or one of its cases",
		Example: `  tp report
  tp report --case negatives
  tp report --search refund
  tp report gsm8k --run gpt-5-mini
  tp report --tag hard -o html > hard.html
  tp report 2026-05-09T14:30:00 --file system.txt
  tp report my-solver --run 2026-05-09T14:30:00 -o json`,
		Args: arguments(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			o.name(firstOr(args, ""))
			return a.report(cmd.Context(), o)
		},
	}
	o.addRunFlag(cmd)
	o.addFlags(cmd)
	cmd.Flags().StringVar(&o.caseID, "case", "", "show the case with this `ID`, and its conversations")
	cmd.Flags().BoolVar(&o.full, "full", false, "list every case that passed; with --case, unfold its conversations")
	cmd.Flags().StringVar(&o.search, "search", "", "list only the cases with these `WORDS` in their question, answer or verdict")
	addTagFlag(cmd, &o.tags)
	cmd.Flags().StringVar(&o.file, "file", "", "print the solution's file with this `NAME`, as it was in the run")
	cmd.MarkFlagsMutuallyExclusive("file", "case", "tag")
	cmd.MarkFlagsMutuallyExclusive("file", "search")
	cmd.MarkFlagsMutuallyExclusive("file", "output")
	_ = cmd.RegisterFlagCompletionFunc("case", o.completeCases)
	return cmd
}

func (a *app) report(ctx context.Context, o *reportOptions) error {
	if o.file != "" {
		return a.reportFile(o)
	}
	if o.caseID == "" && o.search == "" && o.run == workspace.Latest && o.alias() == "" {
		suite, err := workspace.Open(o.workspace).LatestSuite(cmp.Or(o.solution, workspace.Latest))
		if err != nil {
			return err
		}
		if suite != nil {
			return a.reportSuite(ctx, o, suite)
		}
	}
	run, err := o.leading(o.reportOf)
	if err != nil {
		return err
	}
	switch {
	case o.search != "" && (o.caseID != "" || o.output != formatRich):
		return errors.New("--search narrows the list of cases in the terminal\nleave out --case and --output")
	case o.caseID == "":
		return a.reportRun(ctx, o, run)
	}
	result, found := run.Report.Find(o.caseID)
	switch {
	case !found:
		return fmt.Errorf("run %s has no case %q%s\nlist its cases with: %s",
			run.ID, o.caseID, words.DidYouMean(o.caseID, run.Report.CaseIDs()), run.Command("report"))
	case o.output == formatJSON:
		return jsonval.Write(a.stdout, result)
	case o.output != formatRich:
		return errors.New("--case prints rich or json")
	}
	a.out.Case(run, result, o.full)
	return nil
}

// reportOf reads as much of a run's report as is to be shown.
func (o *reportOptions) reportOf(run workspace.RunDir) (*report.Report, error) {
	if o.caseID != "" {
		return run.ReportOfCase(o.caseID)
	}
	return run.Report()
}

func (a *app) reportFile(o *reportOptions) error {
	series, err := o.series()
	if err != nil {
		return err
	}
	run, err := series.Finished(o.run)
	if leader, err := o.leading(o.reportOf); err == nil {
		run = leader.RunDir
	}
	if run.Dir == "" { // one that was stopped has its files too
		return err
	}
	content, masked, err := run.File(o.file)
	if err != nil {
		return err
	}
	if masked {
		a.log.Warn("keys in this file were masked before it was kept")
	}
	return a.out.Export(func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}

func (a *app) reportRun(ctx context.Context, o *reportOptions, run ui.StoredRun) (err error) {
	if err := o.checkFlags(); err != nil {
		return err
	}
	gate, err := workspace.Open(o.workspace).LoadGate(o.gate, o.alias(), false)
	if err == nil {
		gate, err = gate.On(run.Report.TaskName())
	}
	if err != nil {
		return err
	}
	shown := []workspace.FinishedRun{run.FinishedRun}
	gated := []workspace.FinishedRun{run.FinishedRun}
	if about := run.Report.Run; about.Repeats > 1 && o.run == workspace.Latest {
		a.log.Note(fmt.Sprintf("this is repeat %d of %d; gates go by all of them, and --run picks one",
			about.Repeat, about.Repeats))
		if o.gate != (workspace.GateSettings{}) {
			if gated, err = o.finishedGroup(); err != nil {
				return err
			}
		}
	}
	sides := workspace.Sides{shown, gated}
	if about := run.Report.Run; about.Variants > 1 && o.run == workspace.Latest {
		a.log.Note(fmt.Sprintf("this is the leader of %d variants; tp compare ranks them\n"+
			"gates go by all of them, and --run picks one by its id or its name", about.Variants))
		if o.gate != (workspace.GateSettings{}) {
			variants, err := o.finishedBatch()
			if err != nil {
				return err
			}
			sides = append(sides[:1], variants...)
		}
	}
	if gate.ByTask != nil && len(o.tags) > 0 {
		return errors.New("--tag needs a baseline of one solution\nrecord one")
	}
	if gate.Baseline, err = sides.KeepTagged(o.tags, gate.Baseline); err != nil {
		return err
	}
	stored := o.storedSides(sides)
	outcome := checkGate(gate, stored[1:]...)
	if err := a.printResults(ctx, o.output, outcome, stored[:1], func(run ui.StoredRun) { a.out.Report(run, o.search, o.full) }); err != nil {
		return err
	}
	return a.tellGate(outcome)
}

func (a *app) reportSuite(ctx context.Context, o *reportOptions, suite workspace.Sides) error {
	suite, err := o.ofTasks(suite)
	if err = cmp.Or(err, o.checkFlags()); err != nil {
		return err
	}
	for _, run := range slices.Concat(suite...) {
		if !run.Finished() {
			return fmt.Errorf("the suite's run of %s has not finished\ngo on with it: %s", run.Alias, o.command("run", "--resume"))
		}
	}
	if len(o.tags) > 0 {
		return errTagOnSuite
	}
	gate, err := workspace.Open(o.workspace).LoadGate(o.gate, "", true)
	if err != nil {
		return err
	}
	stored := o.storedSides(suite)
	outcome := checkGate(gate, stored...)
	if err := a.printResults(ctx, o.output, outcome, stored, a.out.Summary); err != nil {
		return err
	}
	return a.tellGate(outcome)
}

var errTagOnSuite = errors.New("--tag is for one task, and this is a suite\nname the task, or add --task")
