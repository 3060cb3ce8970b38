package hub

import (
	"cmp"
	"context"

	"trapstreet/internal/model"
	"trapstreet/internal/report"
)

// described fills a personal evaluation's header in from its context. Publishing fixes the header,
// so that a row cannot come to name other code than was checked.
func described(e model.Evaluation) model.Evaluation {
	if !e.Personal {
		return e
	}
	said := model.ReadContext(e.Context)
	header := &e.Header
	if header.Provenance.Solution.IsAbsent() && header.SolutionName == "" {
		header.Provenance.Solution = canonical(said.Code.Solution)
		header.SolutionName = report.Text(said.Name())
		header.Variant = said.Model.Config
	}
	if len(header.Profile.Model) == 0 {
		header.Profile.Model = said.Profile().Model
	}
	if len(header.Profile.Framework) == 0 {
		header.Profile.Framework = said.Profile().Framework
	}
	return e
}

func asPublished(e model.Evaluation) model.Evaluation {
	e = described(e)
	e.Personal, e.Published = false, !e.Task.Private
	return e
}

// personalRun is GradedRun for one that is in no row yet.
func (h *Hub) personalRun(ctx context.Context, actor model.Account, id string) (RunView, error) {
	e, err := h.Evaluation(ctx, actor, id)
	if err != nil || e.ID != id || !e.Personal || e.Status != model.Graded {
		return RunView{}, cmp.Or(err, missing("run", id))
	}
	r, err := h.personalReport(ctx, e)
	if err != nil {
		return RunView{}, err
	}
	g := newGrade(e, r)
	view := RunView{Run: g.run, Entry: model.Entry{Row: g.row, Task: e.Task, Version: e.Version}, Report: r, seesWithheld: true}
	view.Entry.Account, view.Entry.Personal = e.Account, true
	if e.Version.HasHiddenAnswers() && e.Version.Admission != model.Admitted { // they have been replaced
		view.Run.Outdate()
	}
	return view.keptFrom(actor), nil
}

func (h *Hub) personalReport(ctx context.Context, e model.Evaluation) (*report.Report, error) {
	r, err := h.report(ctx, e.ID, e.Version)
	if err != nil {
		return nil, err
	}
	return withoutHeader(r), nil
}

// withoutHeader can be given a new one, which a report that has kept its text cannot.
func withoutHeader(r *report.Report) *report.Report {
	return &report.Report{Cases: r.Cases, GraderMetrics: r.GraderMetrics, GraderExitCode: r.GraderExitCode, GraderCost: r.GraderCost, FinishedAt: r.FinishedAt}
}

const whyNotYet = "it has not been graded yet, and goes on the board when it is"
