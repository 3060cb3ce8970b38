package check

import (
	"cmp"
	"context"
	"runtime"
	"slices"

	"trapstreet/internal/report"
	"trapstreet/internal/task"
)

// checkScorable finds the cases on which a judge of the task's own gives no score, although it is given the expected answer.
func (p *prober) checkScorable(ctx context.Context, all, tried []task.Case, everyCase bool) (err error) {
	if !p.judge.TaskCode || p.found(CannotRun) || p.found(NeedsNetwork) {
		return nil
	}
	attempts := p.attempts[right]
	cases := spread(all, mostPaidFor)
	if everyCase {
		cases = all
	}
	if len(cases) > len(tried) && !slices.ContainsFunc(attempts, func(a attempt) bool { return a.JudgeCost != nil }) {
		attempts, err = p.try(ctx, cases, runtime.NumCPU(), func(_ int, c task.Case) report.Answer { return p.answering(likelyAnswer(c), c, true) })
	}
	anyScore := slices.ContainsFunc(attempts, attempt.isScored)
	unscored := slices.DeleteFunc(slices.Clone(attempts), func(a attempt) bool { return a.isScored() || a.failure == "" && !anyScore })
	if len(unscored) == len(attempts) {
		// No expected answer got a score, perhaps because of its form. Only the cases that also crash on an empty answer are reported.
		unscored = slices.DeleteFunc(slices.Clone(p.attempts[empty]), func(a attempt) bool { return a.failure == "" })
	}
	var ids []string
	for _, a := range unscored {
		ids = append(ids, a.ID)
	}
	if ids != nil {
		p.add(Error, Unscorable, ids, "the judge cannot score these cases",
			"correct their expected files, or the judge; on "+ids[0]+" it "+cmp.Or(unscored[0].failure, `printed no "score"`))
	}
	return err
}

func (a attempt) isScored() bool {
	_, scored := a.Score()
	return scored
}
