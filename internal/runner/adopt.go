package runner

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"trapstreet/internal/base/paths"
	"trapstreet/internal/config"
	"trapstreet/internal/report"
	"trapstreet/internal/workspace"
)

// donor is a finished run whose answers another takes over. Its report is all that it must have.
type donor struct {
	workspace.RunDir
	report *report.Report
	// progress is nil, and the others empty, for a run without its .state.
	progress *workspace.Progress
	header   workspace.Header
	plan     workspace.PlanRecord
}

func readDonor(stored workspace.RunDir) (d donor, err error) {
	d.RunDir = stored
	d.progress, _ = stored.Progress()
	d.header, _ = stored.Header()
	d.plan, _ = stored.PlanRecord()
	d.report, err = stored.Report()
	return d, err
}

// heir describes a run that has the donor's answers, and so its solution and machine.
func (d donor) heir() workspace.Header {
	header, r := d.header, d.report
	header.Provenance, header.Profile, header.Machine = r.Provenance, r.Profile, r.Machine
	header.SolutionName, header.Run, header.FirstStarted = string(r.SolutionName), r.Run, time.Time{}
	header.Run.Source = d.ID
	header.Run.Origin = cmp.Or(r.Run.Origin, d.ID)
	header.Run.ChangedFiles = nil
	return header
}

// adopt copies a donor's answers into the run, with their cost, and its verdicts if they are wanted.
// It returns the cases whose inputs are no longer the ones that were answered.
func (r *Run) adopt(d donor, withVerdicts bool) (otherInputs []string, err error) {
	results := make(map[string]report.CaseResult, len(d.report.Cases))
	for _, result := range d.report.Cases {
		results[result.ID] = result
	}
	known := cmp.Or(d.progress, workspace.NewProgress())
	for _, c := range r.cases {
		result, answered := results[c.ID]
		if !answered {
			continue
		}
		solved := workspace.Entry{
			Event: workspace.Solved, Case: c.ID, Meta: workspace.Meta{ExitCode: result.ExitCode, Duration: result.Duration},
			StdoutBytes: known.Solved[c.ID].StdoutBytes, Given: r.hasher.Listing(c.Inputs), Carried: result.Cost,
		}
		if given := known.Solved[c.ID].Given; given != "" && given != solved.Given {
			otherInputs = append(otherInputs, c.ID)
		}
		if err := r.copyAnswer(d, solved); err != nil {
			return nil, err
		}
		if withVerdicts && result.JudgeExitCode != nil {
			judged := known.Judged[c.ID]
			judged.Event, judged.Case, judged.ExitCode = workspace.Judged, c.ID, *result.JudgeExitCode
			judged.Given = cmp.Or(judged.Given, r.hasher.Listing(c.Expected))
			r.metrics[c.ID] = result.Metrics
			if err := cmp.Or(d.Judge(c.ID).CopyTo(r.Stored.Judge(c.ID)), r.note(judged)); err != nil {
				return nil, err
			}
		}
	}
	return otherInputs, nil
}

func (r *Run) copyAnswer(d donor, solved workspace.Entry) error {
	from, to := d.Solution(solved.Case), r.Stored.Solution(solved.Case)
	if !paths.Exists(from.Stdout()) {
		return fmt.Errorf("%s is missing, and with it the answer to case %s\n"+
			"the run's whole folder is needed, not its report alone",
			paths.Short(from.Stdout()), solved.Case)
	}
	// An archive keeps no empty folder.
	return cmp.Or(from.CopyTo(to), os.MkdirAll(to.Outputs(), 0o777), to.WriteMeta(solved.Meta), r.note(solved))
}

// answeredCases returns the task's cases that any of the donors has answered.
func (p *pair) answeredCases(donors ...donor) []config.CaseEntry {
	answered := map[string]bool{}
	for _, d := range donors {
		for _, c := range d.report.Cases {
			answered[c.ID] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(p.task.Cases), func(c config.CaseEntry) bool { return !answered[c.ID] })
}

// scoringBench is a bench for the donors' answers, on which no solution starts.
func (p *pair) scoringBench(ctx context.Context, donors ...donor) (*bench, error) {
	cases := p.answeredCases(donors...)
	if len(cases) == 0 {
		return nil, fmt.Errorf("the task has none of the cases of run %s\ncheck --task", donors[0].ID)
	}
	settings := donors[0].header.Settings.Overridden(p.req.Settings)
	settings.Gate = p.req.Settings.Gate // the donor's was for its own scores
	b, err := p.newBench(ctx, settings, cases, false)
	if err == nil {
		b.solutionPrint = func() workspace.Fingerprint { return donors[0].plan.Solution }
	}
	return b, err
}
