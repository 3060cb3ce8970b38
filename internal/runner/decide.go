package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"trapstreet/internal/base/words"
	"trapstreet/internal/report"
	"trapstreet/internal/report/compare"
	"trapstreet/internal/report/describe"
	"trapstreet/internal/runner/plan"
	"trapstreet/internal/score"
	"trapstreet/internal/stats"
	"trapstreet/internal/task"
	"trapstreet/internal/workspace"
)

// Undecidable is the error of runs that cannot go on until decided, but could to their end.
type Undecidable struct{ error }

func stopsWhenDecided(p *plan.Plan) bool { return p.Solver != nil && p.Settings.StopsWhenDecided() }

// checkDeciding refuses plans that no evidence could decide between.
func (b *Batch) checkDeciding(plans []*plan.Plan) error {
	first := plans[0]
	gate := b.Gate
	sides := len(plans)
	if gate.Baseline != nil {
		sides++
	}
	switch {
	case sides != 2:
		return fmt.Errorf("--until-decided compares two solutions, or one with --baseline, and here there are %d\n"+
			"name two, as in --model A --model B; to find the best two of more, try --sample 100 first", sides)
	case gate.MinScore != nil || gate.MinNamed != nil || gate.MaxRegressions != nil:
		return errors.New("--min-score and --max-regressions need every case, and --until-decided may stop before that\nleave one out")
	case !first.Sources.Task.IsScored():
		return errors.New("--until-decided needs scores, and the task has no judge here")
	case !slices.Equal(task.IDs(first.Cases), task.IDs(plans[len(plans)-1].Cases)):
		return errors.New("--until-decided needs runs of the same cases\nstart new ones")
	case gate.Baseline == nil:
		return nil
	}
	if scores := gate.Baseline.Scores().ByCase; !stats.InUnitRange(slices.Collect(maps.Values(scores))) {
		return errors.New("--until-decided needs scores from 0 to 1, and the baseline has others\nleave it out, to run all cases")
	}
	return nil
}

// decide runs the sets until their runs are told apart, or the one from the baseline, and then finishes them.
func (b *Batch) decide(ctx context.Context, jobs score.Jobs, runs []*Run, sets []score.Set) error {
	if err := b.checkDeciding(plansOf(runs)); err != nil {
		return Undecidable{err}
	}
	next := runs[len(runs)-1]
	baseName := "the baseline"
	var baseline map[string]float64
	if base := b.Gate.Baseline; base != nil {
		baseline = base.Scores().Without(base[0].ChangedQuestions(inputHashes(next.plan))).ByCase
	} else {
		baseName = runs[0].Header.Run.Solution
	}
	decider := compare.NewDecider(baseName, next.Header.Run.Solution, next.Header.Run.Direction)
	var weighed []string
	enough := func(caseID string) (decided bool, err error) {
		before, hasBefore := baseline[caseID]
		after, hasAfter, err := next.evidence(caseID)
		if err == nil && len(runs) > 1 {
			before, hasBefore, err = runs[0].evidence(caseID)
		}
		if err == nil && hasBefore && hasAfter {
			decided, err = decider.Add(caseID, before, after)
		}
		weighed = append(weighed, caseID)
		if decided {
			err = cmp.Or(runs[0].checkAnswered(weighed), next.checkAnswered(weighed))
		}
		if err != nil {
			return false, Undecidable{err}
		}
		return decided, nil
	}
	var reports []*report.Report
	for i := range sets {
		finish := sets[i].Done
		sets[i].Done = func(scored *report.Report) error {
			scored.Run = runs[i].Header.Run
			scored.Summarize(0)
			runs[i].Header.Run.StoppedEarly = decider.Verdict != report.Unclear && len(scored.Cases) < len(sets[i].Cases)
			reports = append(reports, scored)
			if runs[i] == next {
				decider.End()
				decider.CountSavings(len(sets[i].Cases), reports...)
				scored.Decision = &decider.Decision
				b.Gate.Decision = &decider.Decision
			}
			if scored.Summary.ScoreSource == report.FromGrader && scored.Summary.Interval == nil {
				b.planner.UI.Warn("the grader's score is not the mean over cases, and the verdict is that of the mean")
			}
			return finish(scored)
		}
	}
	return score.LoopUntil(ctx, jobs, decidingOrder(next.plan), enough, sets...)
}

func decidingOrder(p *plan.Plan) (order []task.Case) {
	byID := make(map[string]task.Case, len(p.Cases))
	for _, c := range p.Cases {
		byID[c.ID] = c
	}
	for _, id := range plan.Shuffled(task.IDs(p.Cases), p.Settings.Seed) {
		order = append(order, byID[id])
	}
	return order
}

// checkAnswered keeps a solution that cannot run at all, as with a setting that its model refuses, from being judged the weaker.
func (r *Run) checkAnswered(caseIDs []string) error {
	var last report.CaseResult
	for _, id := range caseIDs {
		last, _ = r.result(id)
		if last.ExitCode == 0 {
			return nil
		}
	}
	return fmt.Errorf("%s ended in an error on all %s so far, so there is no verdict\non %s it %s: %.300s", r.Header.Run.Solution,
		words.Count(len(caseIDs), "case"), last.ID, describe.Exit(last.ExitCode), workspace.LastLine(r.Dir.Solution(last.ID).Stderr()))
}

// evidence returns a case's score, unless the case says nothing of the solution.
func (r *Run) evidence(caseID string) (score float64, counts bool, err error) {
	result, solved := r.result(caseID)
	if !solved || !result.IsEvidence(r.Header.Run.Direction) {
		return 0, false, nil
	}
	score, counts = result.CountedScore()
	if !counts {
		return 0, false, fmt.Errorf(`stopping early needs a "score" for every case, and the judge gave none for %s`, caseID)
	}
	return score, true, nil
}

func plansOf(runs []*Run) (plans []*plan.Plan) {
	for _, r := range runs {
		plans = append(plans, r.plan)
	}
	return plans
}
