package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"trapstreet/internal/base/machine"
	"trapstreet/internal/base/words"
	"trapstreet/internal/config"
	"trapstreet/internal/env/proc"
	"trapstreet/internal/provider/proxy"
	"trapstreet/internal/report"
	"trapstreet/internal/runner/plan"
	"trapstreet/internal/score"
)

// Execute does what the runs still lack, and writes each one's report as soon as it can. OnCase
// hears of each case as it finishes, from any goroutine. After an error the runs can be resumed.
func (b *Batch) Execute(ctx context.Context, onCase func(*Run, report.CaseResult)) error {
	pending := b.Pending()
	jobs := b.fitJobs(pending)
	metersOf, denialsOf := map[*plan.Plan]meters{}, map[*plan.Plan]*denials{}
	var sets []score.Set
	for _, r := range pending {
		b.Budget.Limit = max(b.Budget.Limit, r.plan.Settings.Budget)
		if denialsOf[r.plan] == nil {
			metersOf[r.plan], denialsOf[r.plan] = b.newMeters(r.plan), &denials{}
		}
		m, set := metersOf[r.plan], r.answers()
		r.Header.Run.Unmetered = union(r.Header.Run.Unmetered, m.solution.Unmetered())
		r.Header.Run.JudgeUnmetered = union(r.Header.Run.JudgeUnmetered, m.judges.Unmetered())
		r.Header.Run.Cache = cmp.Or(r.plan.Cache, r.Header.Run.Cache)
		if m.solution.Repeat, m.judges.Repeat = r.Header.Run.Repeat, r.Header.Run.Repeat; r.plan.Settings.Records() {
			m.solution.RecordAs, m.judges.RecordAs = cmp.Or(r.Header.Run.Solution, "solution"), "judge"
		}
		if set.Scorer, set.Keys = set.Scorer.Metered(m.judges), &b.keys; r.plan.Solver != nil {
			set.Solve, r.Header.Run.Limits = b.newSolver(r, m.solution).solve, r.plan.Limits
		}
		set.OnCase = func(result report.CaseResult) error {
			onCase(r, result)
			return denialsOf[r.plan].count(r, result)
		}
		set.Done = func(scored *report.Report) error { return r.finish(scored, b.req.Version, b.planner.UI.Warn) }
		sets = append(sets, set)
	}
	for _, r := range b.Runs {
		r.countSpending(&b.Budget)
	}
	defer proc.Supervise()()
	if slices.ContainsFunc(plansOf(pending), stopsWhenDecided) {
		return b.explainStop(b.decide(ctx, jobs, pending, sets))
	}
	return b.explainStop(score.Loop(ctx, jobs, sets...))
}

// explainStop runs once all steps have ended, when more is known than when the first of them stopped the loop.
func (b *Batch) explainStop(err error) error {
	if _, exhausted := errors.AsType[proxy.Exhausted](err); exhausted {
		return b.Budget.Check()
	}
	if _, denied := errors.AsType[Denied](err); denied {
		for _, r := range b.Pending() {
			err = errors.Join(err, r.takeBackDenied())
		}
	}
	return err
}

// Waiting counts the calls that are being held for a rate limit.
func (b *Batch) Waiting() int {
	if b.proxy == nil {
		return 0
	}
	return b.proxy.Waiting()
}

// fitJobs returns how many cases to run at a time. Without -j, the solution that allows the fewest
// decides. Each case takes three files and two connections, and more now and then.
func (b *Batch) fitJobs(runs []*Run) (jobs int) {
	cases := 0
	for _, r := range runs {
		jobs, cases = min(cmp.Or(jobs, r.Header.Run.Jobs), r.Header.Run.Jobs), cases+len(r.plan.Cases)
	}
	limit := machine.OpenFileLimit()
	if most := max((limit-32-len(runs))/8, 1); min(jobs, cases) > most {
		b.planner.UI.Warn(fmt.Sprintf("the limit of %d open files allows only %s at a time\nfor more, raise it with ulimit -n",
			limit, words.Count(most, "case")))
		for _, r := range runs {
			r.Header.Run.Jobs = most
		}
		return most
	}
	return jobs
}

// meters are those of one plan's two sides.
type meters struct{ solution, judges score.Meter }

// newMeters also notes the keys that the plan's steps have.
func (b *Batch) newMeters(p *plan.Plan) (m meters) {
	b.keys.AddVars(p.Vars)
	newMeter := func(own map[string]proxy.OwnSetting, judge bool) score.Meter {
		for name, setting := range own {
			b.keys.AddVars([]string{name + "=" + setting.Value})
		}
		if p.Settings.IsUnmetered() {
			return score.Meter{}
		}
		caller := proxy.Caller{Getenv: p.Vars.Get, Own: own, Book: p.Prices, Judge: judge, CacheOnly: p.Cache == config.CacheOnly}
		if p.Cache != "" {
			b.cache.Dir, caller.Cache = p.Sources.Series.CacheDir(), &b.cache
		}
		if caller.StandIn = p.Scorer.Verifiers != nil; caller.StandIn {
			caller.Own = nil // no dotenv file goes inside
		}
		if !judge {
			caller.Limits = p.Limits
		}
		return score.NewMeter(b.proxy.Route(caller, b.planner.UI.Warn))
	}
	if p.Solver != nil {
		m.solution = newMeter(p.SolutionSettings(), false)
	}
	m.judges = newMeter(p.TaskSettings(), true)
	return m
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}
