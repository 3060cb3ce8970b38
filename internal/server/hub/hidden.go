package hub

import (
	"context"
	"encoding/json"
	"math"
	"slices"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/model"
	"trapstreet/internal/rank"
	"trapstreet/internal/report"
	"trapstreet/internal/server/memory"
	"trapstreet/internal/wire"
)

// scoreOnly is what others may see of a run on hidden answers: its score, and what its submitter
// sent. It is built up from nothing, so that nothing else can come along.
func scoreOnly(r *report.Report) *report.Report {
	if r.Run.HiddenCases {
		return totalsOnly(r)
	}
	public := &report.Report{
		Provenance: r.Provenance, SolutionName: r.SolutionName, Profile: r.Profile, StartedAt: r.StartedAt, Run: r.Run,
		Cases: slices.Clone(r.Cases), GraderMetrics: jsonval.Of(map[string]*float64{"score": r.Summary.Score}),
	}
	for i, c := range public.Cases {
		public.Cases[i] = report.CaseResult{ID: c.ID, ExitCode: c.ExitCode, Duration: c.Duration, Cost: c.Cost, Unanswered: c.Unanswered}
	}
	public.Summarize(r.Summary.CasesTotal)
	return public
}

// totalsOnly is scoreOnly for hidden cases. A solution could spell a question out in any figure that it steers, so those are few and coarse.
func totalsOnly(r *report.Report) *report.Report {
	s := r.Summary
	var spent model.Money
	for _, c := range r.Cases {
		usd, _ := c.Cost.Known()
		spent += model.MoneyOf(usd)
	}
	return &report.Report{
		Provenance: r.Provenance, SolutionName: r.SolutionName, Profile: report.Profile{Model: r.Models()}, StartedAt: r.StartedAt, Run: r.Run,
		Cases: []report.CaseResult{}, GraderMetrics: jsonval.Of(map[string]*float64{"score": s.Score}),
		Summary: report.Summary{
			Score: s.Score, ScoreSource: report.FromGrader, Complete: true, CasesTotal: s.CasesTotal, CasesRun: s.CasesTotal, CasesJudged: s.CasesTotal,
			CostUSD: new(spent.Up().USD()), CostSource: report.Metered, Duration: roundedUp(s.Duration),
		},
	}
}

// roundedUp has whole seconds, and two significant digits.
func roundedUp(seconds float64) float64 {
	step := math.Pow(10, max(math.Floor(math.Log10(seconds))-1, 0))
	return math.Ceil(seconds/step) * step
}

// keptFrom reports whether the details of a version's runs are a secret from the actor.
func keptFrom(actor model.Account, task model.Task, version model.Version) bool {
	return version.HasHiddenAnswers() && !actor.May(model.Manage, task)
}

// errOwnersOnly refuses what would tell of hidden answers.
var errOwnersOnly = Refuse(Forbidden, "this task's answers are hidden, so only its owner sees more of a run than its score")

// Graded is what the server was sent for a case, and what its judge said besides the score.
type Graded struct {
	report.Answer
	JudgeStderr string
}

// GradedCase returns nil unless the run was graded on site, and the actor manages its task.
func (h *Hub) GradedCase(ctx context.Context, actor model.Account, run RunView, caseID string) (*Graded, error) {
	if run.Entry.Kind == rank.SelfReported || !actor.May(model.Manage, run.Entry.Task) {
		return nil, nil
	}
	if err := memory.Reserve(ctx, wire.MaxAnswerBytes); err != nil {
		return nil, err
	}
	var graded Graded
	text, err := h.store.Answer(ctx, run.Run.ID, caseID)
	if err == nil {
		graded.JudgeStderr, err = h.store.JudgeStderr(ctx, run.Run.ID, caseID)
	}
	if err != nil {
		return nil, orMissing(err, "answer to case", caseID)
	}
	return &graded, json.Unmarshal(text, &graded.Answer)
}
